use support::Layout;

/// Every window of `length` along `axis`, one each `step` positions. That axis then counts the
/// windows, and a new last axis runs through one. At least one window fits.
pub fn windows(layout: &Layout, axis: usize, length: usize, step: usize) -> Layout {
    // begin answer
    let mut view = layout.clone();
    view.shape[axis] = (layout.shape[axis] - length) / step + 1;
    view.strides[axis] *= step as isize;
    view.shape.push(length);
    view.strides.push(layout.strides[axis]);
    view
    // end answer
}
