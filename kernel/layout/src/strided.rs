//! The one formula behind every view: `offset = start + Σ index[k]·stride[k]`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::digits::extremes;
use crate::model::mode::Leaf;
use crate::per_axis::{copied, per_axis};
use crate::stored::Unchecked;
use crate::{Error, PerAxis, Result, indices};

/// The most axes that a layout may have.
pub const MAX_RANK: usize = 64;

/// A shape, a stride for each axis, and the offset at which index zero starts.
///
/// Strides count elements, and may be zero or negative. Construction proves that every offset is
/// between 0 and 2⁶³, on 32-bit targets too, so later arithmetic needs no checks.
///
/// ```
/// # use stridewise_layout::Strided;
/// let backwards = Strided::new(&[3], &[-1], 2)?;
/// assert_eq!(backwards.offsets().collect::<Vec<_>>(), [2, 1, 0]);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked", into = "Unchecked")]
pub struct Strided {
    pub(crate) shape: PerAxis<usize>,
    pub(crate) strides: PerAxis<i64>,
    pub(crate) start: i64,
}

impl Strided {
    /// Any strided layout that stays clear of negative offsets.
    pub fn new(shape: &[usize], strides: &[i64], start: i64) -> Result<Strided> {
        check_size(shape)?;
        let layout = Strided { shape: copied(shape), strides: copied(strides), start };
        if shape.len() != strides.len() {
            return Err(Error::new(format!("{layout} is no layout"))
                .note("each axis needs one length and one stride"));
        }
        let (lowest, highest) = layout.extremes();
        if start < 0 || (lowest < 0 && !layout.is_empty()) {
            return Err(Error::new(format!("{layout} reaches offset {lowest}"))
                .note("storage begins at offset 0")
                .note(format!("use a start of at least {}", i128::from(start) - lowest)));
        }
        if highest.max(-lowest) >= i128::from(i64::MAX) {
            return Err(Error::new(format!("{layout} reaches past 2⁶³ elements")));
        }
        Ok(layout)
    }

    /// The layout with no gaps in which the last axis is fastest, as in C, NumPy and PyTorch.
    #[inline(always)]
    pub fn row_major(shape: &[usize]) -> Result<Strided> {
        check_size(shape)?;
        let span = |faster: &[usize]| faster.iter().map(|&length| length.max(1) as i64).product();
        let strides = per_axis(shape.len(), |axis| span(&shape[axis + 1..]));
        Ok(Strided { shape: copied(shape), strides, start: 0 })
    }

    /// The layout with no gaps in which the first axis is fastest, as in Fortran and CuTe.
    pub fn column_major(shape: &[usize]) -> Result<Strided> {
        Strided::dense(shape, 0..shape.len())
    }

    /// The layout with no gaps whose axes, from fastest to slowest, are `order`.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// assert_eq!(Strided::dense(&[2, 4, 16], [1, 0, 2])?.strides(), [4, 1, 8]);
    /// assert!(Strided::dense(&[2, 4], [1, 1]).is_err());
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn dense(shape: &[usize], order: impl IntoIterator<Item = usize>) -> Result<Strided> {
        check_size(shape)?;
        let refusal = || {
            Error::new(format!("that is no order for shape {shape:?}"))
                .note("an order names each axis once, from the fastest to the slowest")
        };
        let mut strides = PerAxis::from_elem(0, shape.len());
        let mut stride = 1;
        for axis in order {
            // A stride is 0 until its axis has been named.
            if strides.get(axis) != Some(&0) {
                return Err(refusal());
            }
            strides[axis] = stride;
            stride *= shape[axis].max(1) as i64;
        }
        if strides.contains(&0) {
            return Err(refusal());
        }
        Ok(Strided { shape: copied(shape), strides, start: 0 })
    }

    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// How far one step along each axis moves in storage.
    #[inline]
    pub fn strides(&self) -> &[i64] {
        &self.strides
    }

    /// The offset of the element whose index is all zeros.
    #[inline]
    pub fn start(&self) -> i64 {
        self.start
    }

    /// The number of axes.
    #[inline]
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The number of indices, which a broadcast can make larger than the storage.
    #[inline]
    pub fn count(&self) -> u64 {
        self.shape.iter().map(|&length| length as u64).product()
    }

    /// Whether some axis has length 0.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// Where `index` lives. Panics unless it is within the shape.
    #[track_caller]
    pub fn offset_of(&self, index: &[usize]) -> i64 {
        let within = index.iter().zip(&self.shape).all(|(at, length)| at < length);
        assert!(
            within && index.len() == self.rank(),
            "index {index:?} is outside shape {:?}",
            self.shape
        );
        let steps = index.iter().zip(&self.strides).map(|(&at, stride)| at as i64 * stride);
        self.start + steps.sum::<i64>()
    }

    /// The offset of every element, in index order.
    pub fn offsets(&self) -> impl Iterator<Item = i64> {
        indices(&self.shape).map(|index| self.offset_of(&index))
    }

    /// The least storage that holds every element: the highest offset, plus one.
    pub fn storage_needed(&self) -> u64 {
        if self.is_empty() { 0 } else { self.extremes().1 as u64 + 1 }
    }

    /// Whether counting through the indices walks through storage one slot at a time.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.is_dense(self.moving_axes().rev())
    }

    /// The same, counting with the first index fastest.
    pub fn is_column_major(&self) -> bool {
        self.is_dense(self.moving_axes())
    }

    #[inline]
    fn is_dense(&self, fastest_first: impl Iterator<Item = usize>) -> bool {
        let mut expected = 1;
        for axis in fastest_first {
            if self.strides[axis] != expected {
                return self.is_empty();
            }
            expected *= self.shape[axis] as i64;
        }
        true
    }

    /// The axes longer than 1. No step is ever taken along the others, so their strides are moot.
    #[inline]
    pub fn moving_axes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.rank()).filter(|&axis| self.shape[axis] > 1)
    }

    /// Each axis as a length and a stride, for the general layouts in `model/`.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = Leaf> {
        let axes = self.shape.iter().zip(&self.strides);
        axes.map(|(&length, &stride)| Leaf { length: length as u64, stride })
    }

    fn extremes(&self) -> (i128, i128) {
        extremes(self.leaves(), self.start)
    }
}

#[inline]
pub(crate) fn check_size(shape: &[usize]) -> Result<()> {
    if shape.len() > MAX_RANK {
        return Err(Error::limit(format!("{} axes are past the limit of {MAX_RANK}", shape.len())));
    }
    let times = |count: i64, &length: &usize| count.checked_mul(length.max(1).try_into().ok()?);
    match shape.iter().try_fold(1, times) {
        Some(_) => Ok(()),
        None => Err(Error::limit(format!("shape {shape:?} is past the limit of 2⁶³ elements"))),
    }
}

impl fmt::Display for Strided {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "shape {:?}, strides {:?}, start {}", self.shape, self.strides, self.start)
    }
}
