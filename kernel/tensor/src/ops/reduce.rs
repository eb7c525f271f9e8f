//! Folding axes away: sums, means and maxima.

use stridewise_layout::{PerAxis, resolve_axes, resolve_axis};

use crate::backend::{ReduceOp, ZipOp};
use crate::storage::launch;
use crate::{DType, Error, Integer, Integers, OrPanic, Result, Tensor};

/// The axes to fold: one, a list, [`Axes::ALL`], or any of those inside [`keepdim`].
#[derive(Clone, Debug)]
pub struct Axes {
    /// `None` for all of them.
    named: Option<PerAxis<i64>>,
    keep: bool,
}

impl<List: Integers> From<List> for Axes {
    fn from(axes: List) -> Axes {
        Axes { named: Some(axes.widen_all()), keep: false }
    }
}

/// Leaves the folded axes in place with length 1, so that the result broadcasts with the input.
///
/// ```
/// # use stridewise_tensor::{Tensor, keepdim};
/// assert_eq!(Tensor::ones([2, 3]).sum_over(keepdim(1)).shape(), [2, 1]);
/// ```
pub fn keepdim(axes: impl Into<Axes>) -> Axes {
    Axes { keep: true, ..axes.into() }
}

impl Axes {
    /// Every axis.
    pub const ALL: Axes = Axes { named: None, keep: false };

    fn resolve(&self, shape: &[usize]) -> Result<PerAxis<usize>> {
        match &self.named {
            Some(axes) => resolve_axes(axes, shape),
            None => Ok((0..shape.len()).collect()),
        }
    }
}

impl Tensor {
    /// The total of all elements.
    #[track_caller]
    pub fn sum(&self) -> Tensor {
        self.sum_over(Axes::ALL)
    }

    /// The totals along `axes`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([[1, 2], [3, 4]]).sum_over(0), Tensor::from([4, 6]));
    /// ```
    #[track_caller]
    pub fn sum_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_reduce(ReduceOp::Sum, axes).or_panic()
    }

    /// The average of all elements. For `bool` it is the share that is true.
    #[track_caller]
    pub fn mean(&self) -> Tensor {
        self.mean_over(Axes::ALL)
    }

    /// The averages along `axes`.
    #[track_caller]
    pub fn mean_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_mean(axes).or_panic()
    }

    /// Like [`Tensor::mean_over`], but returns the error.
    pub fn try_mean(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        let axes = axes.into();
        let folded = axes.resolve(self.shape()).map_err(|error| error.during("mean"))?;
        let count: f64 = folded.iter().map(|&axis| self.shape()[axis] as f64).product();
        self.try_reduce(ReduceOp::Sum, axes)?.try_div(count)
    }

    /// The largest element.
    #[track_caller]
    pub fn max(&self) -> Tensor {
        self.max_over(Axes::ALL)
    }

    /// The largest elements along `axes`. Ties share the gradient equally.
    #[track_caller]
    pub fn max_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_reduce(ReduceOp::Max, axes).or_panic()
    }

    /// The position of the first largest element along `axis`. NaN counts as largest.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([[1, 5, 5], [7, 0, 2]]).argmax(1), Tensor::from([1, 0]));
    /// ```
    #[track_caller]
    pub fn argmax(&self, axis: impl Integer) -> Tensor {
        self.try_argmax(axis).or_panic()
    }

    /// Like [`Tensor::argmax`], but returns the error.
    pub fn try_argmax(&self, axis: impl Integer) -> Result<Tensor> {
        let axis =
            resolve_axis(axis.widen(), self.shape()).map_err(|error| error.during("argmax"))?;
        let (x, length) = (self.detach(), self.shape()[axis]);
        let is_nan = x.try_zip(ZipOp::Equal, &x)?.try_zip(ZipOp::Equal, false)?;
        let is_largest = x.try_zip(ZipOp::Equal, x.try_reduce(ReduceOp::Max, keepdim(axis))?)?;
        // Earlier positions get higher scores, so the best score among the winners is the first's.
        let mut shape = vec![1; self.rank()];
        shape[axis] = length;
        let scores = Tensor::generate(x.device(), &shape, |position| (length - position) as i64)?;
        let best = is_largest.try_add(is_nan)?.try_mul(scores)?.try_reduce(ReduceOp::Max, axis)?;
        best.try_mul(-1)?.try_add(length)
    }

    /// A sum or a maximum, given as data. Returns the error.
    pub fn try_reduce(&self, op: ReduceOp, axes: impl Into<Axes>) -> Result<Tensor> {
        reduce(op, self, axes.into()).map_err(|error| error.during(op.name()))
    }
}

fn reduce(op: ReduceOp, input: &Tensor, axes: Axes) -> Result<Tensor> {
    let shape = PerAxis::from_slice(input.shape());
    let folded = axes.resolve(&shape)?;
    if op == ReduceOp::Max && folded.iter().any(|&axis| shape[axis] == 0) {
        return Err(Error::new(format!(
            "shape {shape:?} has an empty axis, with no largest element"
        )));
    }
    let mut kept = shape.clone();
    folded.iter().for_each(|&axis| kept[axis] = 1);
    let x = input.try_cast(input.dtype().max(DType::I64))?;
    let out = x.zeroed(&kept, x.dtype())?;
    launch([&out], [&x], |[out], [x]| input.device().reduce(op, out, x))?;

    let remaining = (0..shape.len()).filter(|axis| axes.keep || !folded.contains(axis));
    let remaining: PerAxis<usize> = remaining.map(|axis| kept[axis]).collect();
    let result = out.reshaped(&remaining)?;
    match op {
        ReduceOp::Sum => Ok(result
            .record("sum", [&x], move |gradient, _| gradient.reshaped(&kept)?.stretched(&shape))),
        ReduceOp::Max => {
            let (values, largest) = (x.save(), out.save());
            let result = result.record("max", [&x], move |gradient, _| {
                let winners = values.get()?.try_zip(ZipOp::Equal, largest.get()?)?;
                let ties = winners.try_reduce(ReduceOp::Sum, keepdim(&folded[..]))?;
                gradient.reshaped(&kept)?.try_div(ties)?.try_mul(winners)
            });
            result.try_cast(input.dtype())
        }
    }
}
