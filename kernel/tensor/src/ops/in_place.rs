//! Writing into a tensor that exists already. Every view of its storage sees the change.

use super::zip::promote;
use crate::backend::ZipOp;
use crate::state::is_recording;
use crate::storage::launch;
use crate::{DType, Error, Operand, OrPanic, Result, Tensor};

impl Tensor {
    /// Overwrites the elements with `source`, broadcast and converted to fit.
    /// Python's `x[0] = 9` is `x.slice(0).assign(9)`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::zeros([2, 2]);
    /// x.t().slice(0).assign(9);
    /// assert_eq!(x, Tensor::from([[9, 0], [9, 0]]));
    /// ```
    #[track_caller]
    pub fn assign(&self, source: impl Operand) {
        self.try_assign(source).or_panic()
    }

    /// Like [`Tensor::assign`], but returns the error.
    pub fn try_assign(&self, source: impl Operand) -> Result<()> {
        let source =
            self.prepare_write(&source.beside(self)?).map_err(|error| error.during("assign"))?;
        launch([self], [&source], |[out], [source]| self.device().copy(out, source))
    }

    /// What `+=` and its siblings do, with the op given as data. Returns the error.
    pub fn try_zip_assign(&self, op: ZipOp, other: impl Operand) -> Result<()> {
        let other = other.beside(self)?;
        self.zip_assign(op, &other).map_err(|error| error.during(format!("{} in place", op.name())))
    }

    fn zip_assign(&self, op: ZipOp, other: &Tensor) -> Result<()> {
        let (own, promoted) = (self.dtype(), promote(op, self, other));
        if promoted > own && !own.is_float() {
            return Err(Error::new(format!(
                "the result is {promoted}, but the destination is {own}"
            ))
            .note("make a new tensor instead: write x = &x / 2 for x /= 2"));
        }
        let other = self.prepare_write(&other.try_cast(promoted)?)?;
        if promoted != own || own == DType::Bool {
            return self.try_assign(self.try_zip(op, other)?);
        }
        launch([self], [&other], |[out], [other]| self.device().zip_assign(op, out, other))
    }

    /// Checks that `source` may be written here, and returns it as the kernel should read it.
    fn prepare_write(&self, source: &Tensor) -> Result<Tensor> {
        if is_recording() && (self.is_tracked() || source.is_tracked()) {
            return Err(Error::new(
                "backward cannot follow a write that involves a tracked tensor",
            )
            .note("to update a parameter, write it inside no_grad(|| ...)")
            .note("otherwise make a new tensor: write y = &y + &b for y += &b"));
        }
        if let Some([first, second]) = self.layout.overlap()? {
            return Err(Error::new(format!(
                "elements of the destination share memory: {}",
                self.layout
            ))
            .note(format!(
                "{first:?} and {second:?} are both at offset {}",
                self.layout.offset_of(&first)
            ))
            .note("write to a copy() instead"));
        }
        // Reading a storage while writing it would make the result depend on the order of the loop.
        let snapshot = source.shares_storage(self).then(|| source.row_major_copy(source.dtype()));
        snapshot.transpose()?.as_ref().unwrap_or(source).stretched(self.shape())
    }
}
