//! Ops that make a new layout and, if they possibly can, leave the storage alone.

use stridewise_layout::{Outcome, Slice, ViewOp, resolve_axes};

use crate::backend::ZipOp;
use crate::{Error, Integer, Integers, OrPanic, Result, Slices, Strided, Tensor};

impl Tensor {
    /// A view whose axis `k` is this tensor's axis `order[k]`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::zeros([2, 3, 4]).permute([2, 0, 1]).strides(), [1, 12, 4]);
    /// ```
    #[track_caller]
    pub fn permute(&self, order: impl Integers) -> Tensor {
        self.try_rearrange(ViewOp::Permute(order.widen_all().into_vec())).or_panic()
    }

    /// A view with two axes swapped.
    #[track_caller]
    pub fn transpose(&self, first: impl Integer, second: impl Integer) -> Tensor {
        self.try_rearrange(ViewOp::Transpose(first.widen(), second.widen())).or_panic()
    }

    /// A view of a matrix with rows and columns swapped. Lower ranks stay as they are.
    #[track_caller]
    pub fn t(&self) -> Tensor {
        match self.rank() {
            0 | 1 => self.clone(),
            2 => self.transpose(0, 1),
            _ => Err(Error::new(format!("t() is for matrices, not shape {:?}", self.shape()))
                .note("say which two axes to swap, as in transpose(-2, -1)"))
            .or_panic(),
        }
    }

    /// A view with axis `from` moved to place `to`.
    #[track_caller]
    pub fn movedim(&self, from: impl Integer, to: impl Integer) -> Tensor {
        self.try_rearrange(ViewOp::Movedim(from.widen(), to.widen())).or_panic()
    }

    /// A view of `length` positions of `axis`, from `start` on.
    #[track_caller]
    pub fn narrow(&self, axis: impl Integer, start: impl Integer, length: impl Integer) -> Tensor {
        self.try_rearrange(ViewOp::Narrow(axis.widen(), start.widen(), length.widen())).or_panic()
    }

    /// A view of a diagonal of two axes, as a new last axis. The main one has offset 0.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(9).view([3, 3]).diagonal(-1, 0, 1), Tensor::from([3, 7]));
    /// ```
    #[track_caller]
    pub fn diagonal(
        &self,
        offset: impl Integer,
        first: impl Integer,
        second: impl Integer,
    ) -> Tensor {
        self.try_rearrange(ViewOp::Diagonal(offset.widen(), first.widen(), second.widen()))
            .or_panic()
    }

    /// A view of part of the tensor. Python's `x[1:, ::2, 0]` is `x.slice(s![1:, ::2, 0])`, or with
    /// Rust's own ranges, `x.slice((1.., (..).step(2), 0))`.
    ///
    /// ```
    /// # use stridewise_tensor::{Step, Tensor};
    /// let x = Tensor::arange(6).view([2, 3]);
    /// assert_eq!(x.slice((.., 0)), Tensor::from([0, 3]));
    /// assert_eq!(x.slice((1, (..).step(-1))), Tensor::from([5, 4, 3]));
    /// ```
    #[track_caller]
    pub fn slice(&self, slices: impl Slices) -> Tensor {
        self.try_rearrange(ViewOp::Slice(slices.into_slices())).or_panic()
    }

    /// A view that repeats axes of length 1, and any new leading axes, with stride 0.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3).expand([1000, -1]).strides(), [0, 1]);
    /// ```
    #[track_caller]
    pub fn expand(&self, shape: impl Integers) -> Tensor {
        self.try_rearrange(ViewOp::Expand(shape.widen_all().into_vec())).or_panic()
    }

    /// A view with a new axis of length 1 at `axis`.
    #[track_caller]
    pub fn unsqueeze(&self, axis: impl Integer) -> Tensor {
        self.try_rearrange(ViewOp::Unsqueeze(axis.widen())).or_panic()
    }

    /// A view without `axis`, if its length is 1.
    #[track_caller]
    pub fn squeeze(&self, axis: impl Integer) -> Tensor {
        self.try_rearrange(ViewOp::Squeeze(axis.widen())).or_panic()
    }

    /// A view of the windows of `length` along `axis`, `step` apart, each along a new last axis.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(5).unfold(0, 3, 2), Tensor::from([[0, 1, 2], [2, 3, 4]]));
    /// ```
    #[track_caller]
    pub fn unfold(&self, axis: impl Integer, length: impl Integer, step: impl Integer) -> Tensor {
        self.try_rearrange(ViewOp::Unfold(axis.widen(), length.widen(), step.widen())).or_panic()
    }

    /// A view with a new shape, in which one length may be -1. It never copies: if no strides
    /// can do it, it panics and says why.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(6).view([-1, 2]).shape(), [3, 2]);
    /// ```
    #[track_caller]
    pub fn view(&self, shape: impl Integers) -> Tensor {
        self.try_rearrange(ViewOp::View(shape.widen_all().into_vec())).or_panic()
    }

    /// Like [`Tensor::view`] where that works, and a copy where it does not.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::arange(4).view([2, 2]);
    /// assert!(x.reshape([4]).shares_storage(&x));
    /// assert!(!x.t().reshape([4]).shares_storage(&x));
    /// ```
    #[track_caller]
    pub fn reshape(&self, shape: impl Integers) -> Tensor {
        self.try_rearrange(ViewOp::Reshape(shape.widen_all().into_vec())).or_panic()
    }

