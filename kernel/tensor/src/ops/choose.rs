//! Choosing each element from one of two tensors, and the ops that come down to that.

use stridewise_layout::broadcast_shapes;

use super::operand::common_dtype;
use crate::backend::ZipOp;
use crate::{Error, Integer, Operand, Result, Tensor, run_op};

impl Tensor {
    /// `yes` where this mask is true, and `no` elsewhere: PyTorch's `where`. Unlike multiplying by
    /// the mask, it lets no NaN through from the side that was not chosen.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::from([-1.0, 4.0]);
    /// assert_eq!(x.less(0).if_else(0, x.sqrt()), Tensor::from([0.0, 2.0]));
    /// ```
    #[track_caller]
    pub fn if_else(&self, yes: impl Operand, no: impl Operand) -> Tensor {
        let yes = yes.promote(&no.promote(self));
        if_else(self, &yes, &no.promote(&yes))
    }

    /// A row-major copy with `value` wherever `mask` is true.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(2).masked_fill(&Tensor::from([true, false]), 7), Tensor::from([7, 1]));
    /// ```
    #[track_caller]
    pub fn masked_fill(&self, mask: &Tensor, value: impl Operand) -> Tensor {
        let value = value.promote(self);
        run_op("masked_fill", &[self, mask], || {
            Ok(mask.if_else(value.cast(self.dtype()), self).contiguous())
        })
    }

    /// Each element pulled in to between `lowest` and `highest`. At a bound, its gradient is 0.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(4).clamp(1, 2), Tensor::from([1, 1, 2, 2]));
    /// ```
    #[track_caller]
    pub fn clamp(&self, lowest: impl Operand, highest: impl Operand) -> Tensor {
        let (lowest, highest) = (lowest.promote(self), highest.promote(self));
        run_op("clamp", &[self], || Ok(self.clamp_min(lowest).clamp_max(highest)))
    }

    /// Like [`Tensor::clamp`], with no upper bound.
    #[track_caller]
    pub fn clamp_min(&self, lowest: impl Operand) -> Tensor {
        let lowest = &lowest.promote(self);
        run_op("clamp_min", &[self], || Ok(self.less_equal(lowest).if_else(lowest, self)))
    }

    /// Like [`Tensor::clamp`], with no lower bound.
    #[track_caller]
    pub fn clamp_max(&self, highest: impl Operand) -> Tensor {
        let highest = &highest.promote(self);
        run_op("clamp_max", &[self], || Ok(self.greater_equal(highest).if_else(highest, self)))
    }

    /// Each matrix with zeros above one diagonal. The main one is 0, and those above it count up.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::ones([2, 3]).tril(0), Tensor::from([[1, 0, 0], [1, 1, 0]]));
    /// ```
    #[track_caller]
    pub fn tril(&self, diagonal: impl Integer) -> Tensor {
        run_op("tril", &[self], || {
            Ok(self.masked_fill(&self.diagonal_numbers()?.greater(diagonal.widen()), false))
        })
    }

    /// Each matrix with zeros below one diagonal.
    #[track_caller]
    pub fn triu(&self, diagonal: impl Integer) -> Tensor {
        run_op("triu", &[self], || {
            Ok(self.masked_fill(&self.diagonal_numbers()?.less(diagonal.widen()), false))
        })
    }

    fn diagonal_numbers(&self) -> Result<Tensor> {
        let Some(sides @ &[_, columns]) = self.shape().last_chunk() else {
            return Err(Error::shape(format!(
                "a triangle is part of a matrix, not of shape {:?}",
                self.shape()
            )));
        };
        Tensor::generate(self.device(), sides, |at| (at % columns) as i64 - (at / columns) as i64)
    }

    /// -1, 0 or 1, as each element is negative, zero or positive.
    #[track_caller]
    pub fn sign(&self) -> Tensor {
        run_op("sign", &[self], || {
            let y = (self.greater(0).long() - self.less(0).long()).cast(self.dtype());
            Ok(y.record("sign", [self], |g, _| g.zeros_like()))
        })
    }
}

#[track_caller]
fn if_else(mask: &Tensor, yes: &Tensor, no: &Tensor) -> Tensor {
    run_op("if_else", &[mask, yes, no], || {
        mask.check_mask()?;
        broadcast_shapes(yes.shape(), no.shape())?;
        let dtype = common_dtype(yes, no);
        let only_where = |values: &Tensor, mask: &Tensor| values.cast(dtype).zip(ZipOp::Keep, mask);
        (only_where(yes, mask) + only_where(no, &!mask)).ordered_like([mask, yes, no])
    })
}
