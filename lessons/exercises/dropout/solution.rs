use support::Tensor;

/// In training, an element is kept if its number in `uniform` is greater than `rate`, and is 0 if
/// not. Those kept are scaled so that the expected value stays the same. Otherwise nothing changes.
pub fn dropout(x: &Tensor, uniform: &Tensor, rate: f64, is_training: bool) -> Tensor {
    // begin answer
    if is_training { x * uniform.greater(rate) / (1.0 - rate) } else { x.clone() }
    // end answer
}
