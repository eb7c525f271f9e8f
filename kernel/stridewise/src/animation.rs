//! A chain of views, written as for a tensor, and played as a figure.

use stridewise_figure::{Figure, Strides};
use stridewise_layout::ViewOp;

use crate::{DType, Integer, Integers, OrPanic, Show, Slices, Tensor};

/// What `x.animate()` gives. Each method adds a step, and does what the tensor's own would.
///
/// ```
/// # use stridewise::prelude::*;
/// let steps = Tensor::arange(6).view([2, 3]).animate().permute([1, 0]).reshape([6]);
/// assert!(steps.figure().summary().contains(".reshape([6]) is a copy"));
/// ```
#[derive(Clone, Debug)]
#[must_use = "end the chain with .show()"]
pub struct Animation {
    storage: Tensor,
    strides: Strides,
}

impl Animation {
    pub(crate) fn of(tensor: &Tensor) -> Animation {
        let storage = tensor.storage();
        let strides =
            Strides::new(tensor.layout().clone(), storage.numel() as u64, tensor.dtype().bytes());
        Animation { storage, strides: strides.expect("a tensor fits its storage") }
    }

    #[track_caller]
    fn then(self, op: ViewOp) -> Animation {
        Animation { strides: self.strides.then(op).or_panic(), ..self }
    }

    /// See [`Tensor::permute`].
    #[track_caller]
    pub fn permute(self, order: impl Integers) -> Animation {
        self.then(ViewOp::Permute(order.widen_all().into_vec()))
    }

    /// See [`Tensor::transpose`].
    #[track_caller]
    pub fn transpose(self, first: impl Integer, second: impl Integer) -> Animation {
        self.then(ViewOp::Transpose(first.widen(), second.widen()))
    }

    /// See [`Tensor::movedim`].
    #[track_caller]
    pub fn movedim(self, from: impl Integer, to: impl Integer) -> Animation {
        self.then(ViewOp::Movedim(from.widen(), to.widen()))
    }

    /// See [`Tensor::narrow`].
    #[track_caller]
    pub fn narrow(
        self,
        axis: impl Integer,
        start: impl Integer,
        length: impl Integer,
    ) -> Animation {
        self.then(ViewOp::Narrow(axis.widen(), start.widen(), length.widen()))
    }

    /// See [`Tensor::diagonal`].
    #[track_caller]
    pub fn diagonal(
        self,
        offset: impl Integer,
        first: impl Integer,
        second: impl Integer,
    ) -> Animation {
        self.then(ViewOp::Diagonal(offset.widen(), first.widen(), second.widen()))
    }

    /// See [`Tensor::flatten`].
    #[track_caller]
    pub fn flatten(self, first: impl Integer, last: impl Integer) -> Animation {
        self.then(ViewOp::Flatten(first.widen(), last.widen()))
    }

    /// See [`Tensor::slice`].
    #[track_caller]
    pub fn slice(self, slices: impl Slices) -> Animation {
        self.then(ViewOp::Slice(slices.into_slices()))
    }

    /// See [`Tensor::expand`].
    #[track_caller]
    pub fn expand(self, shape: impl Integers) -> Animation {
        self.then(ViewOp::Expand(shape.widen_all().into_vec()))
    }

    /// See [`Tensor::unsqueeze`].
    #[track_caller]
    pub fn unsqueeze(self, axis: impl Integer) -> Animation {
        self.then(ViewOp::Unsqueeze(axis.widen()))
    }

    /// See [`Tensor::squeeze`].
    #[track_caller]
    pub fn squeeze(self, axis: impl Integer) -> Animation {
        self.then(ViewOp::Squeeze(axis.widen()))
    }

    /// See [`Tensor::unfold`].
    #[track_caller]
    pub fn unfold(self, axis: impl Integer, length: impl Integer, step: impl Integer) -> Animation {
        self.then(ViewOp::Unfold(axis.widen(), length.widen(), step.widen()))
    }

    /// See [`Tensor::view`].
    #[track_caller]
    pub fn view(self, shape: impl Integers) -> Animation {
        self.then(ViewOp::View(shape.widen_all().into_vec()))
    }

    /// See [`Tensor::reshape`].
    #[track_caller]
    pub fn reshape(self, shape: impl Integers) -> Animation {
        self.then(ViewOp::Reshape(shape.widen_all().into_vec()))
    }

    /// See [`Tensor::contiguous`].
    #[track_caller]
    pub fn contiguous(self) -> Animation {
        self.then(ViewOp::Contiguous)
    }

    /// evcxr calls this on a cell's last expression, so there `.show()` may be left out.
    #[doc(hidden)]
    pub fn evcxr_display(&self) {
        self.show();
    }
}

impl Show for Animation {
    fn figure(&self) -> Figure {
        Figure::Strides(self.strides.clone().with_values(|offsets| {
            let offsets = Tensor::new(offsets.to_vec(), [offsets.len()]).to(self.storage.device());
            labels(&self.storage.index_select(0, &offsets))
        }))
    }
}

/// Each value, as short text for a cell.
pub(crate) fn labels(values: &Tensor) -> Vec<String> {
    match values.dtype() {
        DType::Bool => values.to_vec().iter().map(bool::to_string).collect(),
        DType::I64 => values.to_vec().iter().map(i64::to_string).collect(),
        DType::F32 | DType::F64 => values.to_vec().into_iter().map(short).collect(),
    }
}

/// A float in about five characters, which is what fits in a cell.
fn short(value: f64) -> String {
    match value.abs() {
        0.0..1e5 if value.fract() == 0.0 => format!("{value}"),
        0.01..10.0 => format!("{value:.2}"),
        10.0..100.0 => format!("{value:.1}"),
        100.0..1e5 => format!("{value:.0}"),
        _ => format!("{value:.0e}"),
    }
}
