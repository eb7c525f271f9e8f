use support::Tensor;

pub fn max_pool(x: &Tensor, side: usize) -> Tensor {
    let (images, height, width) = (x.shape()[0], x.shape()[1], x.shape()[2]);
    let blocks = x.unfold(1, side, side).unfold(2, side, side);
    blocks.reshape([images, height / side, width / side, side * side]).max_over(-1)
}
