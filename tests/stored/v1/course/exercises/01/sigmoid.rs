/// 1 / (1 + e⁻ˣ), which rises from 0 to 1. It must also work when `x` is 1000 or -1000.
/// In Rust, eˣ is `x.exp()`.
pub fn sigmoid(x: f64) -> f64 {
    todo!()
}
