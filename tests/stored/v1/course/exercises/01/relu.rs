/// `x` if it is positive, and 0 if it is not.
pub fn relu(x: f64) -> f64 {
    x.max(0.0)
}
