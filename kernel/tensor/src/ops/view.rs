//! Ops that make a new layout and, if they possibly can, leave the storage alone.

use stridewise_layout::{Outcome, Slice, ViewOp, resolve_axes, resolve_axis, resolve_lengths};

use crate::observe::{Event, notify};
use crate::{Error, Integer, Integers, OrRaise, Result, Slices, Strided, Tensor, run_op};

impl Tensor {
    /// A view whose axis `k` is this tensor's axis `order[k]`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::zeros([2, 3, 4]).permute([2, 0, 1]).strides(), [1, 12, 4]);
    /// ```
    #[track_caller]
    pub fn permute(&self, order: impl Integers) -> Tensor {
        self.apply_view(ViewOp::Permute(order.widen_all().into_vec()))
    }

    /// A view with two axes swapped.
    #[track_caller]
    pub fn transpose(&self, first: impl Integer, second: impl Integer) -> Tensor {
        self.apply_view(ViewOp::Transpose(first.widen(), second.widen()))
    }

    /// A view of a matrix with rows and columns swapped. Lower ranks stay as they are.
    #[track_caller]
    pub fn t(&self) -> Tensor {
        match self.rank() {
            0 | 1 => self.clone(),
            2 => self.transpose(0, 1),
            _ => Err(Error::shape(format!("t() is for matrices, not shape {:?}", self.shape()))
                .note("say which two axes to swap, as in transpose(-2, -1)"))
            .or_raise(),
        }
    }

    /// A view with axis `from` moved to place `to`.
    #[track_caller]
    pub fn movedim(&self, from: impl Integer, to: impl Integer) -> Tensor {
        self.apply_view(ViewOp::Movedim(from.widen(), to.widen()))
    }

    /// A view of `length` positions of `axis`, from `start` on.
    #[track_caller]
    pub fn narrow(&self, axis: impl Integer, start: impl Integer, length: impl Integer) -> Tensor {
        self.apply_view(ViewOp::Narrow(axis.widen(), start.widen(), length.widen()))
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
        self.apply_view(ViewOp::Diagonal(offset.widen(), first.widen(), second.widen()))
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
        self.apply_view(ViewOp::Slice(slices.into_slices()))
    }

    /// A view that repeats axes of length 1, and any new leading axes, with stride 0.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3).expand([1000, -1]).strides(), [0, 1]);
    /// ```
    #[track_caller]
    pub fn expand(&self, shape: impl Integers) -> Tensor {
        self.apply_view(ViewOp::Expand(shape.widen_all().into_vec()))
    }

    /// A view with a new axis of length 1 at `axis`.
    #[track_caller]
    pub fn unsqueeze(&self, axis: impl Integer) -> Tensor {
        self.apply_view(ViewOp::Unsqueeze(axis.widen()))
    }

    /// A view without `axis`, if its length is 1.
    #[track_caller]
    pub fn squeeze(&self, axis: impl Integer) -> Tensor {
        self.apply_view(ViewOp::Squeeze(axis.widen()))
    }

    /// A view of the windows of `length` along `axis`, `step` apart, each along a new last axis.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(5).unfold(0, 3, 2), Tensor::from([[0, 1, 2], [2, 3, 4]]));
    /// ```
    #[track_caller]
    pub fn unfold(&self, axis: impl Integer, length: impl Integer, step: impl Integer) -> Tensor {
        self.apply_view(ViewOp::Unfold(axis.widen(), length.widen(), step.widen()))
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
        self.apply_view(ViewOp::View(shape.widen_all().into_vec()))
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
        self.apply_view(ViewOp::Reshape(shape.widen_all().into_vec()))
    }

    /// A reshape that merges the axes from `first` to `last`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::zeros([5, 2, 3]).flatten(1, -1).shape(), [5, 6]);
    /// ```
    #[track_caller]
    pub fn flatten(&self, first: impl Integer, last: impl Integer) -> Tensor {
        self.apply_view(ViewOp::Flatten(first.widen(), last.widen()))
    }

