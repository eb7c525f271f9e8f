use support::{Tensor, keepdim};

/// The mean over the rows of log(Σ exp(score)) minus the right class's score. `scores` has a row
/// for each example. So has `targets`, with a 1 at the right class and 0 elsewhere. Scores can be
/// as large as 1000, and `backward` must work on your result.
pub fn cross_entropy(scores: &Tensor, targets: &Tensor) -> Tensor {
    // begin answer
    let shifted = scores - scores.max_over(keepdim(1));
    (shifted.exp().sum_over(1).log() - (&shifted * targets).sum_over(1)).mean()
    // end answer
}
