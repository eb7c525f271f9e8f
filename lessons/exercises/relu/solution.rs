/// `x` if it is positive, and 0 if it is not.
pub fn relu(x: f64) -> f64 {
    // begin answer
    if x > 0.0 { x } else { 0.0 }
    // end answer
}
