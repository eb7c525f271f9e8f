//! Scores to probabilities.

use crate::backend::{Fused, MapOp, ReduceOp, ZipOp};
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
        softmax(self, axis.widen(), false).map_err(|error| error.during("softmax"))
    }

    /// The logarithm of [`Tensor::softmax`], which stays accurate where that rounds to 0.
    #[track_caller]
    pub fn log_softmax(&self, axis: impl Integer) -> Tensor {
        self.try_log_softmax(axis).or_panic()
    }

    /// Like [`Tensor::log_softmax`], but returns the error.
    pub fn try_log_softmax(&self, axis: impl Integer) -> Result<Tensor> {
        softmax(self, axis.widen(), true).map_err(|error| error.during("log_softmax"))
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

    /// Among no scores there is no largest, and then any number will do.
    fn largest(&self, axes: &Axes) -> Result<Tensor> {
        axes.resolve(self.shape())?;
        let op = if self.layout.is_empty() { ReduceOp::Sum } else { ReduceOp::Max };
        self.detach().try_reduce(op, axes.clone())
    }
}

fn softmax(x: &Tensor, axis: i64, logarithm: bool) -> Result<Tensor> {
    x.check_float()?;
    let y = match keepdim(axis).resolve(x.shape())?[..] {
        _ if x.layout.is_empty() => x.zeroed(x.shape(), x.dtype())?,
        [axis] => Fused::Softmax { axis, logarithm }.apply([x])?,
        _ => return softmax(&x.reshaped(&[1])?, 0, logarithm)?.reshaped(&[]),
    };
    let (saved, name) = (y.save(), if logarithm { "log_softmax" } else { "softmax" });
    Ok(y.record(name, [x], move |gradient, _| {
        let (y, total) = (saved.get()?, |x: &Tensor| x.try_reduce(ReduceOp::Sum, keepdim(axis)));
        match logarithm {
            true => gradient.try_sub(y.try_map(MapOp::Exp)?.try_mul(total(gradient)?)?),
            false => gradient.try_sub(total(&gradient.try_mul(y)?)?)?.try_mul(y),
        }
    }))
}
