//! A layer is a function of a tensor, together with the parameters that training may change.
//!
//! Each `forward` is `#[track_caller]`, so that a mistake is blamed on the line that called it. It must
//! then be `#[inline]` too, or rustc fails to link a notebook's cell that makes a `dyn Module` of it.

mod attention;
mod cache;
mod conv;
mod dense;
mod mode;
mod norm;
mod plain;
mod sequential;

pub use attention::CausalAttention;
pub use cache::KeyValueCache;
pub use conv::{
    AdaptiveAvgPool2d, AdaptiveMaxPool2d, AdaptivePool2d, AvgPool1d, AvgPool2d, Conv, Conv1d,
    Conv2d, MaxPool1d, MaxPool2d, Pool,
};
pub use dense::{Embedding, Linear};
pub use norm::{BatchNorm2d, LayerNorm, RmsNorm};
pub use plain::{Dropout, Flatten, Gelu, Relu, Sigmoid, Silu, Tanh};
pub use sequential::Sequential;
use stridewise_tensor::{Tensor, attempt, run_op};

use crate::Module;

/// Runs `work` as one op of `layer`, which names itself in any error.
#[track_caller]
fn run_layer(
    layer: &impl Module,
    op: &'static str,
    input: &Tensor,
    work: impl FnOnce() -> Tensor,
) -> Tensor {
    let _scope = layer.scope();
    run_op(op, &[input], || attempt(work).map_err(|error| error.by(format!("{layer:?}"))))
}

/// A weight of `shape`, `[outputs, ..]`, and a bias for each output. They start within ±1/√inputs,
/// so that outputs are no larger for a wide layer than for a narrow one.
#[track_caller]
fn weight_and_bias(shape: &[usize]) -> (Tensor, Option<Tensor>) {
    let bound = (shape[1..].iter().product::<usize>().max(1) as f64).sqrt().recip();
    let spread = |uniform: Tensor| ((uniform * 2.0 - 1.0) * bound).requires_grad();
    (spread(Tensor::rand(shape)), Some(spread(Tensor::rand(shape[0]))))
}
