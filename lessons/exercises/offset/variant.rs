use support::Layout;

pub fn offset(layout: &Layout, index: &[usize]) -> isize {
    layout.start
        + index.iter().zip(&layout.strides).map(|(&i, stride)| i as isize * stride).sum::<isize>()
}
