//! Logits to probabilities.

use stridewise_layout::so_far;

use super::formula::in_one_pass;
use crate::backend::MapOp::{Exp, Log};
use crate::backend::{Fused, Kernel};
use crate::{Axes, Integer, OrRaise, Strided, Tensor, keepdim, run_op};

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

    /// For each row of `f32` or `f64` logits, −ln of the probability that it gives to its label. No
    /// probability is stored: the gradient is the softmax, less 1 at the label, and computes it again.
    #[doc(hidden)]
    #[track_caller]
    pub fn cross_entropy_of_rows(&self, labels: &Tensor) -> Tensor {
        run_op("cross_entropy", &[self, labels], || {
            let (x, labels) = (self.detach(), labels.unsqueeze(-1));
            let mut losses = in_one_pass([&x, &x.gather(-1, &labels)], |[x, picked]| {
                let largest = x.max();
                (x - largest).map(Exp).sum().map(Log) - (picked - largest)
            });
            so_far()?;
            losses.layout = Strided::row_major(&x.shape()[..x.rank() - 1])?;
            let (x, labels) = (self.save(), labels.save());
            Ok(losses.record("cross_entropy", [self], move |g, _| {
                let g = g.unsqueeze(-1);
                let all = in_one_pass([x.get(), &g], |[x, g]| x.softmax(false) * g);
                let (kernel, less) = (Kernel::ScatterAdd(g.rank() - 1), -&g);
                let inputs = [(&less).into(), labels.get().into()];
                so_far().and_then(|()| kernel.write((&all).into(), &inputs)).or_raise();
                all
            }))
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
            [axis] => Fused::Softmax { axis, logarithm }
                .apply([x], |[x]| Ok(composed(x, axis, logarithm)))?,
            _ => return Ok(softmax(&x.reshape([1]), 0, logarithm).reshape([0; 0])),
        };
        let (saved, is_last) =
            (y.save(), x.rank() > 0 && (axis == -1 || axis + 1 == x.rank() as i64));
        Ok(y.record(name, [x], move |g, _| match (saved.get(), logarithm) {
            (y, true) if is_last => in_one_pass([g, y], |[g, y]| g - y.map(Exp) * g.sum()),
            (y, false) if is_last => in_one_pass([g, y], |[g, y]| (g - (g * y).sum()) * y),
            (y, true) => g - y.exp() * g.sum_over(keepdim(axis)),
            (y, false) => (g - (g * y).sum_over(keepdim(axis))) * y,
        }))
    })
}

/// What a backend's own kernel must compute. Shifting all logits alike changes nothing, and with the
/// largest at 0, exp cannot overflow.
fn composed(x: &Tensor, axis: usize, logarithm: bool) -> Tensor {
    if axis + 1 == x.rank() {
        return in_one_pass([x], |[x]| x.softmax(logarithm));
    }
    let shifted = x.contiguous() - x.max_over(keepdim(axis));
    let weights = shifted.exp();
    let total = weights.sum_over(keepdim(axis));
    if logarithm { shifted - total.log() } else { weights / total }
}
