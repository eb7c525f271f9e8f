//! Logits to probabilities.

use crate::backend::Fused;
use crate::{Axes, Integer, Tensor, keepdim, run_op};

impl Tensor {
    /// Positive numbers that add up to 1 along `axis`, in the same order as the logits.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!(Tensor::from([1000.0, 1000.0]).softmax(0).allclose(&Tensor::full([2], 0.5), 1e-6));
    /// ```
    #[track_caller]
    pub fn softmax(&self, axis: impl Integer) -> Tensor {
        softmax(self, axis.widen(), false)
    }

    /// The logarithm of [`Tensor::softmax`], which stays accurate where that rounds to 0.
    #[track_caller]
    pub fn log_softmax(&self, axis: impl Integer) -> Tensor {
        softmax(self, axis.widen(), true)
    }

    /// `ln Σ eˣ` along `axes`, without overflow: a smooth maximum.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([0.0, 1000.0]).logsumexp(0).item(), 1000.0);
    /// ```
    #[track_caller]
    pub fn logsumexp(&self, axes: impl Into<Axes>) -> Tensor {
        let axes = axes.into();
        run_op("logsumexp", &[self], || {
            let dtype = self.dtype().for_fractions();
            let (x, kept) = (self.cast(dtype.for_arithmetic()), keepdim(axes.clone()));
            // Among no elements there is no largest, and then any number will do.
            let largest = if self.layout.is_empty() {
                x.detach().sum_over(kept)
            } else {
                x.detach().max_over(kept)
            };
            let shift = largest.masked_fill(&largest.abs().equal(f64::INFINITY), 0);
            let total = (x - &shift).exp().sum_over(axes);
            Ok((total.log() + shift.reshape(total.shape())).cast(dtype))
        })
    }
}

#[track_caller]
fn softmax(x: &Tensor, axis: i64, logarithm: bool) -> Tensor {
    let name = if logarithm { "log_softmax" } else { "softmax" };
    run_op(name, &[x], || {
        x.check_float()?;
        if x.dtype().is_half() {
            return x.in_full_precision(|x| Ok(softmax(x, axis, logarithm)));
        }
        let y = match keepdim(axis).resolve(x.shape())?[..] {
            _ if x.layout.is_empty() => x.zeros_like(),
            [axis] => Fused::Softmax { axis, logarithm }.apply([x])?,
            _ => return Ok(softmax(&x.reshape([1]), 0, logarithm).reshape([0; 0])),
        };
        let saved = y.save();
        Ok(y.record(name, [x], move |g, _| {
            let (y, axis) = (saved.get(), keepdim(axis));
            if logarithm {
                g - y.exp() * g.sum_over(axis)
            } else {
                (g - (g * y).sum_over(axis)) * y
            }
        }))
    })
}
