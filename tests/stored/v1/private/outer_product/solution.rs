/// The matrix whose [i][j] is left[i] · right[j], in row-major order.
pub fn outer_product(left: &[f32], right: &[f32]) -> Vec<f32> {
    // begin answer
    left.iter().flat_map(|a| right.iter().map(move |b| a * b)).collect()
    // end answer
}
