//! Functions of two tensors, element by element, with broadcasting.

use stridewise_layout::broadcast_shapes;

use crate::backend::{MapOp, ZipOp};
use crate::storage::launch;
use crate::{DType, OrPanic, Result, Scalar, Strided, Tensor};

/// What can stand beside a tensor in an op: another tensor, or a plain number.
#[diagnostic::on_unimplemented(message = "expected a tensor or a number, not `{Self}`")]
pub trait Operand {
    /// The operand as a tensor. A number takes the device of `other`, and its type if that is
    /// wide enough, so `x * 2.0` leaves `f32` as `f32`.
    fn beside(self, other: &Tensor) -> Result<Tensor>;
}

impl Operand for Tensor {
    fn beside(self, _: &Tensor) -> Result<Tensor> {
        Ok(self)
    }
}

impl Operand for &Tensor {
    fn beside(self, _: &Tensor) -> Result<Tensor> {
        Ok(self.clone())
    }
}

impl<Number: Into<Scalar>> Operand for Number {
    fn beside(self, other: &Tensor) -> Result<Tensor> {
        let value: Scalar = self.into();
        Tensor::constant(other.device(), other.dtype().max(value.dtype()), value)
    }
}

impl Tensor {
    /// The larger of each pair of elements.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3).maximum(1), Tensor::from([1, 1, 2]));
    /// ```
    #[track_caller]
    pub fn maximum(&self, other: impl Operand) -> Tensor {
        self.try_zip(ZipOp::Maximum, other).or_panic()
    }

    /// Whether each pair of elements is equal. (`==` compares two tensors as wholes.)
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(2).equal(1), Tensor::from([false, true]));
    /// ```
    #[track_caller]
    pub fn equal(&self, other: impl Operand) -> Tensor {
        self.try_zip(ZipOp::Equal, other).or_panic()
    }

    /// Whether each element is less than its counterpart.
    #[track_caller]
    pub fn less(&self, other: impl Operand) -> Tensor {
        self.try_zip(ZipOp::Less, other).or_panic()
    }

    /// Whether each element is greater than its counterpart.
    #[track_caller]
    pub fn greater(&self, other: impl Operand) -> Tensor {
        other.beside(self).or_panic().less(self)
    }

    /// Any of the ops above, or an arithmetic operator, given as data. Returns the error.
    pub fn try_zip(&self, op: ZipOp, other: impl Operand) -> Result<Tensor> {
        zip(op, self, &other.beside(self)?).map_err(|error| error.during(op.name()))
    }

    pub(crate) fn try_add(&self, other: impl Operand) -> Result<Tensor> {
        self.try_zip(ZipOp::Add, other)
    }

    pub(crate) fn try_sub(&self, other: impl Operand) -> Result<Tensor> {
        self.try_zip(ZipOp::Sub, other)
    }

    pub(crate) fn try_mul(&self, other: impl Operand) -> Result<Tensor> {
        self.try_zip(ZipOp::Mul, other)
    }

    pub(crate) fn try_div(&self, other: impl Operand) -> Result<Tensor> {
        self.try_zip(ZipOp::Div, other)
    }
}

/// The type of `op`'s result. A tensor of rank 0 counts as a plain number: it can turn integers
/// into floats, but does not widen `f32`.
pub(super) fn promote(op: ZipOp, a: &Tensor, b: &Tensor) -> DType {
    let common = match (a.rank(), b.rank()) {
        (1.., 0) if a.dtype().is_float() => a.dtype(),
        (0, 1..) if b.dtype().is_float() => b.dtype(),
        _ => a.dtype().max(b.dtype()),
    };
    if op == ZipOp::Div { common.max(DType::F32) } else { common }
}

fn zip(op: ZipOp, a: &Tensor, b: &Tensor) -> Result<Tensor> {
    let shape = broadcast_shapes(a.shape(), b.shape())?;
    let promoted = promote(op, a, b);
    let working = promoted.max(DType::I64);
    let (a, b) = (a.try_cast(working)?, b.try_cast(working)?);
    let (wide_a, wide_b) = (a.stretched(&shape)?, b.stretched(&shape)?);
    let out = a.allocate(Strided::dense_like([&wide_a.layout, &wide_b.layout])?, working)?;
    launch([&out], [&wide_a, &wide_b], |[out], [left, right]| {
        a.device().zip(op, out, left, right)
    })?;

    let inputs = [&a, &b];
    let out = match op {
        ZipOp::Equal | ZipOp::Less => return out.try_cast(DType::Bool),
        ZipOp::Add => out.record("add", inputs, |gradient, _| Ok(gradient.clone())),
        ZipOp::Sub => out.record("sub", inputs, |gradient, input| match input {
            0 => Ok(gradient.clone()),
            _ => gradient.try_map(MapOp::Neg),
        }),
        ZipOp::Mul => {
            let saved = inputs.map(Tensor::save);
            out.record("mul", inputs, move |gradient, input| {
                gradient.try_mul(saved[1 - input].get()?)
            })
        }
        ZipOp::Div => {
            let [a, b] = inputs.map(Tensor::save);
            out.record("div", inputs, move |gradient, input| {
                let over_b = gradient.try_div(b.get()?)?;
                match input {
                    0 => Ok(over_b),
                    _ => over_b.try_mul(a.get()?)?.try_div(b.get()?)?.try_map(MapOp::Neg),
                }
            })
        }
        ZipOp::Maximum => {
            let saved = inputs.map(Tensor::save);
            out.record("maximum", inputs, move |gradient, input| {
                let (own, rival) = (saved[input].get()?, saved[1 - input].get()?);
                let half_if_tied = own.try_zip(ZipOp::Equal, rival)?.try_mul(0.5)?;
                gradient.try_mul(half_if_tied.try_add(rival.try_zip(ZipOp::Less, own)?)?)
            })
        }
        ZipOp::Gate => {
            let gate = b.save();
            out.record("gate", [&a], move |gradient, _| gradient.try_zip(ZipOp::Gate, gate.get()?))
        }
    };
    out.try_cast(promoted)
}
