use support::{Tensor, keepdim};

/// All three are [heads, tokens, width]. A token's score for another is its query · the other's key,
/// divided by √width. It sees only itself and those before it. Its result is the mean of their
/// values, weighted by the softmax of its scores. Those can be large.
pub fn attention(query: &Tensor, key: &Tensor, value: &Tensor) -> Tensor {
    let (tokens, width) = (query.shape()[1], query.shape()[2]);
    let numbers: Vec<f32> = (0..tokens).map(|number| number as f32).collect();
    // A row that holds 0, 1, 2 and so on, from which you can build the mask.
    let positions = query.like(&numbers, &[1, tokens]);
    // begin answer
    let scores = query.matmul(&key.transpose(1, 2)) / (width as f64).sqrt();
    let seen = scores.masked_fill(&positions.greater(positions.t()), f32::NEG_INFINITY);
    let powers = (&seen - seen.max_over(keepdim(2))).exp();
    (&powers / powers.sum_over(keepdim(2))).matmul(value)
    // end answer
}