    /// A reshape that merges the axes from `first` to `last`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::zeros([5, 2, 3]).flatten(1, -1).shape(), [5, 6]);
    /// ```
    #[track_caller]
    pub fn flatten(&self, first: impl Integer, last: impl Integer) -> Tensor {
        self.try_rearrange(ViewOp::Flatten(first.widen(), last.widen())).or_panic()
    }

    /// This tensor if it is row-major without gaps, and otherwise a copy that is.
    #[track_caller]
    pub fn contiguous(&self) -> Tensor {
        self.try_contiguous().or_panic()
    }

    /// Like [`Tensor::contiguous`], but returns the error.
    pub fn try_contiguous(&self) -> Result<Tensor> {
        if self.is_contiguous() {
            return Ok(self.clone());
        }
        let copy = self.row_major_copy(self.dtype())?;
        Ok(copy.record("contiguous", [self], |gradient, _| Ok(gradient.clone())))
    }

    /// A view with any strides and start that stay inside the storage.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let windows = Tensor::arange(4).as_strided([3, 2], [1, 1], 0);
    /// assert_eq!(windows, Tensor::from([[0, 1], [1, 2], [2, 3]]));
    /// ```
    #[track_caller]
    pub fn as_strided(
        &self,
        shape: impl Integers,
        strides: impl Integers,
        start: impl Integer,
    ) -> Tensor {
        let shape = stridewise_layout::resolve_lengths(&shape.widen_all());
        let layout =
            shape.and_then(|shape| Strided::new(&shape, &strides.widen_all(), start.widen()));
        layout.and_then(|layout| self.try_as_strided(layout)).or_panic()
    }

    /// Like [`Tensor::as_strided`], but returns the error.
    pub fn try_as_strided(&self, layout: Strided) -> Result<Tensor> {
        let (needed, length) = (layout.storage_needed(), self.storage.length);
        if needed > length as u64 {
            return Err(Error::new(format!("{layout} reaches offset {}", needed - 1))
                .note(format!("the storage holds only {length} elements")));
        }
        Ok(self.relative_of_base(layout))
    }

    /// Any of the ops above, given as data. Returns the error.
    pub fn try_rearrange(&self, op: ViewOp) -> Result<Tensor> {
        let result = match self.layout.apply(&op, self.dtype().bytes())? {
            Outcome::View(layout) => self.relative(layout),
            Outcome::Copy { layout, .. } => self.row_major_copy(self.dtype())?.relative(layout),
        };
        if !result.depends_on_tracked(&[self]) {
            return Ok(result);
        }
        let before = self.layout.clone();
        Ok(result.record(op.name(), [self], move |gradient, _| undo(&op, gradient, before.shape())))
    }

    pub(crate) fn reshaped(&self, shape: &[usize]) -> Result<Tensor> {
        self.try_rearrange(ViewOp::Reshape(shape.widen_all().into_vec()))
    }

    pub(crate) fn sliced(&self, slices: impl Slices) -> Result<Tensor> {
        self.try_rearrange(ViewOp::Slice(slices.into_slices()))
    }

    /// An untracked view, broadcast to `shape` for a kernel.
    pub(crate) fn stretched(&self, shape: &[usize]) -> Result<Tensor> {
        Ok(self.with_layout(self.layout.broadcast_to(shape)?))
    }
}

/// Sends each element of `gradient` back to the place in `shape` from which `op` took it.
fn undo(op: &ViewOp, gradient: &Tensor, shape: &[usize]) -> Result<Tensor> {
    match op {
        ViewOp::Permute(order) => {
            let mut inverse = vec![0; order.len()];
            for (place, axis) in resolve_axes(order, shape)?.into_iter().enumerate() {
                inverse[axis] = place as i64;
            }
            gradient.try_rearrange(ViewOp::Permute(inverse))
        }
        ViewOp::Transpose(..) => gradient.try_rearrange(op.clone()),
        &ViewOp::Movedim(from, to) => gradient.try_rearrange(ViewOp::Movedim(to, from)),
        ViewOp::Slice(_) | ViewOp::Narrow(..) | ViewOp::Diagonal(..) => {
            let whole = gradient.zeroed(shape, gradient.dtype())?;
            whole.try_rearrange(op.clone())?.try_assign(gradient)?;
            Ok(whole)
        }
        // Windows may overlap, but one position of all the windows never does.
        &ViewOp::Unfold(axis, length, step) => {
            let whole = gradient.zeroed(shape, gradient.dtype())?;
            let windows = whole.try_rearrange(ViewOp::Unfold(axis, length, step))?;
            for position in 0..length {
                let take = |all: &Tensor| all.sliced(Slice::along(shape.len(), position));
                take(&windows)?.try_zip_assign(ZipOp::Add, take(gradient)?)?;
            }
            Ok(whole)
        }
        // `backward` itself sums over whatever was broadcast.
        ViewOp::Expand(_) | ViewOp::Contiguous => Ok(gradient.clone()),
        ViewOp::Unsqueeze(_)
        | ViewOp::Squeeze(_)
        | ViewOp::View(_)
        | ViewOp::Reshape(_)
        | ViewOp::Flatten(..) => gradient.reshaped(shape),
        _ => unreachable!("{op} needs a gradient here"),
    }
}