    /// A view with `axis` cut into several of these `lengths`, of which one may be -1.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::zeros([5, 6]).unflatten(1, [2, -1]).shape(), [5, 2, 3]);
    /// ```
    #[track_caller]
    pub fn unflatten(&self, axis: impl Integer, lengths: impl Integers) -> Tensor {
        run_op("unflatten", &[self], || {
            let (axis, shape) = (resolve_axis(axis.widen(), self.shape())?, self.shape());
            let cut = Strided::row_major(&[shape[axis]])?
                .apply(&ViewOp::View(lengths.widen_all().into_vec()), 0)?;
            Ok(self.view([&shape[..axis], cut.layout().shape(), &shape[axis + 1..]].concat()))
        })
    }

    /// This tensor if it is row-major without gaps, and otherwise a copy that is.
    #[track_caller]
    pub fn contiguous(&self) -> Tensor {
        if self.is_contiguous() {
            return self.clone();
        }
        run_op("contiguous", &[self], || {
            Ok(self.row_major_copy(self.dtype())?.record("contiguous", [self], |g, _| g.clone()))
        })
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
        let shape = resolve_lengths(&shape.widen_all());
        let layout =
            shape.and_then(|shape| Strided::new(&shape, &strides.widen_all(), start.widen()));
        match layout {
            Ok(layout) => self.as_layout(layout),
            Err(error) => Err(error).or_raise(),
        }
    }

    /// Like [`Tensor::as_strided`], with the three in one value.
    #[track_caller]
    pub fn as_layout(&self, layout: Strided) -> Tensor {
        run_op("as_strided", &[self], || {
            let (needed, length) = (layout.storage_needed(), self.storage_length());
            if needed > length as u64 {
                return Err(Error::index(format!("{layout} reaches offset {}", needed - 1))
                    .note(format!("the storage holds only {length} elements")));
            }
            Ok(self.relative_of_base(layout))
        })
    }

    /// Any of the ops above, given as data.
    #[track_caller]
    pub fn apply_view(&self, op: ViewOp) -> Tensor {
        run_op(op.name(), &[self], || {
            let outcome = self.layout.apply(&op, self.dtype().bytes());
            let y = match outcome.map_err(Error::without_op_name)? {
                Outcome::View(layout) => self.relative(layout),
                Outcome::Copy { layout, reason } => {
                    notify(Event::WillCopy { reason: &reason })?;
                    self.row_major_copy(self.dtype())?.relative(layout)
                }
            };
            if !y.needs_node(&[self]) {
                return Ok(y);
            }
            let before = self.layout.clone();
            Ok(y.record(op.name(), [self], move |g, _| undo(&op, g, before.shape())))
        })
    }

    /// An untracked view, broadcast to `shape` for a kernel.
    pub(crate) fn broadcast_view(&self, shape: &[usize]) -> Result<Tensor> {
        Ok(self.with_layout(self.layout.broadcast_to(shape)?))
    }
}

/// Sends each element of the gradient `g` back to the place in `shape` from which `op` took it.
fn undo(op: &ViewOp, g: &Tensor, shape: &[usize]) -> Tensor {
    match op {
        ViewOp::Permute(order) => {
            let mut inverse = vec![0; order.len()];
            let order = resolve_axes(order, shape).expect("the forward pass has checked it");
            order.into_iter().enumerate().for_each(|(place, axis)| inverse[axis] = place);
            g.permute(inverse)
        }
        &ViewOp::Transpose(first, second) => g.transpose(first, second),
        &ViewOp::Movedim(from, to) => g.movedim(to, from),
        ViewOp::Slice(_) | ViewOp::Narrow(..) | ViewOp::Diagonal(..) => {
            let whole = g.new_zeros(shape);
            whole.apply_view(op.clone()).assign(g);
            whole
        }
        // Windows may overlap, but one position of all the windows never does.
        &ViewOp::Unfold(axis, length, step) => {
            let whole = g.new_zeros(shape);
            let windows = whole.unfold(axis, length, step);
            for position in 0..length {
                let take = |all: &Tensor| all.slice(Slice::along(shape.len(), position));
                take(&windows).add_(take(g));
            }
            whole
        }
        // `backward` itself sums over whatever was broadcast.
        ViewOp::Expand(_) | ViewOp::Contiguous => g.clone(),
        ViewOp::Unsqueeze(_)
        | ViewOp::Squeeze(_)
        | ViewOp::View(_)
        | ViewOp::Reshape(_)
        | ViewOp::Flatten(..) => g.reshape(shape),
    }
}
