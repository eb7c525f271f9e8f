use support::{Tensor, keepdim};

pub fn softmax(x: &Tensor, axis: usize) -> Tensor {
    let shifted = x - x.max_over(keepdim(axis));
    (&shifted - shifted.exp().sum_over(keepdim(axis)).log()).exp()
}
