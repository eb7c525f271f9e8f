//! The rules for writing into a tensor that exists already.
//!
//! A kernel may visit its indices in any order, on many threads. So a write is refused if it would
//! change an element that is still to be read, or that is also written from another index. Every
//! check comes before the first element is written.

use std::borrow::Cow;

use crate::storage::launch;
use crate::{DType, Error, Result, Tensor};

/// Which elements of its inputs an op reads to make one element of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// Only those at the same index. The result may overwrite an input that has the same layout.
    SameIndex,
    /// Many, as in matmul, convolution or a sum. The result may overwrite no element of an input.
    Anywhere,
}

impl Tensor {
    /// Writes what `op` computes from `inputs` into this tensor. It gives any op an in-place form,
    /// and one with an output, at the cost of a temporary.
    ///
    /// ```
    /// # use stridewise_tensor::{Reads, Tensor};
    /// let x = Tensor::arange(4);
    /// x.try_compute(Reads::SameIndex, &[&x], |x| x[0].try_clamp(Some(1), Some(2)))?;
    /// assert_eq!(x, Tensor::from([1, 1, 2, 2]));
    /// # Ok::<(), stridewise_tensor::Error>(())
    /// ```
    pub fn try_compute(
        &self,
        reads: Reads,
        inputs: &[&Tensor],
        op: impl FnOnce(&[Tensor]) -> Result<Tensor>,
    ) -> Result<()> {
        let is_followed = self.must_follow_write(inputs)?;
        // The gradient may need the values that are about to be overwritten.
        let keep = |input: &&Tensor| match is_followed && input.shares_storage(self) {
            true => input.try_copy(),
            false => Ok(Tensor::clone(input)),
        };
        let result = op(&inputs.iter().map(keep).collect::<Result<Vec<_>>>()?)?;
        self.check_fits(result.shape(), result.dtype())?;
        self.check_races(reads, inputs)?;
        self.store(
            &result,
            inputs.iter().any(|input| input.is_same_view(self) && input.is_tracked()),
        )
    }

    pub(super) fn check_fits(&self, shape: &[usize], dtype: DType) -> Result<()> {
        if shape != self.shape() {
            return Err(Error::new(format!(
                "the result has shape {shape:?}, but the destination has {:?}",
                self.shape()
            ))
            .note("a destination never broadcasts or grows"));
        }
        if dtype > self.dtype() && !self.dtype().is_float() {
            return Err(Error::new(format!(
                "the result is {dtype}, but the destination is {}",
                self.dtype()
            ))
            .note("make a new tensor instead: write x = &x / 2 for x /= 2"));
        }
        Ok(())
    }

    pub(super) fn check_races(&self, reads: Reads, inputs: &[&Tensor]) -> Result<()> {
        if let Some([first, second]) = self.layout.overlap()? {
            let offset = self.layout.offset_of(&first);
            return Err(Error::new(format!(
                "elements of the destination share memory: {}",
                self.layout
            ))
            .note(format!("{first:?} and {second:?} are both at offset {offset}"))
            .note("write to a copy of it instead"));
        }
        for input in inputs.iter().filter(|input| input.shares_storage(self)) {
            let meeting = match reads {
                Reads::SameIndex if input.is_same_view(self) => continue,
                Reads::SameIndex => {
                    self.layout.meeting(&input.layout.broadcast_to(self.shape())?, |i, j| i != j)
                }
                Reads::Anywhere => self.layout.meeting(&input.layout, |_, _| true),
            };
            // If the search gives up, the write is sound all the same: it reads from a snapshot.
            if let Ok(Some([written, read])) = meeting {
                let offset = self.layout.offset_of(&written);
                let read = match reads {
                    Reads::SameIndex => format!("must also be read, for {read:?}"),
                    Reads::Anywhere => format!("must also be read, as {read:?} of an input"),
                };
                return Err(Error::new("the write would race with a read")
                    .note(format!("offset {offset} is written as {written:?}, but {read}"))
                    .note("copy the input first, or make a new tensor"));
            }
        }
        Ok(())
    }

    pub(super) fn is_same_view(&self, other: &Tensor) -> bool {
        self.shares_storage(other) && self.layout == other.layout
    }

    /// Whether a kernel can write a result of `dtype` straight to here.
    pub(super) fn takes_directly(&self, dtype: DType, inputs: &[&Tensor]) -> Result<bool> {
        Ok(!self.must_follow_write(inputs)? && dtype == self.dtype())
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
        let (node, source) = (value.node(), self.apart(value)?.stretched(self.shape())?);
        launch([self], [&source], |[out], [source]| self.device().copy(out, source))?;
        if is_followed { self.follow_write(node, has_read_self) } else { Ok(()) }
    }
}
