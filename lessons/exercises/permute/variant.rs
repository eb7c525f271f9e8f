use support::Layout;

pub fn permute(layout: &Layout, order: &[usize]) -> Layout {
    Layout {
        shape: order.iter().map(|&axis| layout.shape[axis]).collect(),
        strides: order.iter().map(|&axis| layout.strides[axis]).collect(),
        start: layout.start,
    }
}
