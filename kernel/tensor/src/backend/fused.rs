//! The optional kernels. `ops/fused.rs` says what each must compute.

use serde::{Deserialize, Serialize};

use super::BlockFormat;
use crate::Strided;

/// An op for which a backend may have one kernel. Its inputs are contiguous, not empty, and of one
/// type. Its result is row-major.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Fused {
    /// The softmax of floats, or its logarithm.
    Softmax { axis: usize, logarithm: bool },
    /// A 2-D convolution of floats with stride 1, from its input, weight and bias. The input has
    /// four axes, and each padding is less than its window.
    Convolve { padding: [usize; 2] },
    /// The gradient of that convolution's weight, from its input and the gradient of its result.
    WeightGradient { padding: [usize; 2] },
    /// For each row of a matrix and each window, the column of its first largest element. The
    /// first layout gives the column at which each window starts, and the second the steps in one.
    WindowWinners(Box<[Strided; 2]>),
    /// The positions that would sort the last axis. Ties keep their order, and NaN is the largest.
    Argsort { descending: bool },
    /// The `f32` weights of the blocks of `u8` along the last axis.
    Dequantize(BlockFormat),
}

impl Fused {
    /// The op's name in messages.
    pub fn name(&self) -> &'static str {
        match self {
            Fused::Softmax { logarithm: false, .. } => "softmax",
            Fused::Softmax { .. } => "log_softmax",
            Fused::Convolve { .. } => "conv",
            Fused::WeightGradient { .. } => "conv_gradient",
            Fused::WindowWinners(_) => "max_pool_search",
            Fused::Argsort { .. } => "argsort",
            Fused::Dequantize(_) => "dequantize",
        }
    }
}
