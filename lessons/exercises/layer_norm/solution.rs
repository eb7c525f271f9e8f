use support::{Tensor, keepdim};

/// Along the last axis: subtract the mean, and divide by √(variance + epsilon). Then multiply by
/// `weight` and add `bias`. The variance is the mean of the squared distances from the mean.
pub fn layer_norm(x: &Tensor, weight: &Tensor, bias: &Tensor, epsilon: f64) -> Tensor {
    // begin answer
    let centred = x - x.mean_over(keepdim(-1));
    let variance = (&centred * &centred).mean_over(keepdim(-1));
    centred / (variance + epsilon).sqrt() * weight + bias
    // end answer
}
