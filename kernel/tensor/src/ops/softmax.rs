//! Scores to probabilities. These are composed of other ops, so they need no gradient of their own.

use crate::backend::{MapOp, ReduceOp, ZipOp};
use crate::{Axes, DType, Integer, OrPanic, Result, Tensor, keepdim};

impl Tensor {
    /// Positive numbers that add up to 1 along `axis`, in the same order as the scores.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!(Tensor::from([1000.0, 1000.0]).softmax(0).allclose(&Tensor::full([2], 0.5), 1e-6));
    /// ```
    #[track_caller]
    pub fn softmax(&self, axis: impl Integer) -> Tensor {
        self.try_softmax(axis).or_panic()
    }

    /// Like [`Tensor::softmax`], but returns the error.
    pub fn try_softmax(&self, axis: impl Integer) -> Result<Tensor> {
        let axis = keepdim(axis.widen());
        let weights =
            self.shifted(&axis).map_err(|error| error.during("softmax"))?.try_map(MapOp::Exp)?;
        weights.try_div(weights.try_reduce(ReduceOp::Sum, axis)?)
    }

    /// The logarithm of [`Tensor::softmax`], which stays accurate where that rounds to 0.
    #[track_caller]
    pub fn log_softmax(&self, axis: impl Integer) -> Tensor {
        self.try_log_softmax(axis).or_panic()
    }

    /// Like [`Tensor::log_softmax`], but returns the error.
    pub fn try_log_softmax(&self, axis: impl Integer) -> Result<Tensor> {
        let axis = keepdim(axis.widen());
        let shifted = self.shifted(&axis).map_err(|error| error.during("log_softmax"))?;
        let total = shifted.try_map(MapOp::Exp)?.try_reduce(ReduceOp::Sum, axis)?;
        shifted.try_sub(total.try_map(MapOp::Log)?)
    }

    /// `ln Σ eˣ` along `axes`, without overflow: a smooth maximum.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([0.0, 1000.0]).logsumexp(0).item(), 1000.0);
    /// ```
    #[track_caller]
    pub fn logsumexp(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_logsumexp(axes).or_panic()
    }

    /// Like [`Tensor::logsumexp`], but returns the error.
    pub fn try_logsumexp(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        let (x, axes) = (self.try_cast(self.dtype().max(DType::F32))?, axes.into());
        let largest =
            x.largest(&keepdim(axes.clone())).map_err(|error| error.during("logsumexp"))?;
        let is_infinite = largest.try_map(MapOp::Abs)?.try_zip(ZipOp::Equal, f64::INFINITY)?;
        let shift = largest.try_masked_fill(&is_infinite, 0)?;
        let total = x.try_sub(&shift)?.try_map(MapOp::Exp)?.try_reduce(ReduceOp::Sum, axes)?;
        total.try_map(MapOp::Log)?.try_add(shift.reshaped(total.shape())?)
    }

    /// Shifting all scores alike changes nothing, and with the largest at 0, exp cannot overflow.
    fn shifted(&self, axis: &Axes) -> Result<Tensor> {
        self.check_float()?;
        self.try_contiguous()?.try_sub(self.largest(axis)?)
    }

    /// Among no scores there is no largest, and then any number will do.
    fn largest(&self, axes: &Axes) -> Result<Tensor> {
        axes.resolve(self.shape())?;
        let op = if self.layout.is_empty() { ReduceOp::Sum } else { ReduceOp::Max };
        self.detach().try_reduce(op, axes.clone())
    }
}
