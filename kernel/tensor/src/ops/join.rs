//! Copies that put tensors side by side, or give one a border, a mirror image or repeats.

use std::borrow::Borrow;
use std::iter::repeat_n;

use stridewise_layout::{Slice, resolve_axis, resolve_lengths, so_far};

use crate::{Axes, DType, Error, Integer, Integers, Operand, Result, Scalar, Step, Tensor, run_op};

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
        let parts = Vec::from_iter(parts);
        let parts = Vec::from_iter(parts.iter().map(Borrow::borrow));
        run_op("cat", &parts, || cat(parts.clone(), axis.widen()))
    }

    /// The tensors, which have one shape, along a new axis.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::stack(Tensor::zeros([2, 3]).rows(), 1).shape(), [3, 2]);
    /// ```
    #[track_caller]
    pub fn stack(parts: impl IntoIterator<Item: Borrow<Tensor>>, axis: impl Integer) -> Tensor {
        let parts = Vec::from_iter(parts);
        let parts = Vec::from_iter(parts.iter().map(Borrow::borrow));
        run_op("stack", &parts, || stack(&parts, axis.widen()))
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
        let widths = widths.widen_all();
        let describe = |error: Error| error.during(format!("pad({widths:?})")).without_op_name();
        run_op("pad", &[self], || pad(self, &widths, value.into()).map_err(describe))
    }

    /// A copy with `axes` reversed. For a view, slice with a step of -1, which PyTorch cannot.
    #[track_caller]
    pub fn flip(&self, axes: impl Integers) -> Tensor {
        run_op("flip", &[self], || {
            let axes = Axes::from(axes).resolve(self.shape())?;
            let step = |axis| (..).step(if axes.contains(&axis) { -1 } else { 1 });
            Ok(self.slice(Vec::from_iter((0..self.rank()).map(step))).copy())
        })
    }

    /// A copy whose elements have moved `shifts` places along `axes`. Those that fall off one end
    /// come back at the other.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(4).roll(1, 0), Tensor::from([3, 0, 1, 2]));
    /// ```
    #[track_caller]
    pub fn roll(&self, shifts: impl Integers, axes: impl Integers) -> Tensor {
        run_op("roll", &[self], || {
            let (shifts, axes, mut rolled) = (shifts.widen_all(), axes.widen_all(), self.clone());
            if shifts.len() != axes.len() {
                return Err(Error::shape(format!(
                    "shifts {shifts:?} do not go with axes {axes:?}"
                )));
            }
            for (&shift, &axis) in shifts.iter().zip(&axes) {
                let axis = resolve_axis(axis, self.shape())?;
                let length = self.shape()[axis] as i64;
                let cut = (length - shift.rem_euclid(length.max(1))) % length.max(1);
                let part = |range: Slice| rolled.slice(Slice::along(axis, range));
                rolled = Tensor::cat([part((cut..).into()), part((..cut).into())], axis);
            }
            Ok(rolled.apart_from(self))
        })
    }

    /// A copy with each position along `axis` repeated `times` over. That is one number, or a tensor
    /// with one for each position.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(2).repeat_interleave(2, 0), Tensor::from([0, 0, 1, 1]));
    /// assert_eq!(Tensor::arange(2).repeat_interleave(Tensor::from([0, 3]), 0), Tensor::from([1, 1, 1]));
    /// ```
    #[track_caller]
    pub fn repeat_interleave(&self, times: impl Operand, axis: impl Integer) -> Tensor {
        run_op("repeat_interleave", &[self], || {
            let axis = resolve_axis(axis.widen(), self.shape())?;
            let counts = match times.as_number() {
                Some(Scalar::Int(times)) => vec![times],
                _ => counts_in(&times.promote(&0.promote(self).long()))?,
            };
            match &resolve_lengths(&counts)?[..] {
                &[times] => {
                    let mut shape = self.shape().to_vec();
                    shape.insert(axis + 1, times);
                    let wide = self.unsqueeze(axis + 1).expand(shape).contiguous();
                    Ok(wide.apart_from(self).flatten(axis, axis + 1))
                }
                counts if counts.len() == self.shape()[axis] => {
                    let total =
                        counts.iter().fold(0, |total: usize, &count| total.saturating_add(count));
                    let mut each =
                        (0_i64..).zip(counts).flat_map(|(at, &count)| repeat_n(at, count));
                    let positions =
                        Tensor::generate(self.device(), &[total], |_| each.next().unwrap_or(0))?;
                    Ok(self.index_select(axis, &positions))
                }
                counts => Err(Error::shape(format!(
                    "{} counts do not go with axis {axis} of {:?}",
                    counts.len(),
                    self.shape()
                ))),
            }
        })
    }

    /// For an op that promises new storage, and has found that a view would do.
    pub(super) fn apart_from(self, input: &Tensor) -> Tensor {
        if self.shares_storage(input) { self.copy() } else { self }
    }

    /// A copy that holds the whole tensor `times` over along each axis. Compare `expand`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(2).repeat([1, 2]), Tensor::from([[0, 1, 0, 1]]));
    /// ```
    #[track_caller]
    pub fn repeat(&self, times: impl Integers) -> Tensor {
        run_op("repeat", &[self], || repeat(self, &resolve_lengths(&times.widen_all())?))
    }
}

