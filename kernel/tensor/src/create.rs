//! New tensors: from a `Vec`, from one number, or from a function of the position.

use stridewise_layout::resolve_lengths;

use crate::autograd::AutogradState;
use crate::backend::Buffer;
use crate::element::with_element;
use crate::limit::{check_room, goes_on_after};
use crate::state::default_device;
use crate::storage::Storage;
use crate::{DType, Device, Element, Error, Integers, OrRaise, Result, Scalar, Strided, Tensor};

impl Tensor {
    /// A row-major tensor that takes `values` as its storage, and their type as its own.
    /// `i32` alone becomes `i64`, because that is the type that Rust gives a bare `1`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::new(vec![1_f32, 2.0, 3.0, 4.0], [2, 2]).get([1, 0]), 3.0);
    /// ```
    #[track_caller]
    pub fn new<T: Element>(values: Vec<T>, shape: impl Integers) -> Tensor {
        let upload =
            || Tensor::upload(&default_device(), values, &resolve_lengths(&shape.widen_all())?);
        upload().or_raise().with_bare_integers_as_long()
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
        Tensor::full_as(shape, value, value.dtype())
    }

    /// Like [`Tensor::full`], in any dtype.
    #[track_caller]
    pub fn full_as(shape: impl Integers, value: impl Into<Scalar>, dtype: DType) -> Tensor {
        let shape = resolve_lengths(&shape.widen_all());
        shape
            .and_then(|shape| Tensor::full_on(&default_device(), dtype, &shape, value.into()))
            .or_raise()
    }

    /// A row-major tensor whose elements `value` gives, by their position in storage.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from_fn([3], |i| i % 2 == 0), Tensor::from([true, false, true]));
    /// ```
    #[track_caller]
    pub fn from_fn<T: Element>(shape: impl Integers, value: impl FnMut(usize) -> T) -> Tensor {
        let shape = resolve_lengths(&shape.widen_all());
        shape
            .and_then(|shape| Tensor::generate(&default_device(), &shape, value))
            .or_raise()
            .with_bare_integers_as_long()
    }

    #[track_caller]
    fn with_bare_integers_as_long(self) -> Tensor {
        if self.dtype == DType::I32 { self.long() } else { self }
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

    /// Zeros with this tensor's shape, dtype and device.
    #[track_caller]
    pub fn zeros_like(&self) -> Tensor {
        self.full_like(0)
    }

    /// Ones with this tensor's shape, dtype and device.
    #[track_caller]
    pub fn ones_like(&self) -> Tensor {
        self.full_like(1)
    }

    /// A row-major tensor of `value`, with this tensor's shape, dtype and device.
    #[track_caller]
    pub fn full_like(&self, value: impl Into<Scalar>) -> Tensor {
        Tensor::full_on(self.device(), self.dtype(), self.shape(), value.into()).or_raise()
    }

    /// The identity matrix, in `f32`.
    #[track_caller]
    pub fn eye(side: usize) -> Tensor {
        Tensor::from_fn([side, side], |at| f32::from(at % (side + 1) == 0))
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
        Tensor::from_fn([count], |at| (first + step * at as f64) as f32)
    }

    /// The integers from 0 up to but not including `count`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3), Tensor::from([0, 1, 2]));
    /// ```
    #[track_caller]
    pub fn arange(count: usize) -> Tensor {
        Tensor::generate(&default_device(), &[count], |position| position as i64).or_raise()
    }

    pub(crate) fn upload<T: Element>(
        device: &Device,
        values: Vec<T>,
        shape: &[usize],
    ) -> Result<Tensor> {
        let (layout, length) = (Strided::row_major(shape)?, values.len());
        if layout.count() != length as u64 {
            let needed = layout.count();
            return Err(Error::shape(format!(
                "shape {shape:?} needs {needed} values, not {length}"
            )));
        }
        check_room(length as u64, T::DTYPE)?;
        Ok(Tensor::of_buffer(device, T::DTYPE, layout, device.upload(Buffer::new(values))?))
    }

    /// A row-major tensor whose elements `value` gives, by position.
    pub(crate) fn generate<T: Element>(
        device: &Device,
        shape: &[usize],
        value: impl FnMut(usize) -> T,
    ) -> Result<Tensor> {
        let layout = Strided::row_major(shape)?;
        let length = match check_room(layout.count(), T::DTYPE) {
            Err(refusal) if goes_on_after(&refusal) => {
                return Tensor::without_values(device, T::DTYPE, layout);
            }
            room => room.and_then(|()| Buffer::affordable::<T>(layout.count()))?,
        };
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
        Tensor::constant(device, dtype, value)?.broadcast_view(shape)?.row_major_copy(dtype)
    }

    /// A row-major tensor that may hold anything, like `torch.empty`.
    #[track_caller]
    pub fn empty(device: &Device, dtype: DType, shape: &[usize]) -> Tensor {
        let allocate = |layout: Strided| {
            match check_room(layout.count(), dtype) {
                Err(refusal) if goes_on_after(&refusal) => {
                    return Tensor::without_values(device, dtype, layout);
                }
                room => room?,
            }
            let buffer = device.allocate(dtype, layout.count())?;
            Ok(Tensor::of_buffer(device, dtype, layout, buffer))
        };
        Strided::row_major(shape).and_then(allocate).or_raise()
    }

    /// A new tensor in `layout`, which has no gaps.
    #[inline]
    pub(crate) fn of_buffer(
        device: &Device,
        dtype: DType,
        layout: Strided,
        buffer: Buffer,
    ) -> Tensor {
        let storage = Storage::new(device, dtype, layout.count() as usize, buffer);
        Tensor { storage, dtype, layout, autograd: AutogradState::new() }
    }

    /// Row-major zeros with this tensor's dtype and device.
    #[track_caller]
    pub fn new_zeros(&self, shape: &[usize]) -> Tensor {
        Tensor::full_on(self.device(), self.dtype(), shape, 0.into()).or_raise()
    }
}
