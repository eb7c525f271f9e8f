/// Floats round, so `0.1 + 0.2 == 0.3` is false. Say instead whether `a` and `b` differ by at most
/// 0.01, plus a thousandth of the size of `b`. The size of a number is `b.abs()`.
pub fn is_close(a: f64, b: f64) -> bool {
    todo!()
}
