//! Functions of two tensors, element by element, with broadcasting.

use std::borrow::Cow;

use stridewise_layout::broadcast_shapes;

use super::operand::common_dtype;
use crate::backend::{Kernel, StorageView, ZipOp};
use crate::{DType, Error, Operand, Result, Scalar, Strided, Tensor, run_op};

impl Tensor {
    /// The larger of each pair of elements.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3).maximum(1), Tensor::from([1, 1, 2]));
    /// ```
    #[track_caller]
    pub fn maximum(&self, other: impl Operand) -> Tensor {
        self.zip(ZipOp::Maximum, other)
    }

    /// The smaller of each pair of elements.
    #[track_caller]
    pub fn minimum(&self, other: impl Operand) -> Tensor {
        self.zip(ZipOp::Minimum, other)
    }

    /// Each element to the power of its counterpart: Python's `**`.
    #[track_caller]
    pub fn pow(&self, other: impl Operand) -> Tensor {
        self.zip(ZipOp::Pow, other)
    }

    /// Each quotient, rounded down: Python's `//`.
    #[track_caller]
    pub fn floor_divide(&self, other: impl Operand) -> Tensor {
        self.zip(ZipOp::FloorDivide, other)
    }

    /// A number on the left of an operator.
    #[doc(hidden)]
    #[track_caller]
    pub fn number_first(number: Scalar, op: ZipOp, x: &Tensor) -> Tensor {
        match op {
            ZipOp::Mul if x.dtype().is_half() => x.zip(op, number),
            ZipOp::Div if x.dtype().is_half() => x.reciprocal() * number,
            _ => number.promote(x).zip(op, x),
        }
    }

    /// Any of the ops above, or an arithmetic operator, given as data.
    #[track_caller]
    pub fn zip(&self, op: ZipOp, other: impl Operand) -> Tensor {
        match other.as_tensor() {
            Some(other) => zip(op, self, other),
            // With no axes to outrank the number, this would round it to 16 bits first.
            None if self.dtype().is_half() && self.rank() == 0 && keeps_numbers_whole(op) => {
                self.float().zip(op, other).cast(self.dtype())
            }
            None => zip(op, self, &other.promote(self)),
        }
    }
}

/// Whether a number beside 16-bit floats is used as it is, and not rounded to 16 bits first.
fn keeps_numbers_whole(op: ZipOp) -> bool {
    matches!(op, ZipOp::Mul | ZipOp::Div | ZipOp::FloorDivide)
}

/// The dtype that the kernel works in, and the dtype of the result.
pub(super) fn dtypes_of(op: ZipOp, a: &Tensor, b: &Tensor) -> Result<[DType; 2]> {
    let common = common_dtype(a, b);
    match op {
        ZipOp::Sub if [a.dtype(), b.dtype()].contains(&DType::Bool) => {
            Err(Error::dtype("subtraction is not defined for bool")
                .advice(
                    "to invert a mask, write !mask, which is Python's ~mask",
                    "to invert a mask, write ~mask",
                )
                .note("to count true as 1, convert it first, with float() or long()"))
        }
        ZipOp::FloorDivide | ZipOp::Remainder if !common.is_float() => {
            b.check_values(|divisors| match divisors.download::<bool>()?.contains(&false) {
                true => Err(Error::new("an integer cannot be divided by 0")),
                false => Ok(()),
            });
            Ok([common.for_arithmetic(), common])
        }
        ZipOp::Div => Ok([common.for_fractions().for_arithmetic(), common.for_fractions()]),
        ZipOp::Equal | ZipOp::NotEqual | ZipOp::Less | ZipOp::LessEqual => {
            Ok([common.for_arithmetic(), DType::Bool])
        }
        ZipOp::Add
        | ZipOp::Sub
        | ZipOp::Mul
        | ZipOp::Maximum
        | ZipOp::Minimum
        | ZipOp::Pow
        | ZipOp::FloorDivide
        | ZipOp::Remainder
        | ZipOp::Gate
        | ZipOp::Keep => Ok([common.for_arithmetic(), common]),
    }
}

