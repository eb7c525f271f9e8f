/// How many slots XLA's `[shape]{order:T(height,width)}` takes. The tile covers the two fastest
/// axes, with its width along the fastest of all. There are at least two axes.
pub fn padded_size(shape: &[usize], order: &[usize], [height, width]: [usize; 2]) -> usize {
    // begin answer
    let mut padded = shape.to_vec();
    padded[order[0]] = shape[order[0]].next_multiple_of(width);
    padded[order[1]] = shape[order[1]].next_multiple_of(height);
    padded.iter().product()
    // end answer
}
