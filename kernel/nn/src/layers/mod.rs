//! A layer is a function of a tensor, together with the parameters that training may change.

mod attention;
mod conv;
mod dense;
mod plain;
mod sequential;

pub use attention::{CausalAttention, KeyValueCache};
pub use conv::{AvgPool1d, AvgPool2d, Conv, Conv1d, Conv2d, MaxPool1d, MaxPool2d, Pool};
pub use dense::{Embedding, LayerNorm, Linear};
pub use plain::{Dropout, Flatten, Gelu, Relu, Sigmoid, Tanh};
pub use sequential::Sequential;
use stridewise_tensor::Tensor;

/// A weight of `shape`, `[outputs, ..]`, and a bias for each output. They start within ±1/√inputs,
/// so that outputs are no larger for a wide layer than for a narrow one.
#[track_caller]
fn weight_and_bias(shape: &[usize]) -> (Tensor, Option<Tensor>) {
    let bound = (shape[1..].iter().product::<usize>().max(1) as f64).sqrt().recip();
    let spread = |uniform: Tensor| ((uniform * 2.0 - 1.0) * bound).requires_grad();
    (spread(Tensor::rand(shape)), Some(spread(Tensor::rand(shape[0]))))
}
