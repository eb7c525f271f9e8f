//! Folding axes away: sums, products, maxima and minima.

use stridewise_layout::{PerAxis, resolve_axes};

use crate::backend::{Kernel, ReduceOp, ZipOp};
use crate::{DType, Error, Integers, OrPanic, Reads, Result, Strided, Tensor};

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

    pub(super) fn resolve(&self, shape: &[usize]) -> Result<PerAxis<usize>> {
        match &self.named {
            // As in PyTorch, a scalar may be said to have an axis.
            Some(axes) if shape.is_empty() && matches!(axes[..], [-1 | 0]) => Ok(PerAxis::new()),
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

    /// The product of all elements.
    #[track_caller]
    pub fn prod(&self) -> Tensor {
        self.prod_over(Axes::ALL)
    }

    /// The products along `axes`.
    #[track_caller]
    pub fn prod_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_reduce(ReduceOp::Prod, axes).or_panic()
    }

    /// The largest element.
    #[track_caller]
    pub fn max(&self) -> Tensor {
        self.max_over(Axes::ALL)
    }

    /// The largest elements along `axes`: PyTorch's `amax`. Ties share the gradient equally.
    #[track_caller]
    pub fn max_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_reduce(ReduceOp::Max, axes).or_panic()
    }

    /// The smallest element.
    #[track_caller]
    pub fn min(&self) -> Tensor {
        self.min_over(Axes::ALL)
    }

    /// The smallest elements along `axes`: PyTorch's `amin`.
    #[track_caller]
    pub fn min_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_reduce(ReduceOp::Min, axes).or_panic()
    }

    /// The position of the first largest element along an axis. NaN counts as largest. Along
    /// several axes, positions count through them row-major.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([[1, 5, 5], [7, 0, 2]]).argmax(1), Tensor::from([1, 0]));
    /// ```
    #[track_caller]
    pub fn argmax(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_argmax(axes).or_panic()
    }

    /// Like [`Tensor::argmax`], but returns the error.
    pub fn try_argmax(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        position_of(ReduceOp::Max, self, axes.into()).map_err(|error| error.during("argmax"))
    }

    /// The position of the first smallest element. NaN counts as smallest.
    #[track_caller]
    pub fn argmin(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_argmin(axes).or_panic()
    }

    /// Like [`Tensor::argmin`], but returns the error.
    pub fn try_argmin(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        position_of(ReduceOp::Min, self, axes.into()).map_err(|error| error.during("argmin"))
    }

    /// A sum, product, maximum or minimum, given as data. Returns the error.
    pub fn try_reduce(&self, op: ReduceOp, axes: impl Into<Axes>) -> Result<Tensor> {
        reduce(op, self, axes.into()).map_err(|error| error.during(op.name()))
    }

    /// Writes a reduction into `out`, which may share no element with this tensor.
    #[track_caller]
    pub fn reduce_into(&self, op: ReduceOp, axes: impl Into<Axes>, out: &Tensor) {
        self.try_reduce_into(op, axes, out).or_panic()
    }

    /// Like [`Tensor::reduce_into`], but returns the error.
    pub fn try_reduce_into(&self, op: ReduceOp, axes: impl Into<Axes>, out: &Tensor) -> Result<()> {
        reduce_into(op, self, axes.into(), out).map_err(|error| error.during(op.name()))
    }
}

/// The result's shape with the folded axes kept at length 1, and as the caller wants it.
fn shapes_of(op: ReduceOp, shape: &[usize], axes: &Axes) -> Result<[PerAxis<usize>; 2]> {
    let folded = axes.resolve(shape)?;
    if matches!(op, ReduceOp::Max | ReduceOp::Min) && folded.iter().any(|&axis| shape[axis] == 0) {
        return Err(Error::new(format!(
            "shape {shape:?} has an empty axis, with no element to pick"
        )));
    }
    let mut kept = PerAxis::from_slice(shape);
    folded.iter().for_each(|&axis| kept[axis] = 1);
    let remaining = (0..shape.len()).filter(|axis| axes.keep || !folded.contains(axis));
    let remaining = remaining.map(|axis| kept[axis]).collect();
    Ok([kept, remaining])
}

