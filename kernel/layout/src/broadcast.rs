//! Broadcasting repeats an element without storing it again: its axis gets stride 0.

use crate::per_axis::{copied, per_axis};
use crate::strided::check_size;
use crate::{Error, PerAxis, Result, Strided, resolve_lengths};

const RULE: &str = "shapes line up from the right";

/// The shape to which both `left` and `right` can be stretched.
///
/// ```
/// assert_eq!(stridewise_layout::broadcast_shapes(&[4, 1], &[3]).unwrap()[..], [4, 3]);
/// ```
pub fn broadcast_shapes(left: &[usize], right: &[usize]) -> Result<PerAxis<usize>> {
    if left.iter().eq(right) {
        return Ok(copied(left));
    }
    let length_at = |shape: &[usize], from_end: usize| {
        shape.len().checked_sub(from_end).map_or(1, |axis| shape[axis])
    };
    (1..=left.len().max(right.len()))
        .rev()
        .map(|from_end| match (length_at(left, from_end), length_at(right, from_end)) {
            (1, length) | (length, 1) => Ok(length),
            (a, b) if a == b => Ok(a),
            (a, b) => Err(mismatch(left, right, format!("axis -{from_end} has {a} and {b}"))),
        })
        .collect()
}

fn mismatch(left: &[usize], right: &[usize], clash: String) -> Error {
    let error = Error::shape(format!("shapes {left:?} and {right:?} do not broadcast"))
        .note(format!("{RULE}, and each pair must be equal or include a 1, but {clash}"));
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    if long.len() == short.len() + 1 && long.starts_with(short) {
        error.note(format!("to line {short:?} up from the left, use unsqueeze(-1) on it"))
    } else {
        error
    }
}

impl Strided {
    /// The layout stretched to `shape`: new leading axes and axes of length 1 get stride 0.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// assert_eq!(Strided::row_major(&[3])?.broadcast_to(&[2, 3])?.strides(), [0, 1]);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Strided> {
        check_size(shape)?;
        let refusal =
            || Error::shape(format!("shape {:?} cannot stretch to {shape:?}", self.shape));
        let Some(added) = shape.len().checked_sub(self.rank()) else {
            return Err(refusal().note("broadcasting adds axes and never removes one"));
        };
        let is_kept = |axis: usize| self.shape[axis] == shape[added + axis];
        if let Some(axis) = (0..self.rank()).find(|&axis| !is_kept(axis) && self.shape[axis] != 1) {
            let length = self.shape[axis];
            return Err(refusal().note(format!(
                "{RULE}, and only length 1 can stretch, but axis {axis} has length {length}"
            )));
        }
        let strides = per_axis(shape.len(), |axis| match axis.checked_sub(added) {
            Some(own) if is_kept(own) => self.strides[own],
            _ => 0,
        });
        Ok(Strided { shape: copied(shape), strides, start: self.start })
    }

    /// Like [`Strided::broadcast_to`], where -1 keeps an axis's length.
    pub fn expand(&self, lengths: &[i64]) -> Result<Strided> {
        let mut lengths = PerAxis::from_slice(lengths);
        for (wanted, &present) in lengths.iter_mut().rev().zip(self.shape.iter().rev()) {
            if *wanted == -1 {
                *wanted = present as i64;
            }
        }
        self.broadcast_to(&resolve_lengths(&lengths)?)
    }
}
