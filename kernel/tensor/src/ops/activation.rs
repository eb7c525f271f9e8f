//! Functions of one element that have no kernel of their own. Most are composed of other ops, and so
//! need no gradient. Those that a transformer spends time on are one formula each way.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LOG2_E, LOG10_E, SQRT_2, TAU};

use super::formula::in_one_pass;
use crate::backend::Expression;
use crate::backend::MapOp::{Erf, Exp, Sigmoid};
use crate::{Operand, Tensor, run_op};

impl Tensor {
    /// 1 over each element.
    #[track_caller]
    pub fn reciprocal(&self) -> Tensor {
        run_op("reciprocal", &[self], || Ok(1.0.promote(self) / self))
    }

    /// 1 over the square root of each element.
    #[track_caller]
    pub fn rsqrt(&self) -> Tensor {
        run_op("rsqrt", &[self], || self.in_full_precision(|x| Ok(x.sqrt().reciprocal())))
    }

    /// Each element times itself.
    #[track_caller]
    pub fn square(&self) -> Tensor {
        run_op("square", &[self], || self.in_full_precision(|x| Ok(x.pow(2))))
    }

    /// The logarithm of each element, in base 2.
    #[track_caller]
    pub fn log2(&self) -> Tensor {
        run_op("log2", &[self], || self.in_full_precision(|x| Ok(x.log() * LOG2_E)))
    }

    /// The logarithm of each element, in base 10.
    #[track_caller]
    pub fn log10(&self) -> Tensor {
        run_op("log10", &[self], || self.in_full_precision(|x| Ok(x.log() * LOG10_E)))
    }

    /// The tangent of each element.
    #[track_caller]
    pub fn tan(&self) -> Tensor {
        run_op("tan", &[self], || self.in_full_precision(|x| Ok(x.sin() / x.cos())))
    }

    /// A smooth ReLU: each element times the chance that a normal number is below it.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!((Tensor::from(1.0).gelu().item() - 0.8413).abs() < 1e-4);
    /// ```
    #[track_caller]
    pub fn gelu(&self) -> Tensor {
        smooth_relu("gelu", self, Gate::Normal)
    }

    /// The approximation to [`Tensor::gelu`] that GPT-2 was trained with.
    #[track_caller]
    pub fn gelu_tanh(&self) -> Tensor {
        smooth_relu("gelu_tanh", self, Gate::Tanh)
    }

    /// Each element times its sigmoid.
    #[track_caller]
    pub fn silu(&self) -> Tensor {
        smooth_relu("silu", self, Gate::Sigmoid)
    }

    /// Each element, times `negative_slope` unless it is positive.
    #[track_caller]
    pub fn leaky_relu(&self, negative_slope: f64) -> Tensor {
        run_op("leaky_relu", &[self], || Ok(self.greater(0).if_else(self, self * negative_slope)))
    }

    /// `ln(1 + eˣ)` of each element, without overflow.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([-999.0, 999.0]).softplus(), Tensor::from([0.0, 999.0]));
    /// ```
    #[track_caller]
    pub fn softplus(&self) -> Tensor {
        // At 0 the tie gives `maximum` a derivative of ½, which is right, and `abs` none.
        run_op("softplus", &[self], || {
            self.in_full_precision(|x| Ok(x.maximum(0) + (-x.abs()).exp().log1p()))
        })
    }
}

/// A step from 0 to 1 with rounded corners.
#[derive(Clone, Copy)]
enum Gate {
    Normal,
    Tanh,
    Sigmoid,
}

/// (1 + tanh z) / 2 is sigmoid(2z). For `Gate::Tanh`, 2z is `x` times the first plus `x³` times the second.
const CUBIC: [f64; 2] = [SQRT_2 * FRAC_2_SQRT_PI, 0.044715 * SQRT_2 * FRAC_2_SQRT_PI];

impl Gate {
    fn at(self, x: Expression) -> Expression {
        match self {
            Gate::Normal => (x * FRAC_1_SQRT_2).map(Erf) * 0.5 + 0.5,
            Gate::Tanh => ((x * x * CUBIC[1] + CUBIC[0]) * x).map(Sigmoid),
            Gate::Sigmoid => x.map(Sigmoid),
        }
    }

    /// `gate` is its value at `x`.
    fn derivative<'a>(self, x: Expression<'a>, gate: Expression<'a>) -> Expression<'a> {
        match self {
            Gate::Normal => (x * x * -0.5).map(Exp) * TAU.sqrt().recip(),
            Gate::Tanh => gate * (1.0 - gate) * (x * x * (3.0 * CUBIC[1]) + CUBIC[0]),
            Gate::Sigmoid => gate * (1.0 - gate),
        }
    }
}

/// Each element times its gate.
#[track_caller]
fn smooth_relu(name: &'static str, x: &Tensor, gate: Gate) -> Tensor {
    run_op(name, &[x], || {
        x.cast(x.dtype().for_fractions()).in_full_precision(|x| {
            let (y, saved) = (in_one_pass([x], |[x]| x * gate.at(x)), x.save());
            Ok(y.record(name, [x], move |g, _| {
                in_one_pass([saved.get(), g], |[x, g]| {
                    let value = gate.at(x);
                    g * (value + x * gate.derivative(x, value))
                })
            }))
        })
    })
}
