//! Comparisons, which give masks, and logic on masks.

use crate::backend::ZipOp;
use crate::{DType, Error, Operand, OrPanic, Result, Tensor};

impl Tensor {
    /// Whether each pair of elements is equal. (`==` compares two tensors as wholes.)
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::arange(3);
    /// assert_eq!(x.equal(0) | !x.less(2), Tensor::from([true, false, true]));
    /// ```
    #[track_caller]
    pub fn equal(&self, other: impl Operand) -> Tensor {
        self.try_zip(ZipOp::Equal, other).or_panic()
    }

    /// Whether each pair of elements differs. NaN differs even from itself.
    #[track_caller]
    pub fn not_equal(&self, other: impl Operand) -> Tensor {
        self.try_zip(ZipOp::NotEqual, other).or_panic()
    }

    /// Whether each element is less than its counterpart.
    #[track_caller]
    pub fn less(&self, other: impl Operand) -> Tensor {
        self.try_zip(ZipOp::Less, other).or_panic()
    }

    /// Whether each element is at most its counterpart.
    #[track_caller]
    pub fn less_equal(&self, other: impl Operand) -> Tensor {
        self.try_zip(ZipOp::LessEqual, other).or_panic()
    }

    /// Whether each element is greater than its counterpart.
    #[track_caller]
    pub fn greater(&self, other: impl Operand) -> Tensor {
        self.try_greater(other).or_panic()
    }

    /// Like [`Tensor::greater`], but returns the error.
    pub fn try_greater(&self, other: impl Operand) -> Result<Tensor> {
        self.mirrored(ZipOp::Less, &other.beside(self)?)
    }

    /// Whether each element is at least its counterpart.
    #[track_caller]
    pub fn greater_equal(&self, other: impl Operand) -> Tensor {
        self.try_greater_equal(other).or_panic()
    }

    /// Like [`Tensor::greater_equal`], but returns the error.
    pub fn try_greater_equal(&self, other: impl Operand) -> Result<Tensor> {
        self.mirrored(ZipOp::LessEqual, &other.beside(self)?)
    }

    fn mirrored(&self, op: ZipOp, other: &Tensor) -> Result<Tensor> {
        stridewise_layout::broadcast_shapes(self.shape(), other.shape())?;
        other.try_zip(op, self)?.ordered_like([self, other])
    }

    /// Whether each element is NaN.
    #[track_caller]
    pub fn isnan(&self) -> Tensor {
        self.not_equal(self)
    }

    /// `&`, `|` or `^` of two masks, which are `Minimum`, `Maximum` and `NotEqual` of their bits.
    /// Returns the error.
    #[doc(hidden)]
    pub fn try_logic(&self, op: ZipOp, other: impl Operand) -> Result<Tensor> {
        let other = other.beside(self)?;
        self.check_mask().and(other.check_mask())?;
        self.try_zip(op, other)
    }

    pub(crate) fn check_mask(&self) -> Result<()> {
        if self.dtype() == DType::Bool {
            return Ok(());
        }
        Err(Error::new(format!("a mask is bool, not {}", self.dtype()))
            .note("make one with a comparison, or with bool()"))
    }
}
