//! Functions of one element that are composed of other ops, and so need no gradient of their own.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LOG2_E, LOG10_E};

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
        run_op("gelu", &[self], || {
            self.in_full_precision(|x| Ok(x * (((x * FRAC_1_SQRT_2).erf() + 1.0) * 0.5)))
        })
    }

    /// The approximation to [`Tensor::gelu`] that GPT-2 was trained with.
    #[track_caller]
    pub fn gelu_tanh(&self) -> Tensor {
        run_op("gelu_tanh", &[self], || {
            self.in_full_precision(|x| {
                let cubic = (x * x * 0.044715 + 1.0) * x;
                // (1 + tanh z) / 2 is sigmoid(2z).
                Ok(x * (cubic * (2.0 * FRAC_2_PI.sqrt())).sigmoid())
            })
        })
    }

    /// Each element times its sigmoid.
    #[track_caller]
    pub fn silu(&self) -> Tensor {
        run_op("silu", &[self], || self.in_full_precision(|x| Ok(x * x.sigmoid())))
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
