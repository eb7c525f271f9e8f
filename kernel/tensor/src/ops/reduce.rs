//! Reductions, which combine all the elements along some axes: sums, products, maxima and minima.

use stridewise_layout::{PerAxis, resolve_axes};

use crate::backend::{Kernel, ReduceOp};
use crate::{Error, Integers, OrRaise, Result, Strided, Tensor, run_op};

/// The axes to reduce: one, a list, [`Axes::ALL`], or any of those inside [`keepdim`].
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

/// Leaves the reduced axes in place with length 1, so that the result broadcasts with the input.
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
        self.reduce_by(ReduceOp::Sum, axes)
    }

    /// The product of all elements.
    #[track_caller]
    pub fn prod(&self) -> Tensor {
        self.prod_over(Axes::ALL)
    }

    /// The products along `axes`.
    #[track_caller]
    pub fn prod_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.reduce_by(ReduceOp::Prod, axes)
    }

    /// The largest element.
    #[track_caller]
    pub fn max(&self) -> Tensor {
        self.max_over(Axes::ALL)
    }

    /// The largest elements along `axes`: PyTorch's `amax`. Ties share the gradient equally.
    #[track_caller]
    pub fn max_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.reduce_by(ReduceOp::Max, axes)
    }

    /// The smallest element.
    #[track_caller]
    pub fn min(&self) -> Tensor {
        self.min_over(Axes::ALL)
    }

    /// The smallest elements along `axes`: PyTorch's `amin`.
    #[track_caller]
    pub fn min_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.reduce_by(ReduceOp::Min, axes)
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
        position_of("argmax", ReduceOp::Max, self, axes.into())
    }

    /// The position of the first smallest element. NaN counts as smallest.
    #[track_caller]
    pub fn argmin(&self, axes: impl Into<Axes>) -> Tensor {
        position_of("argmin", ReduceOp::Min, self, axes.into())
    }

    /// A sum, product, maximum or minimum, given as data.
    #[track_caller]
    pub fn reduce_by(&self, op: ReduceOp, axes: impl Into<Axes>) -> Tensor {
        reduce(op, self, axes.into())
    }
}

/// The result's shape with the reduced axes kept at length 1, and as the caller wants it.
pub(super) fn shapes_of(op: ReduceOp, shape: &[usize], axes: &Axes) -> Result<[PerAxis<usize>; 2]> {
    let reduced = axes.resolve(shape)?;
    if matches!(op, ReduceOp::Max | ReduceOp::Min) && reduced.iter().any(|&axis| shape[axis] == 0) {
        return Err(Error::shape(format!(
            "shape {shape:?} has an empty axis, with no element to pick"
        )));
    }
    let mut kept = PerAxis::from_slice(shape);
    reduced.iter().for_each(|&axis| kept[axis] = 1);
    let remaining = (0..shape.len()).filter(|axis| axes.keep || !reduced.contains(axis));
    let remaining = remaining.map(|axis| kept[axis]).collect();
    Ok([kept, remaining])
}

#[track_caller]
fn reduce(op: ReduceOp, input: &Tensor, axes: Axes) -> Tensor {
    run_op(op.name(), &[input], || {
        let [kept, remaining] = shapes_of(op, input.shape(), &axes)?;
        if input.dtype().is_half() {
            return input.in_full_precision(|x| Ok(reduce(op, x, axes)));
        }
        let x = &*input.as_dtype(input.dtype().for_arithmetic())?;
        let layout = Strided::row_major(&kept)?;
        let mut y = Kernel::Reduce(op).compute(layout.clone(), x.dtype(), [x.into()])?;
        y.layout = Strided::row_major(&remaining)?;
        if !y.needs_node(&[x]) && x.dtype() == input.dtype() {
            return Ok(y);
        }
        // With the reduced axes back at length 1, a gradient broadcasts against `x`.
        let (axes, unreduced) = (keepdim(axes), move |g: &Tensor| g.reshape(&kept[..]));
        Ok(match op {
            ReduceOp::Sum => {
                let shape = PerAxis::from_slice(x.shape());
                y.record("sum", [x], move |g, _| unreduced(g).broadcast_view(&shape).or_raise())
            }
            // The derivative is the product of the others. Dividing the whole by each would fail at 0.
            ReduceOp::Prod => {
                let saved = x.save();
                y.record("prod", [x], move |g, _| {
                    let is_zero = saved.get().equal(0);
                    let nonzero = saved.get() + &is_zero;
                    let others = nonzero.prod_over(axes.clone()) / nonzero;
                    let has_other_zero = is_zero.sum_over(axes.clone()).greater(is_zero);
                    has_other_zero.if_else(0, others) * unreduced(g)
                })
            }
            ReduceOp::Max | ReduceOp::Min => {
                let (saved, best) = (x.save(), y.with_layout(layout).save());
                let y = y.record(op.name(), [x], move |g, _| {
                    let winners = saved.get().matches(best.get());
                    unreduced(g) / winners.sum_over(axes.clone()) * winners
                });
                y.cast(input.dtype())
            }
        })
    })
}

/// Positions are shifted down by `i64::MAX`, and those that do not win become 0, which is past them
/// all. The least is then the first winner's.
#[track_caller]
fn position_of(name: &'static str, op: ReduceOp, x: &Tensor, axes: Axes) -> Tensor {
    run_op(name, &[x], || {
        let x = x.detach();
        let winners = x.matches(&reduce(op, &x, keepdim(axes.clone())));
        let mut shape = vec![1; x.rank()];
        axes.resolve(x.shape())?.iter().for_each(|&axis| shape[axis] = x.shape()[axis]);
        let positions =
            Tensor::generate(x.device(), &shape, |position| position as i64 - i64::MAX)?;
        Ok((winners * positions).min_over(axes) + i64::MAX)
    })
}

impl Tensor {
    /// Which elements are the `best` of their group. A NaN always is, since it would have won.
    fn matches(&self, best: &Tensor) -> Tensor {
        self.equal(best) + self.isnan()
    }
}
