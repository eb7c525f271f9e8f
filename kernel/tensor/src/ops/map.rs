//! Functions of one tensor, element by element.

use crate::backend::{MapOp, ZipOp};
use crate::storage::launch;
use crate::{DType, OrPanic, Result, Strided, Tensor};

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

    /// Any of the ops above, given as data. Returns the error.
    pub fn try_map(&self, op: MapOp) -> Result<Tensor> {
        let narrowest =
            if matches!(op, MapOp::Neg | MapOp::Relu) { DType::I64 } else { DType::F32 };
        let x = self.try_cast(self.dtype().max(narrowest))?;
        let y = x.allocate(Strided::dense_like([&x.layout])?, x.dtype())?;
        launch([&y], [&x], |[y], [x]| self.device().map(op, y, x))?;

        // Most derivatives are simplest in terms of the result, and then the input can be freed.
        let saved = if op == MapOp::Log { x.save() } else { y.save() };
        Ok(y.record(op.name(), [&x], move |gradient, _| {
            let (x, y) = (|| saved.get(), || saved.get());
            match op {
                MapOp::Neg => gradient.try_map(MapOp::Neg),
                MapOp::Relu => gradient.try_zip(ZipOp::Gate, y()?),
                MapOp::Exp => gradient.try_mul(y()?),
                MapOp::Log => gradient.try_div(x()?),
                MapOp::Sqrt => gradient.try_div(y()?.try_mul(2.0)?),
                MapOp::Tanh => gradient.try_mul(one_minus(&y()?.try_mul(y()?)?)?),
                MapOp::Sigmoid => gradient.try_mul(y()?)?.try_mul(one_minus(y()?)?),
            }
        }))
    }
}

fn one_minus(x: &Tensor) -> Result<Tensor> {
    x.try_map(MapOp::Neg)?.try_add(1.0)
}
