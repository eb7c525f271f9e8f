//! The optional kernels, composed from the required ones. These say what a fused kernel must do.

use super::{Backend, Input, MapOp, Output, ZipOp};
use crate::{Result, Strided, Tensor, no_grad};

pub(super) fn zip_assign<B: Backend + ?Sized>(
    backend: &B,
    op: ZipOp,
    out: Output,
    b: Input,
) -> Result<()> {
    let (dtype, layout) = (out.dtype, &Strided::row_major(out.layout.shape())?);
    let mut result = backend.zeros(dtype, layout.count())?;
    let a = Input { buffer: out.buffer, layout: out.layout, dtype };
    backend.zip(op, Output { buffer: &mut result, layout, dtype }, a, b)?;
    backend.copy(out, Input { buffer: &result, layout, dtype })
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
    pub(super) fn biases(&self) -> [f64; 2] {
        self.betas.map(|beta| 1.0 - beta.powf(self.number as f64))
    }

    pub(super) fn compose(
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
