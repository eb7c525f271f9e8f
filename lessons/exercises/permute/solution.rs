use support::Layout;

/// The view whose axis `k` is axis `order[k]` of `layout`.
pub fn permute(layout: &Layout, order: &[usize]) -> Layout {
    // begin answer
    let mut view = layout.clone();
    for k in 0..order.len() {
        view.shape[k] = layout.shape[order[k]];
        view.strides[k] = layout.strides[order[k]];
    }
    view
    // end answer
}
