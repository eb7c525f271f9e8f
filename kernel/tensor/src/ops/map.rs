//! Functions of one tensor, element by element, each beside its gradient.
//!
//! In a rule, `x` is the op's input, `y` is its result, and `g` is the gradient of the loss with
//! respect to `y`. By the chain rule, the gradient with respect to `x` is `g` times the derivative.
//!
//! An op with a kernel of its own also needs a `MapOp`, which each backend must know. Most need
//! none: `activation.rs` composes ops of others, and `Tensor::custom_op` gives one a rule of yours.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::backend::MapOp::{self, *};
use crate::backend::{Kernel, ZipOp};
use crate::{DType, Error, Result, Strided, Tensor, run_op};

/// What a rule needs from the forward pass. One that needs only `y` lets the input be freed.
#[derive(Clone, Copy)]
enum Gradient {
    OfX(fn(&Tensor, &Tensor) -> Tensor),
    OfY(fn(&Tensor, &Tensor) -> Tensor),
    OfNeither(fn(&Tensor) -> Tensor),
}
use Gradient::*;

/// Each op's gradient.
fn gradient_of(op: MapOp) -> Gradient {
    match op {
        Neg => OfNeither(|g| -g),
        // Gate(g, y) is g where y is positive, and 0 elsewhere.
        Relu => OfY(|g, y| g.zip(ZipOp::Gate, y)),
        Abs => OfX(|g, x| g * x.sign()),
        Floor | Ceil | Round => OfNeither(|g| g.zeros_like()),
        Exp => OfY(|g, y| g * y),
        Log => OfX(|g, x| g / x),
        Log1p => OfX(|g, x| g / (x + 1.0)),
        Sin => OfX(|g, x| g * x.cos()),
        Cos => OfX(|g, x| -(g * x.sin())),
        Erf => OfX(|g, x| g * (-(x * x)).exp() * FRAC_2_SQRT_PI),
        Sqrt => OfY(|g, y| g / (y * 2.0)),
        Tanh => OfY(|g, y| g * (1.0 - y * y)),
        Sigmoid => OfY(|g, y| g * y * (1.0 - y)),
    }
}

impl Tensor {
    /// Applies `op` to each element. The methods below are this, by name.
    ///
    /// ```
    /// # use stridewise_tensor::{MapOp, Tensor};
    /// let x = Tensor::from([-1.0, 2.0]);
    /// assert_eq!(x.map(MapOp::Relu), Tensor::from([0.0, 2.0]));
    /// assert_eq!(x.map(MapOp::Relu), x.relu());
    /// ```
    #[track_caller]
    pub fn map(&self, op: MapOp) -> Tensor {
        run_op(op.name(), &[self], || {
            // Kernels compute in wide dtypes only. Each cast is an op of its own, with its own node.
            let dtype = result_dtype(op, self.dtype())?;
            if !dtype.has_arithmetic() {
                return Ok(self.cast(dtype.for_arithmetic()).map(op).cast(dtype));
            }
            let x = &*self.as_dtype(dtype)?;
            // The result's axes lie in memory in the same order as the input's.
            let layout = Strided::dense_like([&x.layout])?;
            let y = Kernel::Map(op).compute(layout, x.dtype(), [x.into()])?;
            if !y.needs_node(&[x]) {
                return Ok(y);
            }
            let (saved, rule) = match gradient_of(op) {
                OfX(rule) => (x.save(), rule),
                OfY(rule) => (y.save(), rule),
                OfNeither(rule) => return Ok(y.record(op.name(), [x], move |g, _| rule(g))),
            };
            Ok(y.record(op.name(), [x], move |g, _| rule(g, saved.get())))
        })
    }

    /// Each element, or 0 if it is negative.
    #[track_caller]
    pub fn relu(&self) -> Tensor {
        self.map(Relu)
    }

    /// Each element without its sign.
    #[track_caller]
    pub fn abs(&self) -> Tensor {
        self.map(Abs)
    }

    /// Each element rounded down.
    #[track_caller]
    pub fn floor(&self) -> Tensor {
        self.map(Floor)
    }

    /// Each element rounded up.
    #[track_caller]
    pub fn ceil(&self) -> Tensor {
        self.map(Ceil)
    }

    /// Each element rounded to the nearest whole number, and a half to the even one.
    #[track_caller]
    pub fn round(&self) -> Tensor {
        self.map(Round)
    }

    /// `e` to the power of each element.
    #[track_caller]
    pub fn exp(&self) -> Tensor {
        self.map(Exp)
    }

    /// The natural logarithm of each element.
    #[track_caller]
    pub fn log(&self) -> Tensor {
        self.map(Log)
    }

    /// `ln(1 + x)` of each element, which stays accurate where `1 + x` rounds to 1.
    #[track_caller]
    pub fn log1p(&self) -> Tensor {
        self.map(Log1p)
    }

    /// The sine of each element.
    #[track_caller]
    pub fn sin(&self) -> Tensor {
        self.map(Sin)
    }

    /// The cosine of each element.
    #[track_caller]
    pub fn cos(&self) -> Tensor {
        self.map(Cos)
    }

    /// The error function of each element.
    #[track_caller]
    pub fn erf(&self) -> Tensor {
        self.map(Erf)
    }

    /// The square root of each element.
    #[track_caller]
    pub fn sqrt(&self) -> Tensor {
        self.map(Sqrt)
    }

    /// Each element squashed to between -1 and 1.
    #[track_caller]
    pub fn tanh(&self) -> Tensor {
        self.map(Tanh)
    }

    /// Each element squashed to between 0 and 1.
    #[track_caller]
    pub fn sigmoid(&self) -> Tensor {
        self.map(Sigmoid)
    }
}

pub(super) fn result_dtype(op: MapOp, input: DType) -> Result<DType> {
    match op {
        Neg | Relu | Abs | Floor | Ceil | Round if input == DType::Bool => {
            Err(Error::dtype("it is not defined for bool").advice(
                "to invert a mask, write !mask, which is Python's ~mask",
                "to invert a mask, write ~mask",
            ))
        }
        Neg | Relu | Abs | Floor | Ceil | Round => Ok(input),
        Exp | Log | Log1p | Sin | Cos | Erf | Sqrt | Tanh | Sigmoid => Ok(input.for_fractions()),
    }
}
