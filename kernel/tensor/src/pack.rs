//! A tensor of tensors. A pack only draws a line between the axes that say which item, and the
//! axes of each item, so it moves no data.

use std::fmt;
use std::ops::Range;

use stridewise_layout::{Slice, unravel};

use crate::{Error, Integers, OrPanic, Result, Tensor};

/// A tensor seen as its rows, columns, blocks or windows. Each item is a view, so writes and
/// gradients reach the tensor. A pack borrows nothing, and may be kept for a later cell.
///
/// ```
/// # use stridewise_tensor::Tensor;
/// let x = Tensor::arange(6).view([2, 3]);
/// let sums: Vec<f64> = x.columns().iter().map(|column| column.sum().item()).collect();
/// assert_eq!(sums, [3.0, 5.0, 7.0]);
/// ```
#[derive(Clone)]
pub struct Pack {
    /// The outer axes, and then the inner.
    tensor: Tensor,
    outer_rank: usize,
}

impl Tensor {
    /// A pack whose items have the last `inner_rank` axes.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::zeros([5, 2, 3]).pack(2).item_shape(), [2, 3]);
    /// ```
    #[track_caller]
    pub fn pack(&self, inner_rank: usize) -> Pack {
        Pack { tensor: self.clone(), outer_rank: self.axes_before(inner_rank, "pack").or_panic() }
    }

    /// The runs along the last axis.
    #[track_caller]
    pub fn rows(&self) -> Pack {
        Pack { tensor: self.clone(), outer_rank: self.axes_before(1, "rows").or_panic() }
    }

    /// The runs along the axis before the last.
    #[track_caller]
    pub fn columns(&self) -> Pack {
        self.axes_before(2, "columns").or_panic();
        self.transpose(-2, -1).rows()
    }

    /// Blocks of `shape`, side by side over the last axes. What fills no whole block is left out.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let blocks = Tensor::arange(16).view([4, 4]).blocks([2, 2]);
    /// assert_eq!(blocks.get([1, 0]), Tensor::from([[8, 9], [12, 13]]));
    /// ```
    #[track_caller]
    pub fn blocks(&self, shape: impl Integers) -> Pack {
        self.unfolded("blocks", &shape.widen_all(), |length| length).or_panic()
    }

    /// A window of `shape` at every place in the last axes where it fits. Neighbours overlap.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::zeros([5, 5]).windows([3, 2]).shape(), [3, 4]);
    /// ```
    #[track_caller]
    pub fn windows(&self, shape: impl Integers) -> Pack {
        self.unfolded("windows", &shape.widen_all(), |_| 1).or_panic()
    }

    fn unfolded(&self, call: &str, shape: &[i64], step: fn(i64) -> i64) -> Result<Pack> {
        let mut tensor = self.clone();
        for (axis, &length) in (self.axes_before(shape.len(), call)?..).zip(shape) {
            let (axis, step) = (axis as i64, step(length));
            // Asked of the original, so that an error shows a shape that the caller knows.
            self.layout
                .unfold(axis, length, step)
                .map_err(|error| error.during(format!("{call}({shape:?})")))?;
            tensor = tensor.unfold(axis, length, step);
        }
        Ok(Pack { tensor, outer_rank: self.rank() })
    }

    fn axes_before(&self, last: usize, call: &str) -> Result<usize> {
        self.rank().checked_sub(last).ok_or_else(|| {
            Error::new(format!(
                "{call} needs a rank of at least {last}, not shape {:?}",
                self.shape()
            ))
        })
    }
}

impl Pack {
    /// How the items are arranged.
    pub fn shape(&self) -> &[usize] {
        &self.tensor.shape()[..self.outer_rank]
    }

    /// The shape of each item.
    pub fn item_shape(&self) -> &[usize] {
        &self.tensor.shape()[self.outer_rank..]
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`, where -1 is the last position of an axis.
    #[track_caller]
    pub fn get(&self, index: impl Integers) -> Tensor {
        let index = index.widen_all();
        if index.len() != self.outer_rank {
            let error =
                Error::new(format!("get({index:?}): the items are arranged as {:?}", self.shape()));
            return Err(error.note("give one position for each of those axes")).or_panic();
        }
        self.tensor.slice(Vec::from_iter(index.into_iter().map(Slice::At)))
    }

    /// Every item, last index fastest.
    pub fn iter(&self) -> PackIter {
        PackIter { pack: self.clone(), positions: 0..self.len() }
    }

    /// The pack turned inside out: rows become columns.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let corners = Tensor::arange(16).view([4, 4]).blocks([2, 2]).evert().get([0, 0]);
    /// assert_eq!(corners, Tensor::from([[0, 2], [8, 10]]));
    /// ```
    #[must_use]
    pub fn evert(&self) -> Pack {
        let order = Vec::from_iter((self.outer_rank..self.tensor.rank()).chain(0..self.outer_rank));
        Pack { tensor: self.tensor.permute(order), outer_rank: self.item_shape().len() }
    }

    /// One tensor with the outer axes first. Reducing its last axes does so for every item at once.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let pooled = Tensor::arange(8).view([2, 4]).blocks([2, 2]).unpack().max_over([2, 3]);
    /// assert_eq!(pooled, Tensor::from([[5, 7]]));
    /// ```
    pub fn unpack(&self) -> Tensor {
        self.tensor.clone()
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "a pack of {:?} items, each of shape {:?}\n{:?}",
            self.shape(),
            self.item_shape(),
            self.tensor
        )
    }
}

/// The items of a [`Pack`]. It too borrows nothing.
#[derive(Clone, Debug)]
pub struct PackIter {
    pack: Pack,
    positions: Range<usize>,
}

impl PackIter {
    fn item(&self, position: usize) -> Tensor {
        self.pack.get(&unravel(position as u64, self.pack.shape())[..])
    }
}

impl Iterator for PackIter {
    type Item = Tensor;

    fn next(&mut self) -> Option<Tensor> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Tensor> {
        self.positions.nth(skipped).map(|position| self.item(position))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl DoubleEndedIterator for PackIter {
    fn next_back(&mut self) -> Option<Tensor> {
        self.positions.next_back().map(|position| self.item(position))
    }
}

impl ExactSizeIterator for PackIter {}

impl IntoIterator for Pack {
    type Item = Tensor;
    type IntoIter = PackIter;

    fn into_iter(self) -> PackIter {
        self.iter()
    }
}

impl IntoIterator for &Pack {
    type Item = Tensor;
    type IntoIter = PackIter;

    fn into_iter(self) -> PackIter {
        self.iter()
    }
}
