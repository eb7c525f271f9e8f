//! Copies: to new storage, to another dtype, or to another device.

use std::borrow::Cow;

use crate::backend::Kernel;
use crate::element::with_element;
use crate::{DType, Device, Error, Result, Strided, Tensor, run_op};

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
        run_op("copy", &[self], || self.converted("copy", self.dtype()))
    }

    /// The values as `dtype`. If they have that type already, nothing is copied.
    ///
    /// ```
    /// # use stridewise_tensor::{DType, Tensor};
    /// assert_eq!(Tensor::from([1.9, -1.9]).cast(DType::I64), Tensor::from([1, -1]));
    /// ```
    #[track_caller]
    pub fn cast(&self, dtype: DType) -> Tensor {
        if dtype == self.dtype() {
            return self.clone();
        }
        run_op("cast", &[self], || self.converted("cast", dtype))
    }

    /// Like `cast`, without even a `clone` where the type is right already.
    #[inline]
    pub(crate) fn as_dtype(&self, dtype: DType) -> Result<Cow<'_, Tensor>> {
        match dtype == self.dtype() {
            true => Ok(Cow::Borrowed(self)),
            false => self.converted("cast", dtype).map(Cow::Owned),
        }
    }

    /// The values as `f32`.
    #[track_caller]
    pub fn float(&self) -> Tensor {
        self.cast(DType::F32)
    }

    /// The values as `f64`.
    #[track_caller]
    pub fn double(&self) -> Tensor {
        self.cast(DType::F64)
    }

    /// The values as `i64`, rounded towards 0.
    #[track_caller]
    pub fn long(&self) -> Tensor {
        self.cast(DType::I64)
    }

    /// The values as `f16`, rounded to the nearest.
    #[track_caller]
    pub fn half(&self) -> Tensor {
        self.cast(DType::F16)
    }

    /// The values as `bf16`, rounded to the nearest.
    #[track_caller]
    pub fn bfloat16(&self) -> Tensor {
        self.cast(DType::BF16)
    }

    /// The values as `i32`.
    #[track_caller]
    pub fn int(&self) -> Tensor {
        self.cast(DType::I32)
    }

    /// What `formula` gives. For a 16-bit float it runs in `f32`, so that only its result is rounded.
    #[doc(hidden)]
    #[inline]
    pub fn in_full_precision(
        &self,
        formula: impl FnOnce(&Tensor) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let widened = self.dtype.is_half().then(|| self.float());
        let result = formula(widened.as_ref().unwrap_or(self))?;
        Ok(if widened.is_some() { result.cast(self.dtype) } else { result })
    }

    /// The same bytes, read as another dtype: PyTorch's `view(dtype)`. If the widths differ, the last
    /// axis grows or shrinks, and must have stride 1. No gradient passes through.
    ///
    /// ```
    /// # use stridewise_tensor::{DType, Tensor};
    /// let one = Tensor::ones([1]);
    /// assert_eq!(one.view_dtype(DType::U8), Tensor::from([0, 0, 0x80, 0x3f]));
    /// one.view_dtype(DType::I32).add_(1 << 23);
    /// assert_eq!(one.item(), 2.0);
    /// ```
    #[track_caller]
    pub fn view_dtype(&self, dtype: DType) -> Tensor {
        run_op("view_dtype", &[self], || {
            if dtype == self.dtype {
                return Ok(self.detach());
            }
            if [dtype, self.dtype].contains(&DType::Bool) {
                return Err(Error::unsupported(
                    "bool has no view as another dtype, nor another as bool",
                )
                .note("its bytes differ from device to device: convert it instead"));
            }
            if crate::is_tracing() {
                return Err(Error::unsupported(
                    "a compiled function sees each storage as one dtype",
                )
                .note("take the view before compiling, or outside the function"));
            }
            // A device that lacks the dtype says so here.
            self.device().allocate(dtype, 0)?;
            let layout = self.layout.for_width(self.dtype.bytes(), dtype.bytes())?;
            Ok(Tensor { dtype, layout, ..self.detach() })
        })
    }

    /// Whether each value is other than 0.
    #[track_caller]
    pub fn bool(&self) -> Tensor {
        self.cast(DType::Bool)
    }

    /// The values on `device`. If they are there already, nothing is copied.
    #[track_caller]
    pub fn to(&self, device: &Device) -> Tensor {
        let origin = self.device().clone();
        if *device == origin {
            return self.clone();
        }
        run_op("to", &[self], || {
            if !self.has_values() && crate::limit::may_lack_values() {
                return Tensor::without_values(
                    device,
                    self.dtype(),
                    Strided::dense_like([&self.layout])?,
                );
            }
            let moved = with_element!(self.dtype(), T => {
                Tensor::upload(device, self.download::<T>()?, self.shape())?
            });
            Ok(moved.ordered_like([self])?.record("to", [self], move |g, _| g.to(&origin)))
        })
    }

    /// The values in the order of `layout`, which has their shape and no gaps. If they are in that
    /// order already, nothing is copied.
    #[track_caller]
    pub fn in_memory_order(&self, layout: Strided) -> Tensor {
        run_op("in_memory_order", &[self], || {
            if layout.shape() != self.shape()
                || layout.storage_needed() != layout.count()
                || layout.overlap()?.is_some()
            {
                return Err(Error::shape(format!(
                    "{layout} is no order for shape {:?}",
                    self.shape()
                )));
            }
            if layout.moving_axes().all(|axis| layout.strides()[axis] == self.strides()[axis]) {
                return Ok(self.clone());
            }
            Ok(self.copy_into(layout, self.dtype())?.record("copy", [self], |g, _| g.clone()))
        })
    }

    /// Gives a composed op's result the strides that one elementwise op on `operands` would have.
    pub(crate) fn ordered_like<const N: usize>(&self, operands: [&Tensor; N]) -> Result<Tensor> {
        let stretch = |operand: &Tensor| operand.layout.broadcast_to(self.shape());
        let layouts = operands.into_iter().map(stretch).collect::<Result<Vec<_>>>()?;
        Ok(self.in_memory_order(Strided::dense_like::<N>(std::array::from_fn(|number| {
            &layouts[number]
        }))?))
    }

    /// Images stay channels-last through convolution, pooling, padding and joining.
    #[doc(hidden)]
    pub fn channels_last_if(&self, is_wanted: bool) -> Result<Tensor> {
        match (is_wanted, self.rank()) {
            (false, _) => Ok(self.contiguous()),
            // One signal, and a batch of them.
            (true, 2) => Ok(self.in_memory_order(Strided::column_major(self.shape())?)),
            (true, 3) => Ok(self.in_memory_order(Strided::dense(self.shape(), [1, 2, 0])?)),
            (true, _) => Ok(self.in_memory_order(Strided::channels_last(self.shape())?)),
        }
    }

    /// Whether this is channels-last, if PyTorch takes it as images with so many axes of their
    /// own. To PyTorch, a signal is an image with one row.
    pub(crate) fn is_channels_last_for(&self, rank: usize) -> bool {
        match rank {
            1 => self.layout.unsqueeze(-2).is_ok_and(|image| image.is_like_channels_last()),
            _ => self.layout.is_like_channels_last(),
        }
    }

    fn converted(&self, op: &'static str, dtype: DType) -> Result<Tensor> {
        let copy = self.copy_into(Strided::dense_like([&self.layout])?, dtype)?;
        Ok(copy.record(op, [self], |g, _| g.clone()))
    }

    pub(crate) fn row_major_copy(&self, dtype: DType) -> Result<Tensor> {
        self.copy_into(Strided::row_major(self.shape())?, dtype)
    }

    fn copy_into(&self, layout: Strided, dtype: DType) -> Result<Tensor> {
        Kernel::Copy.compute(layout, dtype, [self.into()])
    }
}
