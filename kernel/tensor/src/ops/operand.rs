//! Plain numbers beside tensors, as in `&x * 2.0`, and the dtype in which two operands meet.

use crate::{DType, OrRaise, Scalar, Tensor};

/// What can stand beside a tensor in an op: another tensor, or a plain number.
#[diagnostic::on_unimplemented(message = "expected a tensor or a number, not `{Self}`")]
pub trait Operand {
    /// The operand as a tensor. A number takes the device of `other`, and its dtype if that is
    /// wide enough, so `x * 2.0` leaves `f32` as `f32`.
    #[track_caller]
    fn promote(&self, other: &Tensor) -> Tensor;

    /// The operand itself, if it is a tensor. That saves a `clone`.
    #[doc(hidden)]
    fn as_tensor(&self) -> Option<&Tensor> {
        None
    }

    /// The operand itself, if it is a plain number.
    #[doc(hidden)]
    fn as_number(&self) -> Option<Scalar> {
        None
    }
}

impl Operand for Tensor {
    fn promote(&self, _: &Tensor) -> Tensor {
        self.clone()
    }

    fn as_tensor(&self) -> Option<&Tensor> {
        Some(self)
    }
}

impl Operand for &Tensor {
    fn promote(&self, _: &Tensor) -> Tensor {
        Tensor::clone(self)
    }

    fn as_tensor(&self) -> Option<&Tensor> {
        Some(self)
    }
}

impl<Number: Into<Scalar> + Copy> Operand for Number {
    fn promote(&self, other: &Tensor) -> Tensor {
        constant_for((*self).into(), other)
    }

    fn as_number(&self) -> Option<Scalar> {
        Some((*self).into())
    }
}

#[track_caller]
fn constant_for(value: Scalar, other: &Tensor) -> Tensor {
    let dtype = match other.dtype() {
        // Each op decides for itself whether to round it.
        dtype if dtype.is_half() && other.rank() > 0 => DType::F32,
        dtype if dtype.can_hold(value.dtype()) => dtype,
        dtype => dtype.promote(value.dtype()),
    };
    Tensor::constant(other.device(), dtype, value).or_raise()
}

/// A tensor of rank 0 counts as a plain number: it can turn integers into floats, but does not
/// widen `f32`.
pub(super) fn common_dtype(a: &Tensor, b: &Tensor) -> DType {
    match (a.rank(), b.rank()) {
        (1.., 0) if a.dtype().can_hold(b.dtype()) => a.dtype(),
        (0, 1..) if b.dtype().can_hold(a.dtype()) => b.dtype(),
        _ => a.dtype().promote(b.dtype()),
    }
}
