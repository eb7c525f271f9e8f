//! Comparisons, which give masks, and logic on masks.

use crate::backend::ZipOp;
use crate::{DType, Error, Operand, OrRaise, Result, Tensor, run_op};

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
        self.zip(ZipOp::Equal, other)
    }

    /// Whether each pair of elements differs. NaN differs even from itself.
    #[track_caller]
    pub fn not_equal(&self, other: impl Operand) -> Tensor {
        self.zip(ZipOp::NotEqual, other)
    }

    /// Whether each element is less than its counterpart.
    #[track_caller]
    pub fn less(&self, other: impl Operand) -> Tensor {
        self.zip(ZipOp::Less, other)
    }

    /// Whether each element is at most its counterpart.
    #[track_caller]
    pub fn less_equal(&self, other: impl Operand) -> Tensor {
        self.zip(ZipOp::LessEqual, other)
    }

    /// Whether each element is greater than its counterpart.
    #[track_caller]
    pub fn greater(&self, other: impl Operand) -> Tensor {
        self.mirrored("greater", ZipOp::Less, &other.promote(self))
    }

    /// Whether each element is at least its counterpart.
    #[track_caller]
    pub fn greater_equal(&self, other: impl Operand) -> Tensor {
        self.mirrored("greater_equal", ZipOp::LessEqual, &other.promote(self))
    }

    #[track_caller]
    fn mirrored(&self, name: &'static str, op: ZipOp, other: &Tensor) -> Tensor {
        run_op(name, &[self, other], || {
            stridewise_layout::broadcast_shapes(self.shape(), other.shape())?;
            other.zip(op, self).ordered_like([self, other])
        })
    }

    /// Whether each element is NaN.
    #[track_caller]
    pub fn isnan(&self) -> Tensor {
        self.not_equal(self)
    }

    /// Whether each element is infinite.
    #[track_caller]
    pub fn isinf(&self) -> Tensor {
        self.cast(self.dtype().for_fractions()).abs().equal(f64::INFINITY)
    }

    /// Whether each element is neither infinite nor NaN.
    #[track_caller]
    pub fn isfinite(&self) -> Tensor {
        self.cast(self.dtype().for_fractions()).abs().less(f64::INFINITY)
    }

    /// `&`, `|` or `^` of two masks, which are `Minimum`, `Maximum` and `NotEqual` of their bits.
    #[doc(hidden)]
    #[track_caller]
    pub fn logic(&self, op: ZipOp, other: impl Operand) -> Tensor {
        let other = other.promote(self);
        self.check_mask().and(other.check_mask()).or_raise();
        self.zip(op, other)
    }

    pub(crate) fn check_mask(&self) -> Result<()> {
        if self.dtype() == DType::Bool {
            return Ok(());
        }
        Err(Error::dtype(format!("a mask is bool, not {}", self.dtype()))
            .note("make one with a comparison, or with bool()"))
    }
}
