//! Functions of one element that are composed of other ops, and so need no gradient of their own.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use crate::{Tensor, run_op};

impl Tensor {
    /// 1 over each element.
    #[track_caller]
    pub fn reciprocal(&self) -> Tensor {
        run_op("reciprocal", &[self], || Ok(1.0 / self))
    }

    /// A smooth ReLU: each element times the chance that a normal number is below it.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!((Tensor::from(1.0).gelu().item() - 0.8413).abs() < 1e-4);
    /// ```
    #[track_caller]
    pub fn gelu(&self) -> Tensor {
        run_op("gelu", &[self], || Ok(self * (((self * FRAC_1_SQRT_2).erf() + 1.0) * 0.5)))
    }

    /// The approximation to [`Tensor::gelu`] that GPT-2 was trained with.
    #[track_caller]
    pub fn gelu_tanh(&self) -> Tensor {
        run_op("gelu_tanh", &[self], || {
            let cubic = (self * self * 0.044715 + 1.0) * self;
            // (1 + tanh z) / 2 is sigmoid(2z).
            Ok(self * (cubic * (2.0 * FRAC_2_PI.sqrt())).sigmoid())
        })
    }

    /// Each element times its sigmoid.
    #[track_caller]
    pub fn silu(&self) -> Tensor {
        run_op("silu", &[self], || Ok(self * self.sigmoid()))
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
        run_op("softplus", &[self], || {
            let small = (-self.abs()).exp();
            // At 0 the tie gives `maximum` a derivative of ½, which is right, and `abs` none.
            Ok(self.maximum(0) + small.log1p())
        })
    }
}
