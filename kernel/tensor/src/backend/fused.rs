//! The optional kernels, composed from the required ones. These say what a fused kernel must do.

use stridewise_layout::ViewOp;

use super::{Backend, Buffer, Input, MapOp, Output, ReduceOp, ZipOp};
use crate::dtype::with_number;
use crate::ops::convolve_by_columns;
use crate::{Element, Result, Sliding, Strided, Tensor, keepdim, no_grad};

pub(super) fn zip_assign<B: Backend + ?Sized>(
    backend: &B,
    op: ZipOp,
    out: Output,
    b: Input,
) -> Result<()> {
    let (dtype, layout) = (out.dtype, &Strided::row_major(out.layout.shape())?);
    let mut result = backend.allocate(dtype, layout.count())?;
    let a = Input { buffer: out.buffer, layout: out.layout, dtype };
    backend.zip(op, Output { buffer: &mut result, layout, dtype }, a, b)?;
    backend.copy(out, Input { buffer: &result, layout, dtype })
}

pub(super) fn add_scaled<B: Backend + ?Sized>(
    backend: &B,
    out: Output,
    factor: f64,
    x: Input,
) -> Result<()> {
    let (dtype, layout) = (out.dtype, &Strided::row_major(out.layout.shape())?);
    let factor = with_number!(dtype, T => Buffer::new(vec![T::from_scalar(factor.into())]));
    let everywhere = &Strided::row_major(&[])?.broadcast_to(layout.shape())?;
    let factor = Input { buffer: &backend.upload(factor)?, layout: everywhere, dtype };
    let mut scaled = backend.allocate(dtype, layout.count())?;
    backend.zip(ZipOp::Mul, Output { buffer: &mut scaled, layout, dtype }, factor, x)?;
    backend.zip_assign(ZipOp::Add, out, Input { buffer: &scaled, layout, dtype })
}

/// [`Backend::softmax`], from two reductions and three elementwise ops.
pub fn softmax(x: &Tensor, axis: usize, logarithm: bool) -> Result<Tensor> {
    // Shifting all scores alike changes nothing, and with the largest at 0, exp cannot overflow.
    let shifted = x.try_contiguous()?.try_sub(x.try_reduce(ReduceOp::Max, keepdim(axis))?)?;
    let weights = shifted.try_map(MapOp::Exp)?;
    let total = weights.try_reduce(ReduceOp::Sum, keepdim(axis))?;
    if logarithm { shifted.try_sub(total.try_map(MapOp::Log)?) } else { weights.try_div(total) }
}

pub(super) fn convolve([x, weight, bias]: [&Tensor; 3], padding: [usize; 2]) -> Result<Tensor> {
    convolve_by_columns(x, weight, Some(bias), &Sliding::new().padding(padding))
}

/// It is a convolution too: the gradient slides over the input, and examples play the channels.
pub(super) fn weight_gradient(inputs: [&Tensor; 2], padding: [usize; 2]) -> Result<Tensor> {
    let swap = |x: &Tensor| x.try_rearrange(ViewOp::Transpose(0, 1));
    let sliding = Sliding::new().padding(padding);
    swap(&convolve_by_columns(&swap(inputs[0])?, &swap(inputs[1])?, None, &sliding)?)
}

/// [`Backend::window_winners`], from a copy of every window.
pub fn window_winners(planes: &Tensor, [corners, places]: [&Strided; 2]) -> Result<Tensor> {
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

/// The numbers that govern one step of Adam (Kingma and Ba, 2014).
///
/// The state that a step updates is the parameter, the running mean of its gradient, and the
/// running mean of its gradient's square.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    /// The learning rate.
    pub rate: f64,
    /// How much of each running mean survives a step.
    pub betas: [f64; 2],
    /// Keeps the divisor above zero.
    pub epsilon: f64,
    /// Which step this is, counting from 1.
    pub number: u64,
}

impl AdamStep {
    /// The means start at zero, so early ones are too small by these factors.
    pub fn biases(&self) -> [f64; 2] {
        self.betas.map(|beta| 1.0 - beta.powf(self.number as f64))
    }

    /// The step, from a dozen elementwise ops.
    pub fn compose(
        &self,
        [parameter, mean, square]: [&Tensor; 3],
        gradient: &Tensor,
    ) -> Result<()> {
        let [mean_bias, square_bias] = self.biases();
        let blend = |average: &Tensor, beta: f64, latest: &Tensor| {
            average.try_zip_assign(ZipOp::Mul, beta)?;
            average.try_zip_assign(ZipOp::Add, latest.try_mul(1.0 - beta)?)
        };
        no_grad(|| {
            blend(mean, self.betas[0], gradient)?;
            blend(square, self.betas[1], &gradient.try_mul(gradient)?)?;
            let spread =
                square.try_div(square_bias)?.try_map(MapOp::Sqrt)?.try_add(self.epsilon)?;
            parameter
                .try_zip_assign(ZipOp::Sub, mean.try_mul(self.rate / mean_bias)?.try_div(spread)?)
        })
    }
}
