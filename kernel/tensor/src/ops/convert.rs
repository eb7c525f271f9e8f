//! Copies: to new storage, to another element type, or to another device.

use crate::dtype::with_element;
use crate::storage::launch;
use crate::{DType, Device, OrPanic, Result, Strided, Tensor};

impl Tensor {
    /// The same values in storage of their own, with axes in the same order in memory.
    /// This is PyTorch's `clone`; Rust's `clone` shares the storage.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::arange(3);
    /// assert!(x.clone().shares_storage(&x) && !x.copy().shares_storage(&x));
    /// ```
    #[track_caller]
    pub fn copy(&self) -> Tensor {
        self.converted("copy", self.dtype()).or_panic()
    }

    /// The values as `dtype`. If they have that type already, nothing is copied.
    ///
    /// ```
    /// # use stridewise_tensor::{DType, Tensor};
    /// assert_eq!(Tensor::from([1.9, -1.9]).cast(DType::I64), Tensor::from([1, -1]));
    /// ```
    #[track_caller]
    pub fn cast(&self, dtype: DType) -> Tensor {
        self.try_cast(dtype).or_panic()
    }

    /// Like [`Tensor::cast`], but returns the error.
    pub fn try_cast(&self, dtype: DType) -> Result<Tensor> {
        if dtype == self.dtype() { Ok(self.clone()) } else { self.converted("cast", dtype) }
    }

    /// The values as `f32`.
    #[track_caller]
    pub fn float(&self) -> Tensor {
        self.cast(DType::F32)
    }

    /// The values on `device`. If they are there already, nothing is copied.
    #[track_caller]
    pub fn to(&self, device: &Device) -> Tensor {
        self.try_to(device).or_panic()
    }

    /// Like [`Tensor::to`], but returns the error.
    pub fn try_to(&self, device: &Device) -> Result<Tensor> {
        let origin = self.device().clone();
        if *device == origin {
            return Ok(self.clone());
        }
        let moved = with_element!(self.dtype(), T => {
            Tensor::upload(device, self.try_to_vec::<T>()?, self.shape())?
        });
        Ok(moved.record("to", [self], move |gradient, _| gradient.try_to(&origin)))
    }

    fn converted(&self, op: &'static str, dtype: DType) -> Result<Tensor> {
        let copy = self.copy_into(Strided::dense_like([&self.layout])?, dtype)?;
        Ok(copy.record(op, [self], |gradient, _| Ok(gradient.clone())))
    }

    pub(crate) fn row_major_copy(&self, dtype: DType) -> Result<Tensor> {
        self.copy_into(Strided::row_major(self.shape())?, dtype)
    }

    fn copy_into(&self, layout: Strided, dtype: DType) -> Result<Tensor> {
        let out = self.allocate(layout, dtype)?;
        launch([&out], [self], |[out], [x]| self.device().copy(out, x))?;
        Ok(out)
    }
}
