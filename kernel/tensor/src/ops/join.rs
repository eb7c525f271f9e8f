//! Copies that put tensors side by side, or give one a border, a mirror image or repeats.

use std::borrow::Borrow;

use stridewise_layout::{Slice, ViewOp, resolve_axis, resolve_lengths};

use crate::{Error, Integer, Integers, OrPanic, Result, Scalar, Step, Tensor};

impl Tensor {
    /// The tensors end to end along `axis`. Their other lengths are equal.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::arange(2);
    /// assert_eq!(Tensor::cat([&x, &x], 0), Tensor::from([0, 1, 0, 1]));
    /// ```
    #[track_caller]
    pub fn cat(parts: impl IntoIterator<Item: Borrow<Tensor>>, axis: impl Integer) -> Tensor {
        Tensor::try_cat(parts, axis).or_panic()
    }

    /// Like [`Tensor::cat`], but returns the error.
    pub fn try_cat(
        parts: impl IntoIterator<Item: Borrow<Tensor>>,
        axis: impl Integer,
    ) -> Result<Tensor> {
        let parts = Vec::from_iter(parts);
        cat(parts.iter().map(Borrow::borrow).collect(), axis.widen())
            .map_err(|error| error.during("cat"))
    }

    /// The tensors, which have one shape, along a new axis.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::stack(Tensor::zeros([2, 3]).rows(), 1).shape(), [3, 2]);
    /// ```
    #[track_caller]
    pub fn stack(parts: impl IntoIterator<Item: Borrow<Tensor>>, axis: impl Integer) -> Tensor {
        Tensor::try_stack(parts, axis).or_panic()
    }

    /// Like [`Tensor::stack`], but returns the error.
    pub fn try_stack(
        parts: impl IntoIterator<Item: Borrow<Tensor>>,
        axis: impl Integer,
    ) -> Result<Tensor> {
        let (parts, axis) = (Vec::from_iter(parts), axis.widen());
        let lift = |part: &Tensor| match (parts[0].borrow().shape(), part.shape()) {
            (first, own) if first == own => part.try_rearrange(ViewOp::Unsqueeze(axis)),
            (first, own) => Err(Error::new(format!("shapes {first:?} and {own:?} differ"))),
        };
        let lifted = parts.iter().map(|part| lift(part.borrow())).collect::<Result<Vec<_>>>();
        lifted
            .and_then(|lifted| cat(lifted.iter().collect(), axis))
            .map_err(|error| error.during("stack"))
    }

    /// A copy with a border of `value`. As in PyTorch, `widths` are in pairs, before and after,
    /// from the last axis backwards. A negative width crops.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([[1, 2]]).pad([1, -1, 0, 1], 9), Tensor::from([[9, 1], [9, 9]]));
    /// ```
    #[track_caller]
    pub fn pad(&self, widths: impl Integers, value: impl Into<Scalar>) -> Tensor {
        self.try_pad(widths, value).or_panic()
    }

    /// Like [`Tensor::pad`], but returns the error.
    pub fn try_pad(&self, widths: impl Integers, value: impl Into<Scalar>) -> Result<Tensor> {
        let widths = widths.widen_all();
        pad(self, &widths, value.into()).map_err(|error| error.during(format!("pad({widths:?})")))
    }

    /// A copy with `axes` reversed. For a view, slice with a step of -1, which PyTorch cannot.
    #[track_caller]
    pub fn flip(&self, axes: impl Integers) -> Tensor {
        self.try_flip(axes).or_panic()
    }

    /// Like [`Tensor::flip`], but returns the error.
    pub fn try_flip(&self, axes: impl Integers) -> Result<Tensor> {
        let axes =
            crate::Axes::from(axes).resolve(self.shape()).map_err(|error| error.during("flip"))?;
        let step = |axis| (..).step(if axes.contains(&axis) { -1 } else { 1 });
        self.sliced(Vec::from_iter((0..self.rank()).map(step)))?.try_copy()
    }

    /// A copy that holds the whole tensor `times` over along each axis. Compare `expand`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(2).repeat([1, 2]), Tensor::from([[0, 1, 0, 1]]));
    /// ```
    #[track_caller]
    pub fn repeat(&self, times: impl Integers) -> Tensor {
        self.try_repeat(times).or_panic()
    }

