//! The optional kernels, composed from the required ones. These say what a fused kernel must do.

use serde::{Deserialize, Serialize};
use stridewise_layout::{PerAxis, ViewOp};

use super::{Kernel, MapOp, ReduceOp};
use crate::ops::convolve_by_columns;
use crate::{DType, Result, Sliding, Strided, Tensor, keepdim};

/// An op for which a backend may have one kernel. Its inputs are contiguous, not empty, and of one
/// type. Its result is row-major.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
        }
    }

    /// By the backend's own kernel if it has one. The inputs may have any strides.
    pub(crate) fn apply<const N: usize>(&self, inputs: [&Tensor; N]) -> Result<Tensor> {
        let x = inputs[0];
        if !x.device().has_fused(self, x.dtype(), x.shape()) {
            return self.compose(&inputs.map(Tensor::detach)).map(|result| result.detach());
        }
        // The shape of a convolution's filters, or of the gradient that slides in their place.
        let filters = || inputs[1].shape();
        let slid = |padding: [usize; 2]| {
            [2, 3].map(|axis| x.shape()[axis] + 2 * padding[axis - 2] + 1 - filters()[axis])
        };
        let (shape, dtype): (PerAxis<usize>, _) = match *self {
            Fused::Softmax { .. } => (x.shape().into(), x.dtype()),
            Fused::Convolve { padding } => {
                ([[x.shape()[0], filters()[0]], slid(padding)].concat().into(), x.dtype())
            }
            Fused::WeightGradient { padding } => {
                ([[filters()[1], x.shape()[1]], slid(padding)].concat().into(), x.dtype())
            }
            Fused::WindowWinners(ref windows) => {
                ([x.shape()[0], windows[0].count() as usize][..].into(), DType::I64)
            }
        };
        let mut copies = [const { None }; N];
        for (copy, input) in copies.iter_mut().zip(inputs).filter(|(_, it)| !it.is_contiguous()) {
            *copy = Some(input.row_major_copy(input.dtype())?);
        }
        let inputs: [_; N] =
            std::array::from_fn(|n| copies[n].as_ref().unwrap_or(inputs[n]).into());
        Kernel::Fused(self.clone()).compute(Strided::row_major(&shape)?, dtype, inputs)
    }

    pub(super) fn compose(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let swap = |x: &Tensor| x.try_rearrange(ViewOp::Transpose(0, 1));
        let (x, sliding) = (&inputs[0], |padding| Sliding::new().padding(padding));
        match *self {
            Fused::Softmax { axis, logarithm } => softmax(x, axis, logarithm),
            Fused::Convolve { padding } => {
                convolve_by_columns(x, &inputs[1], Some(&inputs[2]), &sliding(padding))
            }
            // It is a convolution too: the gradient slides over the input, and examples play the channels.
            Fused::WeightGradient { padding } => {
                swap(&convolve_by_columns(&swap(x)?, &swap(&inputs[1])?, None, &sliding(padding))?)
            }
            Fused::WindowWinners(ref windows) => window_winners(x, windows),
        }
    }
}

fn softmax(x: &Tensor, axis: usize, logarithm: bool) -> Result<Tensor> {
    // Shifting all scores alike changes nothing, and with the largest at 0, exp cannot overflow.
    let shifted = x.try_contiguous()?.try_sub(x.try_reduce(ReduceOp::Max, keepdim(axis))?)?;
    let weights = shifted.try_map(MapOp::Exp)?;
    let total = weights.try_reduce(ReduceOp::Sum, keepdim(axis))?;
    if logarithm { shifted.try_sub(total.try_map(MapOp::Log)?) } else { weights.try_div(total) }
}

fn window_winners(planes: &Tensor, [corners, places]: &[Strided; 2]) -> Result<Tensor> {
    let (count, shape) = (planes.shape()[0], [corners.count(), places.count()].map(|n| n as usize));
    let mut columns =
        corners.offsets().flat_map(|corner| places.offsets().map(move |at| corner + at));
    let columns = Tensor::generate(planes.device(), &shape, |_| columns.next().unwrap_or(0))?;
    let windows = planes.try_index_select(1, &columns.reshaped(&[columns.numel()])?)?;
    let winners = windows.reshaped(&[count, shape[0], shape[1]])?.try_argmax(keepdim(2))?;
    columns
        .stretched(&[count, shape[0], shape[1]])?
        .try_gather(2, &winners)?
        .reshaped(&[count, shape[0]])
}
