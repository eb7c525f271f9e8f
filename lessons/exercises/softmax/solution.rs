use support::{Tensor, keepdim};

/// exp(x), divided by its sum along `axis`. Elements can be as large as 1000, and `backward` must
/// work on your result.
pub fn softmax(x: &Tensor, axis: usize) -> Tensor {
    // begin answer
    let powers = (x - x.max_over(keepdim(axis))).exp();
    &powers / powers.sum_over(keepdim(axis))
    // end answer
}