fn reduce_into(op: ReduceOp, x: &Tensor, axes: Axes, out: &Tensor) -> Result<()> {
    let is_plain = x.dtype() != DType::Bool && out.is_contiguous() && !out.shares_storage(x);
    if !(is_plain && out.takes_directly(x.dtype(), &[x])?) {
        return out.try_compute(Reads::Anywhere, &[x], |x| reduce(op, &x[0], axes));
    }
    let [kept, remaining] = shapes_of(op, x.shape(), &axes)?;
    out.check_fits(&remaining, x.dtype())?;
    Kernel::Reduce(op).write((&out.reshaped(&kept)?).into(), &[x.into()])
}

fn reduce(op: ReduceOp, input: &Tensor, axes: Axes) -> Result<Tensor> {
    let [kept, remaining] = shapes_of(op, input.shape(), &axes)?;
    let x = &*input.as_type(input.dtype().max(DType::I64))?;
    let layout = Strided::row_major(&kept)?;
    let mut result = Kernel::Reduce(op).compute(layout.clone(), x.dtype(), [x.into()])?;
    result.layout = Strided::row_major(&remaining)?;
    if !result.depends_on_tracked(&[x]) && x.dtype() == input.dtype() {
        return Ok(result);
    }
    let axes = keepdim(axes);
    let total = move |x: &Tensor, op| x.try_reduce(op, axes.clone());
    match op {
        ReduceOp::Sum => {
            let shape = PerAxis::from_slice(x.shape());
            Ok(result
                .record("sum", [x], move |gradient, _| gradient.reshaped(&kept)?.stretched(&shape)))
        }
        // The slope is the product of the others. Dividing the whole by each would fail at 0.
        ReduceOp::Prod => {
            let values = x.save();
            Ok(result.record("prod", [x], move |gradient, _| {
                let is_zero = values.get()?.try_zip(ZipOp::Equal, 0)?;
                let nonzero = values.get()?.try_add(&is_zero)?;
                let others = total(&nonzero, ReduceOp::Prod)?.try_div(nonzero)?;
                let has_other_zero = total(&is_zero, ReduceOp::Sum)?.try_greater(is_zero)?;
                has_other_zero.try_if_else(0, others)?.try_mul(gradient.reshaped(&kept)?)
            }))
        }
        ReduceOp::Max | ReduceOp::Min => {
            let (values, best) = (x.save(), result.with_layout(layout).save());
            let result = result.record(op.name(), [x], move |gradient, _| {
                let winners = values.get()?.matches(best.get()?)?;
                gradient.reshaped(&kept)?.try_div(total(&winners, ReduceOp::Sum)?)?.try_mul(winners)
            });
            result.try_cast(input.dtype())
        }
    }
}

/// Positions are shifted down by `i64::MAX`, and those that do not win become 0, which is past them
/// all. The least is then the first winner's.
fn position_of(op: ReduceOp, x: &Tensor, axes: Axes) -> Result<Tensor> {
    let x = x.detach();
    let winners = x.matches(&reduce(op, &x, keepdim(axes.clone()))?)?;
    let mut shape = vec![1; x.rank()];
    axes.resolve(x.shape())?.iter().for_each(|&axis| shape[axis] = x.shape()[axis]);
    let positions = Tensor::generate(x.device(), &shape, |position| position as i64 - i64::MAX)?;
    reduce(ReduceOp::Min, &winners.try_mul(positions)?, axes)?.try_add(i64::MAX)
}

impl Tensor {
    /// Which elements are the `best` of their group. A NaN always is, since it would have won.
    pub(super) fn matches(&self, best: &Tensor) -> Result<Tensor> {
        self.try_zip(ZipOp::Equal, best)?.try_add(self.try_zip(ZipOp::NotEqual, self)?)
    }
}
