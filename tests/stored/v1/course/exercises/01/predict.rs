use support::Tensor;

/// The scores of the lesson's network: a linear layer, the method `.relu()`, and another layer.
/// A linear layer is x · weightᵀ + bias. `x` has a row for each picture.
pub fn predict(
    x: &Tensor,
    weight1: &Tensor,
    bias1: &Tensor,
    weight2: &Tensor,
    bias2: &Tensor,
) -> Tensor {
    todo!()
}
