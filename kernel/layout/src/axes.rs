//! Naming axes, and the views that reorder, add or remove them. Each changes only the lengths, the
//! strides and the start.

use crate::per_axis::per_axis;
use crate::{Error, PerAxis, Result, Strided};

/// The axis that `axis` names, where -1 is the last.
///
/// ```
/// assert_eq!(stridewise_layout::resolve_axis(-1, &[2, 3, 4]), Ok(2));
/// ```
#[doc(hidden)]
pub fn resolve_axis(axis: i64, shape: &[usize]) -> Result<usize> {
    let rank = shape.len() as i64;
    if (-rank..rank).contains(&axis) {
        return Ok(axis.rem_euclid(rank) as usize);
    }
    Err(Error::index(format!("shape {shape:?} has no axis {axis}")).note(match rank {
        0 => "a scalar has no axes".to_owned(),
        1 => "its only axis is 0, or -1 counting from the end".to_owned(),
        _ => format!("its axes are 0 to {}, or -{rank} to -1 counting from the end", rank - 1),
    }))
}

/// Like [`resolve_axis`] for several axes, which must all differ.
#[doc(hidden)]
pub fn resolve_axes(axes: &[i64], shape: &[usize]) -> Result<PerAxis<usize>> {
    let mut resolved = PerAxis::new();
    for &axis in axes {
        let axis = resolve_axis(axis, shape)?;
        if resolved.contains(&axis) {
            return Err(Error::index(format!("axis {axis} is named twice")));
        }
        resolved.push(axis);
    }
    Ok(resolved)
}

impl Strided {
    /// The layout whose axis `k` is this layout's axis `order[k]`.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// assert_eq!(Strided::row_major(&[2, 3, 4])?.permute(&[2, 0, 1])?.strides(), [1, 12, 4]);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn permute(&self, order: &[i64]) -> Result<Strided> {
        if order.len() != self.rank() {
            return Err(Error::shape(format!("shape {:?} has rank {}", self.shape, self.rank()))
                .note("a permutation names every axis exactly once")
                .note("to swap two axes and leave the rest, use transpose"));
        }
        let order = resolve_axes(order, &self.shape)?;
        Ok(self.reordered(|axis| order[axis]))
    }

    /// The layout with two axes swapped.
    pub fn transpose(&self, first: i64, second: i64) -> Result<Strided> {
        let first = resolve_axis(first, &self.shape)?;
        let second = resolve_axis(second, &self.shape)?;
        let swapped = |axis| {
            if axis == first {
                second
            } else if axis == second {
                first
            } else {
                axis
            }
        };
        Ok(self.reordered(swapped))
    }

    /// The layout whose axis `k` is this one's axis `source(k)`.
    #[inline(always)]
    fn reordered(&self, source: impl Fn(usize) -> usize) -> Strided {
        Strided {
            shape: per_axis(self.rank(), |axis| self.shape[source(axis)]),
            strides: per_axis(self.rank(), |axis| self.strides[source(axis)]),
            start: self.start,
        }
    }

    /// The layout with axis `from` moved to place `to`, and the others in the order that they had.
    pub fn movedim(&self, from: i64, to: i64) -> Result<Strided> {
        let (from, to) = (resolve_axis(from, &self.shape)?, resolve_axis(to, &self.shape)?);
        let mut order: PerAxis<i64> = (0..self.rank() as i64).collect();
        order.remove(from);
        order.insert(to, from as i64);
        self.permute(&order)
    }

    /// The layout in which one last axis replaces two, by stepping along both at once. It begins
    /// `offset` positions along the second, or if that is negative, along the first.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// assert_eq!(Strided::row_major(&[3, 4])?.diagonal(2, 0, 1)?, Strided::new(&[2], &[5], 2)?);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn diagonal(&self, offset: i64, first: i64, second: i64) -> Result<Strided> {
        let axes = resolve_axes(&[first, second], &self.shape)?;
        let others = (0..self.rank()).filter(|axis| !axes.contains(axis));
        let (mut shape, mut strides): (PerAxis<_>, PerAxis<_>) =
            others.map(|axis| (self.shape[axis], self.strides[axis])).unzip();
        let (shifted, fixed) = if offset < 0 { (axes[0], axes[1]) } else { (axes[1], axes[0]) };
        let room = (self.shape[shifted] as u64).saturating_sub(offset.unsigned_abs()) as usize;
        let length = room.min(self.shape[fixed]);
        shape.push(length);
        strides.push(self.strides[shifted].saturating_add(self.strides[fixed]));
        let skipped = if length == 0 { 0 } else { offset.abs() * self.strides[shifted] };
        Strided::new(&shape, &strides, (self.start + skipped).max(0))
    }

    /// The layout with a new axis of length 1, which will be axis number `axis`.
    pub fn unsqueeze(&self, axis: i64) -> Result<Strided> {
        let places = self.rank() as i64 + 1;
        if !(-places..places).contains(&axis) {
            return Err(Error::index(format!("shape {:?} has no such place", self.shape))
                .note(format!("the new axis can be -{places} to {}", places - 1)));
        }
        let mut shape = self.shape.clone();
        let mut strides = self.strides.clone();
        let axis = axis.rem_euclid(places) as usize;
        let span = shape.get(axis).map(|&length| strides[axis].saturating_mul(length as i64));
        shape.insert(axis, 1);
        strides.insert(axis, span.unwrap_or(1));
        Strided::new(&shape, &strides, self.start)
    }

    /// The layout without `axis` if its length is 1, and otherwise the same layout.
    pub fn squeeze(&self, axis: i64) -> Result<Strided> {
        let axis = resolve_axis(axis, &self.shape)?;
        let mut squeezed = self.clone();
        if self.shape[axis] == 1 {
            squeezed.shape.remove(axis);
            squeezed.strides.remove(axis);
        }
        Ok(squeezed)
    }

    /// Windows of `length` along `axis`, `step` apart. That axis then counts the windows, and a new
    /// last one runs through each. Positions after the last whole window are left out.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// assert_eq!(Strided::row_major(&[7])?.unfold(0, 3, 2)?, Strided::new(&[3, 3], &[2, 1], 0)?);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn unfold(&self, axis: i64, length: i64, step: i64) -> Result<Strided> {
        let axis = resolve_axis(axis, &self.shape)?;
        let room = self.shape[axis] as i64;
        if !(0..=room).contains(&length) {
            return Err(Error::shape(format!(
                "a window of length {length} does not fit axis {axis}"
            ))
            .note(format!("in shape {:?}, that axis has length {room}", self.shape)));
        }
        if step < 1 {
            return Err(Error::new(format!("windows are at least 1 apart, not {step}")));
        }
        let (mut shape, mut strides) = (self.shape.clone(), self.strides.clone());
        shape[axis] = ((room - length) / step) as usize + 1;
        shape.push(length as usize);
        strides.push(strides[axis]);
        strides[axis] = strides[axis].saturating_mul(step);
        Strided::new(&shape, &strides, self.start)
    }
}
