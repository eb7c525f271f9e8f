/// The share of rows whose highest score is at the place that their label names, from 0 to 1.
/// `scores[i][j]` is the score of example `i` for class `j`. No two scores in a row are equal.
pub fn accuracy(scores: &[Vec<f32>], labels: &[usize]) -> f64 {
    // begin answer
    let mut right = 0;
    for i in 0..scores.len() {
        let mut best = 0;
        for j in 0..scores[i].len() {
            if scores[i][j] > scores[i][best] {
                best = j;
            }
        }
        if best == labels[i] {
            right += 1;
        }
    }
    right as f64 / scores.len() as f64
    // end answer
}
