//! Functions of one element that are composed of other ops.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use crate::backend::MapOp;
use crate::{Operand, OrPanic, Result, Tensor};

impl Tensor {
    /// 1 over each element.
    #[track_caller]
    pub fn reciprocal(&self) -> Tensor {
        self.try_reciprocal().or_panic()
    }

    /// Like [`Tensor::reciprocal`], but returns the error.
    pub fn try_reciprocal(&self) -> Result<Tensor> {
        1.beside(self)?.try_div(self)
    }

    /// A smooth ReLU: each element times the chance that a normal number is below it.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!((Tensor::from(1.0).gelu().item() - 0.8413).abs() < 1e-4);
    /// ```
    #[track_caller]
    pub fn gelu(&self) -> Tensor {
        self.try_gelu().or_panic()
    }

    /// Like [`Tensor::gelu`], but returns the error.
    pub fn try_gelu(&self) -> Result<Tensor> {
        let chance = self.try_mul(FRAC_1_SQRT_2)?.try_map(MapOp::Erf)?.try_add(1)?.try_mul(0.5)?;
        self.try_mul(chance)
    }

    /// The approximation to [`Tensor::gelu`] that GPT-2 was trained with.
    #[track_caller]
    pub fn gelu_tanh(&self) -> Tensor {
        self.try_gelu_tanh().or_panic()
    }

    /// Like [`Tensor::gelu_tanh`], but returns the error.
    pub fn try_gelu_tanh(&self) -> Result<Tensor> {
        let cubic = self.try_mul(self)?.try_mul(0.044715)?.try_add(1)?.try_mul(self)?;
        // (1 + tanh z) / 2 is sigmoid(2z).
        self.try_mul(cubic.try_mul(2.0 * FRAC_2_PI.sqrt())?.try_map(MapOp::Sigmoid)?)
    }

    /// Each element times its sigmoid.
    #[track_caller]
    pub fn silu(&self) -> Tensor {
        self.try_silu().or_panic()
    }

    /// Like [`Tensor::silu`], but returns the error.
    pub fn try_silu(&self) -> Result<Tensor> {
        self.try_mul(self.try_map(MapOp::Sigmoid)?)
    }

    /// Each element, times `slope` unless it is positive.
    #[track_caller]
    pub fn leaky_relu(&self, slope: f64) -> Tensor {
        self.try_leaky_relu(slope).or_panic()
    }

    /// Like [`Tensor::leaky_relu`], but returns the error.
    pub fn try_leaky_relu(&self, slope: f64) -> Result<Tensor> {
        self.try_greater(0)?.try_if_else(self, self.try_mul(slope)?)
    }

    /// `ln(1 + eˣ)` of each element, without overflow.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([-999.0, 999.0]).softplus(), Tensor::from([0.0, 999.0]));
    /// ```
    #[track_caller]
    pub fn softplus(&self) -> Tensor {
        self.try_softplus().or_panic()
    }

    /// Like [`Tensor::softplus`], but returns the error.
    pub fn try_softplus(&self) -> Result<Tensor> {
        let small = self.try_map(MapOp::Abs)?.try_map(MapOp::Neg)?.try_map(MapOp::Exp)?;
        // At 0 the tie gives `maximum` a slope of ½, which is right, and `abs` none.
        self.try_zip(crate::ZipOp::Maximum, 0)?.try_add(small.try_map(MapOp::Log1p)?)
    }
}
