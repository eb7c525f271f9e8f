pub fn unravel(position: usize, shape: &[usize]) -> Vec<usize> {
    let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>();
    (0..shape.len()).map(|axis| position / stride(axis) % shape[axis]).collect()
}