#[track_caller]
fn zip(op: ZipOp, a: &Tensor, b: &Tensor) -> Tensor {
    run_op(op.name(), &[a, b], || {
        let shape = broadcast_shapes(a.shape(), b.shape())?;
        let [working, result] = dtypes_of(op, a, b)?;
        let common = if result == DType::Bool { common_dtype(a, b) } else { result };
        if !common.has_arithmetic() && common != DType::Bool {
            // Both are first rounded to the dtype in which they meet, and so is the result.
            let is_number = b.rank() == 0 && common.is_half() && keeps_numbers_whole(op);
            let b = if is_number { b.clone() } else { b.cast(common) };
            return Ok(zip(op, &a.cast(common).cast(working), &b.cast(working)).cast(result));
        }
        let (a, b) = (&*a.as_dtype(working)?, &*b.as_dtype(working)?);
        let (wide_a, wide_b) = (&*broadcast(a, &shape)?, &*broadcast(b, &shape)?);
        let layout = Strided::dense_like([wide_a, wide_b])?;
        let y = Kernel::Zip(op).compute(
            layout,
            working,
            [StorageView(a, wide_a), StorageView(b, wide_b)],
        )?;
        if result != working {
            return Ok(y.cast(result));
        }
        if !y.needs_node(&[a, b]) {
            return Ok(y);
        }
        let saved = (!matches!(op, ZipOp::Add | ZipOp::Sub)).then(|| [a.save(), b.save()]);
        Ok(y.record(op.name(), [a, b], move |g, input| {
            let value = |number: usize| saved.as_ref().expect("this op saves them")[number].get();
            gradient(op, g, input, value)
        }))
    })
}

/// The layout through which `x` has this shape, with a stride of 0 wherever it is repeated.
#[inline]
fn broadcast<'a>(x: &'a Tensor, shape: &[usize]) -> Result<Cow<'a, Strided>> {
    match x.shape().iter().eq(shape) {
        true => Ok(Cow::Borrowed(&x.layout)),
        false => x.layout.broadcast_to(shape).map(Cow::Owned),
    }
}

/// The gradient of one input. A `value` is asked for only if it is needed, as it may have changed.
fn gradient<'a>(
    op: ZipOp,
    g: &Tensor,
    input: usize,
    value: impl Fn(usize) -> &'a Tensor,
) -> Tensor {
    use ZipOp::*;
    let (a, b) = (|| value(0), || value(1));
    match (op, input) {
        (Add, _) | (Sub | Remainder, 0) => g.clone(),
        (Sub, _) => -g,
        (Mul, 0) => g * b(),
        (Mul, _) => g * a(),
        (Div, 0) => g / b(),
        (Div, _) => -(g * (a() / b() / b())),
        (Remainder, _) => -(g * a().floor_divide(b())),
        (Maximum | Minimum, _) => {
            let (own, rival) = (value(input), value(1 - input));
            let loses = if op == Maximum { own.less(rival) } else { rival.less(own) };
            // In a tie, each gets half.
            loses.if_else(0, g / (own.equal(rival) + 1))
        }
        // At a⁰ and at 0ᵇ the derivative is 0, where the formulas would multiply 0 by ∞.
        (Pow, 0) => {
            let derivative = a().pow(b() - 1) * b();
            b().equal(0).if_else(0, g * derivative)
        }
        (Pow, _) => {
            let derivative = a().pow(b()) * a().log();
            g * (a().equal(0) & b().greater_equal(0)).if_else(0, derivative)
        }
        (Gate | Keep, 0) => g.zip(Gate, b()),
        (Gate | Keep | FloorDivide | Equal | NotEqual | Less | LessEqual, _) => g.zeros_like(),
    }
}
