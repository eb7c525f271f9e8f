/// The share of rows whose highest score is at the place that their label names, from 0 to 1.
/// `scores[i][j]` is the score of example `i` for class `j`. No two scores in a row are equal.
pub fn accuracy(scores: &[Vec<f32>], labels: &[usize]) -> f64 {
    todo!()
}
