//! Ops for which a backend may have one kernel. Where it has none, they are composed of other ops,
//! and those formulas say what such a kernel must compute.

use stridewise_layout::{PerAxis, so_far};

use super::conv::convolve_by_columns;
use super::quantize::decode;
use super::sort::bitonic_argsort;
use crate::backend::{BlockFormat, Fused, Kernel};
use crate::{DType, Result, Sliding, Strided, Tensor, keepdim};

impl Fused {
    /// By the backend's own kernel if it has one. The inputs may have any strides.
    pub(crate) fn apply<const N: usize>(&self, inputs: [&Tensor; N]) -> Result<Tensor> {
        so_far()?;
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
            Fused::Argsort { .. } => (x.shape().into(), DType::I64),
            Fused::Dequantize(format) => {
                let mut shape = PerAxis::from_slice(x.shape());
                shape[x.rank() - 1] = shape[x.rank() - 1] / format.bytes() * BlockFormat::WEIGHTS;
                (shape, DType::F32)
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

    fn compose(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let swap = |x: &Tensor| x.transpose(0, 1);
        let (x, sliding) = (&inputs[0], |padding| Sliding::new().padding(padding));
        match *self {
            Fused::Softmax { axis, logarithm } => Ok(softmax(x, axis, logarithm)),
            Fused::Convolve { padding } => {
                convolve_by_columns(x, &inputs[1], Some(&inputs[2]), &sliding(padding))
            }
            // It is a convolution too: the gradient slides over the input, and examples play the channels.
            Fused::WeightGradient { padding } => Ok(swap(&convolve_by_columns(
                &swap(x),
                &swap(&inputs[1]),
                None,
                &sliding(padding),
            )?)),
            Fused::WindowWinners(ref windows) => window_winners(x, windows),
            Fused::Argsort { descending } => bitonic_argsort(x, descending),
            Fused::Dequantize(format) => Ok(decode(x, format)),
        }
    }
}

fn softmax(x: &Tensor, axis: usize, logarithm: bool) -> Tensor {
    // Shifting all logits alike changes nothing, and with the largest at 0, exp cannot overflow.
    let shifted = x.contiguous() - x.max_over(keepdim(axis));
    let weights = shifted.exp();
    let total = weights.sum_over(keepdim(axis));
    if logarithm { shifted - total.log() } else { weights / total }
}

fn window_winners(planes: &Tensor, [corners, places]: &[Strided; 2]) -> Result<Tensor> {
    let (count, shape) = (planes.shape()[0], [corners.count(), places.count()].map(|n| n as usize));
    let mut columns =
        corners.offsets().flat_map(|corner| places.offsets().map(move |at| corner + at));
    let columns = Tensor::generate(planes.device(), &shape, |_| columns.next().unwrap_or(0))?;
    let by_window = [count, shape[0], shape[1]];
    let winners =
        planes.index_select(1, &columns.flatten(0, -1)).reshape(by_window).argmax(keepdim(2));
    Ok(columns.expand(by_window).gather(2, &winners).squeeze(2))
}