    /// Like [`Tensor::repeat`], but returns the error.
    pub fn try_repeat(&self, times: impl Integers) -> Result<Tensor> {
        let times = resolve_lengths(&times.widen_all())?;
        let Some(added) = times.len().checked_sub(self.rank()) else {
            return Err(Error::new(format!(
                "repeat({times:?}) needs a count for each axis of {:?}",
                self.shape()
            )));
        };
        let lengths = [&vec![1; added], self.shape()].concat();
        let pairs = || times.iter().zip(&lengths);
        let spaced =
            self.reshaped(&Vec::from_iter(pairs().flat_map(|(_, &length)| [1, length])))?;
        let wide = pairs().flat_map(|(&times, &length)| [times as i64, length as i64]);
        let wide = spaced.try_rearrange(ViewOp::Expand(wide.collect()))?.try_contiguous()?;
        let whole = if wide.shares_storage(self) { wide.try_copy()? } else { wide };
        whole.reshaped(&Vec::from_iter(pairs().map(|(times, length)| times * length)))
    }
}

fn cat(mut parts: Vec<&Tensor>, axis: i64) -> Result<Tensor> {
    let dtype = parts.iter().map(|part| part.dtype()).max();
    let dtype = dtype.ok_or_else(|| Error::new("there are no tensors to join"))?;
    // As in PyTorch, shape [0] is a start to which anything can be joined.
    if parts.iter().any(|part| part.rank() > 1) {
        parts.retain(|part| part.shape() != [0]);
    }
    let first = parts[0];
    let are_all_empty = parts.iter().all(|part| part.shape() == [0]);
    let axis = resolve_axis(if are_all_empty { 0 } else { axis }, first.shape())?;
    let (mut shape, mut places) = (first.shape().to_vec(), Vec::new());
    shape[axis] = 0;
    for part in &parts {
        let agrees = |other: usize| other == axis || part.shape()[other] == shape[other];
        if part.rank() != first.rank() || !(0..first.rank()).all(agrees) {
            return Err(Error::new(format!(
                "shapes {:?} and {:?} do not fit",
                first.shape(),
                part.shape()
            ))
            .note(format!("they may differ only along axis {axis}")));
        }
        let start = shape[axis];
        shape[axis] = start.saturating_add(part.shape()[axis]);
        places.push(Slice::along(axis, start..shape[axis]));
    }
    let out = first.zeroed(&shape, dtype)?;
    let is_channels_last = parts.iter().all(|part| part.layout.is_like_channels_last());
    place(out, "cat", &parts, places)?.channels_last_if(is_channels_last)
}

fn pad(x: &Tensor, widths: &[i64], value: Scalar) -> Result<Tensor> {
    let (pairs, odd) = widths.as_chunks();
    if !odd.is_empty() || pairs.len() > x.rank() {
        return Err(Error::new(format!(
            "shape {:?} takes at most {} pairs of widths",
            x.shape(),
            x.rank()
        )));
    }
    // What is left of `x` after cropping, the result's shape, and where in the result that goes.
    let mut kept = x.clone();
    let mut shape = x.shape().widen_all();
    let mut inside = vec![(..).into(); x.rank()];
    for (axis, &[before, after]) in (0..x.rank()).rev().zip(pairs) {
        let length = shape[axis].saturating_add(before.min(0)).saturating_add(after.min(0));
        kept = kept.try_rearrange(ViewOp::Narrow(
            axis as i64,
            before.min(0).saturating_neg(),
            length,
        ))?;
        let (start, end) = (before.max(0), before.max(0).saturating_add(length));
        (inside[axis], shape[axis]) = ((start..end).into(), end.saturating_add(after.max(0)));
    }
    let border = Tensor::full_on(x.device(), x.dtype(), &resolve_lengths(&shape)?, value)?;
    let out = place(border, "pad", &[&kept], vec![inside])?;
    out.channels_last_if(x.layout.is_like_channels_last())
}

/// Copies each part to its place in `out`, from where it will get its gradient.
fn place(
    out: Tensor,
    op: &'static str,
    parts: &[&Tensor],
    places: Vec<Vec<Slice>>,
) -> Result<Tensor> {
    for (part, place) in parts.iter().zip(&places) {
        out.sliced(place.clone())?.try_assign(part.detach())?;
    }
    Ok(out.record(op, parts, move |gradient, input| gradient.sliced(places[input].clone())))
}