fn counts_in(times: &Tensor) -> Result<Vec<i64>> {
    super::index::check_shape_is_known()?;
    if times.dtype().is_float() || times.rank() > 1 {
        return Err(Error::dtype("the counts are integers, along one axis"));
    }
    times.download()
}

fn repeat(x: &Tensor, times: &[usize]) -> Result<Tensor> {
    let Some(added) = times.len().checked_sub(x.rank()) else {
        let error = Error::shape(format!(
            "repeat({times:?}) needs a count for each axis of {:?}",
            x.shape()
        ));
        return Err(error.without_op_name());
    };
    // Each axis gets a new one before it, along which the tensor is broadcast.
    let lengths = [&vec![1; added], x.shape()].concat();
    let pairs = || times.iter().zip(&lengths);
    let spaced = x.reshape(Vec::from_iter(pairs().flat_map(|(_, &length)| [1, length])));
    let wide = spaced
        .expand(Vec::from_iter(pairs().flat_map(|(&times, &length)| [times, length])))
        .contiguous();
    let whole = wide.apart_from(x);
    so_far()?;
    Ok(whole.reshape(Vec::from_iter(pairs().map(|(times, length)| times * length))))
}

fn stack(parts: &[&Tensor], axis: i64) -> Result<Tensor> {
    if let Some(other) = parts.iter().find(|part| part.shape() != parts[0].shape()) {
        return Err(Error::shape(format!(
            "shapes {:?} and {:?} differ",
            parts[0].shape(),
            other.shape()
        )));
    }
    let lifted = Vec::from_iter(parts.iter().map(|part| part.unsqueeze(axis)));
    so_far()?;
    cat(lifted.iter().collect(), axis)
}

fn cat(mut parts: Vec<&Tensor>, axis: i64) -> Result<Tensor> {
    let dtype = parts.iter().map(|part| part.dtype()).reduce(DType::promote);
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
            return Err(Error::shape(format!(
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
    let out = Tensor::full_on(first.device(), dtype, &shape, 0.into())?;
    let is_channels_last = parts.iter().all(|part| part.layout.is_like_channels_last());
    place(out, "cat", &parts, places).channels_last_if(is_channels_last)
}

fn pad(x: &Tensor, widths: &[i64], value: Scalar) -> Result<Tensor> {
    let (pairs, odd) = widths.as_chunks();
    if !odd.is_empty() || pairs.len() > x.rank() {
        return Err(Error::shape(format!(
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
        kept = kept.narrow(axis, before.min(0).saturating_neg(), length);
        let (start, end) = (before.max(0), before.max(0).saturating_add(length));
        (inside[axis], shape[axis]) = ((start..end).into(), end.saturating_add(after.max(0)));
    }
    let border = Tensor::full_on(x.device(), x.dtype(), &resolve_lengths(&shape)?, value)?;
    let out = place(border, "pad", &[&kept], vec![inside]);
    out.channels_last_if(x.layout.is_like_channels_last())
}

/// Copies each part to its place in `out`, from where it will get its gradient.
fn place(out: Tensor, op: &'static str, parts: &[&Tensor], places: Vec<Vec<Slice>>) -> Tensor {
    for (part, place) in parts.iter().zip(&places) {
        out.slice(place.clone()).assign(part.detach());
    }
    out.record(op, parts, move |g, input| g.slice(places[input].clone()))
}
