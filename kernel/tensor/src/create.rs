//! Making tensors from values.

use stridewise_layout::resolve_lengths;

use crate::backend::Buffer;
use crate::dtype::with_element;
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
        let (shape, value) = (resolve_lengths(&shape.widen_all()).or_panic(), value.into());
        let one = Tensor::constant(&default_device(), value.dtype(), value).or_panic();
        one.stretched(&shape).and_then(|all| all.row_major_copy(value.dtype())).or_panic()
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
        let storage = Storage::new(device, T::DTYPE, length, device.upload(Buffer::new(values))?);
        Ok(Tensor { storage, layout, node: None })
    }

    /// A row-major tensor whose elements `value` gives, by position.
    pub(crate) fn generate<T: Element>(
        device: &Device,
        shape: &[usize],
        value: impl FnMut(usize) -> T,
    ) -> Result<Tensor> {
        let length = Buffer::affordable::<T>(Strided::row_major(shape)?.count())?;
        Tensor::upload(device, (0..length).map(value).collect(), shape)
    }

    /// A tensor of rank 0.
    pub(crate) fn constant(device: &Device, dtype: DType, value: Scalar) -> Result<Tensor> {
        with_element!(dtype, T => Tensor::upload(device, vec![T::from_scalar(value)], &[]))
    }

    /// Zeros on this tensor's device, in `layout`, which has no gaps.
    pub(crate) fn allocate(&self, layout: Strided, dtype: DType) -> Result<Tensor> {
        let buffer = self.device().zeros(dtype, layout.count())?;
        let storage = Storage::new(self.device(), dtype, layout.count() as usize, buffer);
        Ok(Tensor { storage, layout, node: None })
    }

    /// Row-major zeros on this tensor's device.
    pub(crate) fn zeroed(&self, shape: &[usize], dtype: DType) -> Result<Tensor> {
        self.allocate(Strided::row_major(shape)?, dtype)
    }
}

/// A number, or arrays of numbers nested to any depth: what `Tensor::from` takes.
///
/// Floats give `f32` and integers `i64`. To keep `f64` values whole, use [`Tensor::new`].
///
/// ```
/// # use stridewise_tensor::Tensor;
/// assert_eq!(Tensor::from([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]).shape(), [2, 3]);
/// ```
pub trait Nested {
    /// The type of the tensor's elements.
    type Element: Element;

    /// The length at each depth, outermost first.
    fn shape() -> Vec<usize>;

    /// Appends the numbers in reading order.
    fn flatten(self, values: &mut Vec<Self::Element>);
}

macro_rules! literal_types {
    ($($type:ty => $element:ty),*) => {$(
        impl Nested for $type {
            type Element = $element;

            fn shape() -> Vec<usize> {
                Vec::new()
            }

            fn flatten(self, values: &mut Vec<$element>) {
                values.push(Element::from_scalar(self.into()));
            }
        }
    )*};
}
literal_types!(bool => bool, i32 => i64, i64 => i64, usize => i64, f32 => f32, f64 => f32);

impl<Inner: Nested, const N: usize> Nested for [Inner; N] {
    type Element = Inner::Element;

    fn shape() -> Vec<usize> {
        [vec![N], Inner::shape()].concat()
    }

    fn flatten(self, values: &mut Vec<Self::Element>) {
        self.into_iter().for_each(|inner| inner.flatten(values));
    }
}

impl<Literal: Nested> From<Literal> for Tensor {
    fn from(literal: Literal) -> Tensor {
        let mut values = Vec::new();
        literal.flatten(&mut values);
        Tensor::new(values, Literal::shape())
    }
}
