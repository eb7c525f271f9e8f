//! Scores to probabilities. These are composed of other ops, so they need no gradient of their own.

use crate::backend::{MapOp, ReduceOp};
use crate::{Integer, OrPanic, Result, Tensor, keepdim};

impl Tensor {
    /// Positive numbers that add up to 1 along `axis`, in the same order as the scores.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!(Tensor::from([1000.0, 1000.0]).softmax(0).allclose(&Tensor::full([2], 0.5), 1e-6));
    /// ```
    #[track_caller]
    pub fn softmax(&self, axis: impl Integer) -> Tensor {
        self.log_softmax(axis).exp()
    }

    /// The logarithm of [`Tensor::softmax`], which stays accurate where that rounds to 0.
    #[track_caller]
    pub fn log_softmax(&self, axis: impl Integer) -> Tensor {
        self.try_log_softmax(axis).or_panic()
    }

    /// Like [`Tensor::log_softmax`], but returns the error.
    pub fn try_log_softmax(&self, axis: impl Integer) -> Result<Tensor> {
        let axis = keepdim(axis.widen());
        // Shifting all scores alike changes nothing, and with the largest at 0, exp cannot
        // overflow.
        let shifted = self.try_sub(self.detach().try_reduce(ReduceOp::Max, axis.clone())?)?;
        let total = shifted.try_map(MapOp::Exp)?.try_reduce(ReduceOp::Sum, axis)?;
        shifted.try_sub(total.try_map(MapOp::Log)?)
    }
}
