//! New tensors: from a `Vec`, from one number, or from a function of the position.

use stridewise_layout::resolve_lengths;

use crate::autograd::Trail;
use crate::backend::{Buffer, Output};
use crate::dtype::with_element;
use crate::limit::check_room;
use crate::state::default_device;
use crate::storage::Storage;
use crate::{DType, Device, Element, Error, Integers, OrPanic, Result, Scalar, Strided, Tensor};

impl Tensor {
    /// A row-major tensor that takes `values` as its storage, and their type as its own.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::new(vec![1_f32, 2.0, 3.0, 4.0], [2, 2]).get([1, 0]), 3.0);
    /// ```
    #[track_caller]
    pub fn new<T: Element>(values: Vec<T>, shape: impl Integers) -> Tensor {
        Tensor::try_new(values, shape).or_panic()
    }

    /// Like [`Tensor::new`], but returns the error.
    pub fn try_new<T: Element>(values: Vec<T>, shape: impl Integers) -> Result<Tensor> {
        Tensor::upload(&default_device(), values, &resolve_lengths(&shape.widen_all())?)
    }

    /// A tensor with `value` everywhere.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::full([2], 7), Tensor::from([7, 7]));
    /// ```
    #[track_caller]
    pub fn full(shape: impl Integers, value: impl Into<Scalar>) -> Tensor {
        let value = value.into();
        Tensor::try_full(shape, value, value.dtype()).or_panic()
    }

    /// Like [`Tensor::full`] in any type, but returns the error.
    pub fn try_full(
        shape: impl Integers,
        value: impl Into<Scalar>,
        dtype: DType,
    ) -> Result<Tensor> {
        let shape = resolve_lengths(&shape.widen_all())?;
        Tensor::full_on(&default_device(), dtype, &shape, value.into())
    }

    /// A row-major tensor whose elements `value` gives, by their position in storage.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::try_from_fn([3], |i| i % 2 == 0), Ok(Tensor::from([true, false, true])));
    /// ```
    pub fn try_from_fn<T: Element>(
        shape: impl Integers,
        value: impl FnMut(usize) -> T,
    ) -> Result<Tensor> {
        Tensor::generate(&default_device(), &resolve_lengths(&shape.widen_all())?, value)
    }

    /// An `f32` tensor of zeros.
    #[track_caller]
    pub fn zeros(shape: impl Integers) -> Tensor {
        Tensor::full(shape, 0.0)
    }

    /// An `f32` tensor of ones.
    #[track_caller]
    pub fn ones(shape: impl Integers) -> Tensor {
        Tensor::full(shape, 1.0)
    }

    /// Zeros with this tensor's shape, type and device.
    #[track_caller]
    pub fn zeros_like(&self) -> Tensor {
        self.zeroed(self.shape(), self.dtype()).or_panic()
    }

    /// Ones with this tensor's shape, type and device.
    #[track_caller]
    pub fn ones_like(&self) -> Tensor {
        self.try_full_like(1).or_panic()
    }

    /// A row-major tensor of `value`, with this tensor's shape, type and device.
    pub fn try_full_like(&self, value: impl Into<Scalar>) -> Result<Tensor> {
        Tensor::full_on(self.device(), self.dtype(), self.shape(), value.into())
    }

    /// The identity matrix, in `f32`.
    #[track_caller]
    pub fn eye(side: usize) -> Tensor {
        Tensor::try_from_fn([side, side], |at| f32::from(at % (side + 1) == 0)).or_panic()
    }

    /// `count` evenly spaced `f32` numbers, from `first` to `last`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::linspace(1.0, 2.0, 3), Tensor::from([1.0, 1.5, 2.0]));
    /// ```
    #[track_caller]
    pub fn linspace(first: f64, last: f64, count: usize) -> Tensor {
        let step = (last - first) / (count.max(2) - 1) as f64;
        Tensor::try_from_fn([count], |at| (first + step * at as f64) as f32).or_panic()
    }

    /// The integers from 0 up to but not including `count`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3), Tensor::from([0, 1, 2]));
    /// ```
    #[track_caller]
    pub fn arange(count: usize) -> Tensor {
        Tensor::generate(&default_device(), &[count], |position| position as i64).or_panic()
    }

    pub(crate) fn upload<T: Element>(
        device: &Device,
        values: Vec<T>,
        shape: &[usize],
    ) -> Result<Tensor> {
        let (layout, length) = (Strided::row_major(shape)?, values.len());
        if layout.count() != length as u64 {
            let needed = layout.count();
            return Err(Error::new(format!("shape {shape:?} needs {needed} values, not {length}")));
        }
        check_room(length as u64, T::DTYPE)?;
        let storage = Storage::new(device, T::DTYPE, length, device.upload(Buffer::new(values))?);
        Ok(Tensor { storage, layout, trail: Trail::new() })
    }

    /// A row-major tensor whose elements `value` gives, by position.
    pub(crate) fn generate<T: Element>(
        device: &Device,
        shape: &[usize],
        value: impl FnMut(usize) -> T,
    ) -> Result<Tensor> {
        let count = Strided::row_major(shape)?.count();
        check_room(count, T::DTYPE)?;
        let length = Buffer::affordable::<T>(count)?;
        Tensor::upload(device, (0..length).map(value).collect(), shape)
    }

    /// A tensor of rank 0.
    pub(crate) fn constant(device: &Device, dtype: DType, value: Scalar) -> Result<Tensor> {
        with_element!(dtype, T => Tensor::upload(device, vec![T::from_scalar(value)], &[]))
    }

    /// A row-major tensor of `value`: one number, broadcast and then copied.
    pub(crate) fn full_on(
        device: &Device,
        dtype: DType,
        shape: &[usize],
        value: Scalar,
    ) -> Result<Tensor> {
        Tensor::constant(device, dtype, value)?.stretched(shape)?.row_major_copy(dtype)
    }

    /// A row-major tensor that may hold anything, like `torch.empty`.
    pub fn try_empty(device: &Device, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        Tensor::filled_by(device, dtype, Strided::row_major(shape)?, |_| Ok(()))
    }

    /// A new tensor in `layout`, which has no gaps.
    #[inline]
    pub(crate) fn filled_by(
        device: &Device,
        dtype: DType,
        layout: Strided,
        kernel: impl FnOnce(Output) -> Result<()>,
    ) -> Result<Tensor> {
        let count = layout.count();
        check_room(count, dtype)?;
        let mut buffer = device.allocate(dtype, count)?;
        kernel(Output { buffer: &mut buffer, layout: &layout, dtype })?;
        let storage = Storage::new(device, dtype, count as usize, buffer);
        Ok(Tensor { storage, layout, trail: Trail::new() })
    }

    /// Row-major zeros on this tensor's device.
    pub(crate) fn zeroed(&self, shape: &[usize], dtype: DType) -> Result<Tensor> {
        Tensor::full_on(self.device(), dtype, shape, 0.into())
    }
}
