use support::Layout;

pub fn is_contiguous(layout: &Layout) -> bool {
    let offset = |index: Vec<usize>| {
        index.iter().zip(&layout.strides).map(|(&i, stride)| i as isize * stride).sum::<isize>()
    };
    support::indices(&layout.shape)
        .map(offset)
        .zip(0..)
        .all(|(offset, position)| offset == position)
}
