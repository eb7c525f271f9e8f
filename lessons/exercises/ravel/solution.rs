/// How many indices come before `index` in row-major order. Shapes can be far too large to count
/// through.
pub fn ravel(index: &[usize], shape: &[usize]) -> usize {
    // begin answer
    let mut position = 0;
    for axis in 0..shape.len() {
        position = position * shape[axis] + index[axis];
    }
    position
    // end answer
}
