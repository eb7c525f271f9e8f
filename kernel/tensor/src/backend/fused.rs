//! The optional kernels. The op that uses one also says what it must compute.

use serde::{Deserialize, Serialize};
use stridewise_layout::PerAxis;

use super::BlockFormat;
use crate::{DType, Strided};

/// An op for which a backend may have one kernel. Its inputs are not empty, and are contiguous unless
/// it [takes any strides](Fused::takes_any_strides). Its result is row-major.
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
    /// One of the three tensors of any 2-D convolution, from the other two in their order.
    Slide(Box<Geometry>, Unknown),
    /// For each row of a matrix and each window, the column of its first largest element. The
    /// first layout gives the column at which each window starts, and the second the steps in one.
    WindowWinners(Box<[Strided; 2]>),
    /// The positions that would sort the last axis. Ties keep their order, and NaN is the largest.
    Argsort { descending: bool },
    /// The `f32` weights of the blocks of `u8` along the last axis.
    Dequantize(BlockFormat),
    /// `x · weightᵀ` in `f32`, from a weight of 16-bit floats or of blocks, and `x`. Both are matrices.
    NarrowLinear(Option<BlockFormat>),
    /// The `f32` product of two matrices of `f16`, whose sides are multiples of [`Fused::HALF_SIDE`].
    HalfProduct,
    /// Layer norm or RMS norm of the last axis, from its input, its weight, and perhaps a bias.
    Normalize { is_centred: bool, epsilon: f64 },
    /// Dropout, from its input and a key for [`philox`](super::philox), which is one `i64`.
    Dropout { rate: f64 },
    /// Attention, from queries, keys and values, each `[batch, heads, tokens, width]`. With `earlier`,
    /// query `i` sees the keys up to `earlier + i`. With `keeps_totals`, each row of the result ends
    /// in one more number: the logarithm of its softmax's divisor.
    Attention { earlier: Option<usize>, keeps_totals: bool },
    /// The gradients of those three, flat and one after another. It also takes the gradient of the
    /// result, and two numbers for each row: that logarithm, and the result's dot product with its gradient.
    AttentionGradients { earlier: Option<usize> },
}

/// The shapes of a convolution's tensors, and how its window moves down and across.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are PyTorch's names")]
pub struct Geometry {
    pub input: [usize; 4],
    pub weight: [usize; 4],
    pub output: [usize; 4],
    pub stride: [usize; 2],
    pub padding: [usize; 2],
    pub dilation: [usize; 2],
}

/// Which tensor of a convolution is wanted. For the first two, the gradient stands in for the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Unknown {
    InputGradient,
    WeightGradient,
    Output,
}

impl Geometry {
    /// The shapes of the two tensors that are given, and then of the `unknown` one.
    pub fn shapes(&self, unknown: Unknown) -> [[usize; 4]; 3] {
        let Geometry { input, weight, output, .. } = *self;
        match unknown {
            Unknown::InputGradient => [weight, output, input],
            Unknown::WeightGradient => [input, output, weight],
            Unknown::Output => [input, weight, output],
        }
    }
}

impl Fused {
    /// Matrix instructions take only whole tiles.
    pub const HALF_SIDE: usize = 64;

    /// The op's name in messages.
    pub fn name(&self) -> &'static str {
        match self {
            Fused::Softmax { logarithm: false, .. } => "softmax",
            Fused::Softmax { .. } => "log_softmax",
            Fused::Convolve { .. } | Fused::Slide(_, Unknown::Output) => "conv",
            Fused::WeightGradient { .. } | Fused::Slide(..) => "conv_gradient",
            Fused::WindowWinners(_) => "max_pool_search",
            Fused::Argsort { .. } => "argsort",
            Fused::Dequantize(_) => "dequantize",
            Fused::NarrowLinear(_) => "linear",
            Fused::HalfProduct => "matmul",
            Fused::Normalize { is_centred: true, .. } => "layer_norm",
            Fused::Normalize { .. } => "rms_norm",
            Fused::Dropout { .. } => "dropout",
            Fused::Attention { .. } => "attention",
            Fused::AttentionGradients { .. } => "attention_gradients",
        }
    }

    /// Attention does, so that neither a key-value cache nor a view of the heads is copied.
    pub fn takes_any_strides(&self) -> bool {
        matches!(self, Fused::Attention { .. } | Fused::AttentionGradients { .. })
    }

    /// The shape and the dtype of its result, if its first input has `dtype`.
    pub(crate) fn result(&self, dtype: DType, shapes: &[&[usize]]) -> (PerAxis<usize>, DType) {
        let (first, second) = (shapes[0], shapes[shapes.len().min(2) - 1]);
        let slid = |outer: [usize; 2], padding: [usize; 2]| {
            let sides = [2, 3].map(|axis| first[axis] + 2 * padding[axis - 2] + 1 - second[axis]);
            PerAxis::from_slice([outer, sides].as_flattened())
        };
        match *self {
            Fused::Softmax { .. } | Fused::Normalize { .. } | Fused::Dropout { .. } => {
                (first.into(), dtype)
            }
            Fused::Convolve { padding } => (slid([first[0], second[0]], padding), dtype),
            Fused::WeightGradient { padding } => (slid([second[1], first[1]], padding), dtype),
            Fused::Slide(ref geometry, unknown) => (geometry.shapes(unknown)[2][..].into(), dtype),
            Fused::WindowWinners(ref windows) => {
                ([first[0], windows[0].count() as usize][..].into(), DType::I64)
            }
            Fused::Argsort { .. } => (first.into(), DType::I64),
            Fused::Dequantize(format) => {
                let (mut shape, last) = (PerAxis::from_slice(first), first.len() - 1);
                shape[last] = shape[last] / format.bytes() * BlockFormat::WEIGHTS;
                (shape, DType::F32)
            }
            Fused::NarrowLinear(_) => ([second[0], first[0]][..].into(), DType::F32),
            Fused::HalfProduct => ([first[0], second[1]][..].into(), DType::F32),
            Fused::Attention { keeps_totals, .. } => {
                let width = shapes[2][3] + usize::from(keeps_totals);
                ([first[0], first[1], first[2], width][..].into(), dtype)
            }
            Fused::AttentionGradients { .. } => {
                let count = shapes[..3].iter().map(|shape| shape.iter().product::<usize>()).sum();
                ([count][..].into(), dtype)
            }
        }
    }
}
