pub fn accuracy(scores: &[Vec<f32>], labels: &[usize]) -> f64 {
    let is_right = |&i: &usize| scores[i].iter().all(|&score| score <= scores[i][labels[i]]);
    (0..labels.len()).filter(is_right).count() as f64 / labels.len() as f64
}
