use support::{Tensor, keepdim};

pub fn unbroadcast(upstream: &Tensor, shape: &[usize]) -> Tensor {
    let new_axes = upstream.rank() - shape.len();
    let stretched =
        (0..upstream.rank()).filter(|&axis| axis < new_axes || shape[axis - new_axes] == 1);
    stretched.fold(upstream.clone(), |sum, axis| sum.sum_over(keepdim(axis))).reshape(shape)
}
