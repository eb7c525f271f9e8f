//! Functions of one tensor, element by element.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::backend::{Kernel, MapOp, ZipOp};
use crate::{DType, Error, Operand, OrPanic, Result, Strided, Tensor};

impl Tensor {
    /// Each element, or 0 if it is negative.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([-1.0, 2.0]).relu(), Tensor::from([0.0, 2.0]));
    /// ```
    #[track_caller]
    pub fn relu(&self) -> Tensor {
        self.try_map(MapOp::Relu).or_panic()
    }

    /// `e` to the power of each element.
    #[track_caller]
    pub fn exp(&self) -> Tensor {
        self.try_map(MapOp::Exp).or_panic()
    }

    /// The natural logarithm of each element.
    #[track_caller]
    pub fn log(&self) -> Tensor {
        self.try_map(MapOp::Log).or_panic()
    }

    /// The square root of each element.
    #[track_caller]
    pub fn sqrt(&self) -> Tensor {
        self.try_map(MapOp::Sqrt).or_panic()
    }

    /// Each element squashed to between -1 and 1.
    #[track_caller]
    pub fn tanh(&self) -> Tensor {
        self.try_map(MapOp::Tanh).or_panic()
    }

    /// Each element squashed to between 0 and 1.
    #[track_caller]
    pub fn sigmoid(&self) -> Tensor {
        self.try_map(MapOp::Sigmoid).or_panic()
    }

    /// Each element without its sign.
    #[track_caller]
    pub fn abs(&self) -> Tensor {
        self.try_map(MapOp::Abs).or_panic()
    }

    /// `ln(1 + x)` of each element, which stays accurate where `1 + x` rounds to 1.
    #[track_caller]
    pub fn log1p(&self) -> Tensor {
        self.try_map(MapOp::Log1p).or_panic()
    }

    /// The sine of each element.
    #[track_caller]
    pub fn sin(&self) -> Tensor {
        self.try_map(MapOp::Sin).or_panic()
    }

    /// The cosine of each element.
    #[track_caller]
    pub fn cos(&self) -> Tensor {
        self.try_map(MapOp::Cos).or_panic()
    }

    /// The error function of each element.
    #[track_caller]
    pub fn erf(&self) -> Tensor {
        self.try_map(MapOp::Erf).or_panic()
    }

    /// Each element rounded down.
    #[track_caller]
    pub fn floor(&self) -> Tensor {
        self.try_map(MapOp::Floor).or_panic()
    }

    /// Each element rounded up.
    #[track_caller]
    pub fn ceil(&self) -> Tensor {
        self.try_map(MapOp::Ceil).or_panic()
    }

    /// Each element rounded to the nearest whole number, and a half to the even one.
    #[track_caller]
    pub fn round(&self) -> Tensor {
        self.try_map(MapOp::Round).or_panic()
    }

    /// Any of the ops above, given as data. Returns the error.
    pub fn try_map(&self, op: MapOp) -> Result<Tensor> {
        let x = &*self.as_type(result_type(op, self.dtype())?)?;
        let layout = Strided::dense_like([&x.layout])?;
        let y = Kernel::Map(op).compute(layout, x.dtype(), [x.into()])?;
        if !y.depends_on_tracked(&[x]) {
            return Ok(y);
        }
        // A derivative that can be had from the result lets the input be freed.
        use MapOp::*;
        let saved =
            if matches!(op, Relu | Exp | Sqrt | Tanh | Sigmoid) { y.save() } else { x.save() };
        Ok(y.record(op.name(), [x], move |gradient, _| {
            // Only one of the two was saved, and each rule asks for that one.
            let (x, y) = (|| saved.get(), || saved.get());
            match op {
                Neg => gradient.try_map(Neg),
                Relu => gradient.try_zip(ZipOp::Gate, y()?),
                Abs => gradient.try_mul(x()?.try_sign()?),
                Floor | Ceil | Round => gradient.try_full_like(0),
                Exp => gradient.try_mul(y()?),
                Log => gradient.try_div(x()?),
                Log1p => gradient.try_div(x()?.try_add(1)?),
                Sin => gradient.try_mul(x()?.try_map(Cos)?),
                Cos => gradient.try_mul(x()?.try_map(Sin)?)?.try_map(Neg),
                Erf => {
                    let bell = x()?.try_mul(x()?)?.try_map(Neg)?.try_map(Exp)?;
                    gradient.try_mul(bell)?.try_mul(FRAC_2_SQRT_PI)
                }
                Sqrt => gradient.try_div(y()?.try_mul(2)?),
                Tanh => gradient.try_mul(one_minus(&y()?.try_mul(y()?)?)?),
                Sigmoid => gradient.try_mul(y()?)?.try_mul(one_minus(y()?)?),
            }
        }))
    }
}

pub(super) fn result_type(op: MapOp, input: DType) -> Result<DType> {
    use MapOp::*;
    match op {
        Neg | Relu | Abs | Floor | Ceil | Round if input == DType::Bool => {
            Err(Error::new(format!("{} is not defined for bool", op.name()))
                .note("to invert a mask, write !mask, which is Python's ~mask"))
        }
        Neg | Relu | Abs | Floor | Ceil | Round => Ok(input),
        _ => Ok(input.max(DType::F32)),
    }
}

fn one_minus(x: &Tensor) -> Result<Tensor> {
    1.beside(x)?.try_sub(x)
}
