//! The rules for writing into a tensor that exists already.
//!
//! A kernel may visit its indices in any order, on many threads. So a write is refused if it would
//! change an element that is still to be read, or that is also written from another index. Every
//! check comes before the first element is written.

use std::borrow::Cow;

use stridewise_layout::{PerAxis, attempt, deferring};

use crate::backend::Kernel;
use crate::{Collision, DType, Error, Reads, Result, Tensor};

impl Tensor {
    /// Writes what `op` computes from `inputs` into this tensor. It gives any op an in-place form,
    /// and one with an output, at the cost of a temporary.
    ///
    /// ```
    /// # use stridewise_tensor::{Reads, Tensor};
    /// let x = Tensor::arange(4);
    /// x.try_compute(Reads::SameIndex, &[&x], |x| Ok(x[0].clamp(1, 2)))?;
    /// assert_eq!(x, Tensor::from([1, 1, 2, 2]));
    /// # Ok::<(), stridewise_tensor::Error>(())
    /// ```
    pub fn try_compute(
        &self,
        reads: Reads,
        inputs: &[&Tensor],
        op: impl FnOnce(&[Tensor]) -> Result<Tensor>,
    ) -> Result<()> {
        deferring(|| {
            let is_followed = self.must_follow_write(inputs)?;
            // The gradient may need the values that are about to be overwritten.
            let keep = |input: &&Tensor| match is_followed && input.shares_storage(self) {
                true => input.copy(),
                false => Tensor::clone(input),
            };
            let kept = Vec::from_iter(inputs.iter().map(keep));
            let result = attempt(|| op(&kept))??;
            self.check_fits(result.shape(), result.dtype())?;
            self.check_races(reads, inputs)?;
            self.store(
                &result,
                inputs.iter().any(|input| input.is_same_view(self) && input.is_tracked()),
            )
        })
    }

    pub(super) fn check_fits(&self, shape: &[usize], dtype: DType) -> Result<()> {
        if shape != self.shape() {
            return Err(Error::shape(format!(
                "the result has shape {shape:?}, but the destination has {:?}",
                self.shape()
            ))
            .note("a destination never broadcasts or grows"));
        }
        if !self.dtype().can_hold(dtype) {
            return Err(Error::dtype(format!(
                "the result is {dtype}, but the destination is {}",
                self.dtype()
            ))
            .advice(
                "make a new tensor instead: write x = &x / 2 for x /= 2",
                "make a new tensor instead: write x = x / 2 for x /= 2",
            ));
        }
        Ok(())
    }

    pub(super) fn check_races(&self, reads: Reads, inputs: &[&Tensor]) -> Result<()> {
        match self.collision(reads, inputs)? {
            None => Ok(()),
            Some(collision) if collision.input.is_some() => {
                Err(Error::race("the write would race with a read")
                    .colliding(collision)
                    .note("copy the input first, or make a new tensor"))
            }
            Some(collision) => Err(Error::overlap(format!(
                "elements of the destination share memory: {}",
                self.layout
            ))
            .colliding(collision)
            .note("write to a copy of it instead")),
        }
    }

    /// Where writing to this tensor, from `inputs`, would collide.
    ///
    /// ```
    /// # use stridewise_tensor::{Reads, Tensor};
    /// let x = Tensor::zeros([2, 2]);
    /// assert_eq!(x.collision(Reads::SameIndex, &[&x.t()])?.unwrap().offset, 1);
    /// # Ok::<(), stridewise_tensor::Error>(())
    /// ```
    pub fn collision(&self, reads: Reads, inputs: &[&Tensor]) -> Result<Option<Collision>> {
        let found = |[written, other]: [PerAxis<usize>; 2], input| {
            let offset = self.layout.offset_of(&written);
            Ok(Some(Collision { offset, written, other, input, reads }))
        };
        if let Some(pair) = self.layout.overlap()? {
            return found(pair, None);
        }
        // A view of another width counts its offsets otherwise. It is read from a snapshot.
        let is_comparable = |input: &Tensor| {
            input.shares_storage(self) && input.dtype.bytes() == self.dtype.bytes()
        };
        for input in inputs.iter().filter(|input| is_comparable(input)) {
            let read = match reads {
                Reads::SameIndex if input.is_same_view(self) => continue,
                Reads::SameIndex => input.layout.broadcast_to(self.shape())?,
                Reads::Anywhere => input.layout.clone(),
            };
            // If the search gives up, the write is sound all the same: it reads from a snapshot.
            if let Ok(Some(pair)) =
                self.layout.meeting(&read, |i, j| reads == Reads::Anywhere || i != j)
            {
                return found(pair, Some(read));
            }
        }
        Ok(None)
    }

    pub(crate) fn is_same_view(&self, other: &Tensor) -> bool {
        self.shares_storage(other) && self.layout == other.layout && self.dtype == other.dtype
    }

    /// Whether a kernel can write a result of `dtype` straight to here.
    pub(super) fn takes_directly(&self, dtype: DType, inputs: &[&Tensor]) -> Result<bool> {
        Ok(!self.must_follow_write(inputs)? && dtype == self.dtype() && dtype.has_arithmetic())
    }

    /// Rust lends no storage for writing and reading at once, so a shared one is read from a copy.
    pub(super) fn apart<'a>(&self, input: &'a Tensor) -> Result<Cow<'a, Tensor>> {
        Ok(match input.shares_storage(self) {
            true => Cow::Owned(input.row_major_copy(input.dtype())?),
            false => Cow::Borrowed(input),
        })
    }

    /// Copies `value` in, once the races are ruled out. It may have been computed from this tensor.
    pub(super) fn store(&self, value: &Tensor, has_read_self: bool) -> Result<()> {
        let is_followed = self.must_follow_write(&[value])?;
        let (node, source) = (value.node(), self.apart(value)?.broadcast_view(self.shape())?);
        Kernel::Copy.write(self.into(), &[(&source).into()])?;
        if is_followed { self.follow_write(node, has_read_self) } else { Ok(()) }
    }
}
