//! Reading a tensor's values into Rust's own numbers. On a GPU, this is what waits for the kernels.

use stridewise_layout::Slice;

use crate::observe::unobserved;
use crate::state::is_tracing;
use crate::{DType, Element, Error, Integers, Result, Tensor, no_grad, run_op, tape};

impl Tensor {
    /// The elements in index order, converted to `T`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([[1, 2], [3, 4]]).t().to_vec::<i64>(), [1, 3, 2, 4]);
    /// ```
    #[track_caller]
    pub fn to_vec<T: Element>(&self) -> Vec<T> {
        run_op("to_vec", &[self], || self.download().map_err(Error::without_op_name))
    }

    /// The work of [`Tensor::to_vec`].
    pub(crate) fn download<T: Element>(&self) -> Result<Vec<T>> {
        if is_tracing() {
            return Err(tape::has_no_values());
        }
        // A device need not have `f64`, so that is made on the way out.
        if T::DTYPE == DType::F64 && self.dtype() != DType::F64 {
            return Ok(match self.dtype().is_float() {
                true => self
                    .download::<f32>()?
                    .into_iter()
                    .map(|it| T::from_scalar(it.into()))
                    .collect(),
                false => self
                    .download::<i64>()?
                    .into_iter()
                    .map(|it| T::from_scalar(it.into()))
                    .collect(),
            });
        }
        // The copy is taken apart, so no observer may get hold of it.
        let buffer = unobserved(|| {
            let copy = self.row_major_copy(T::DTYPE)?;
            if copy.has_values() {
                Ok(copy.storage.take_buffer())
            } else {
                Err(tape::has_no_values())
            }
        })?;
        Ok(self.device().download(buffer)?.into_vec())
    }

    /// The value of a tensor that has exactly one element.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(4).sum().item(), 6.0);
    /// ```
    #[track_caller]
    pub fn item(&self) -> f64 {
        run_op("item", &[self], || {
            if self.numel() != 1 {
                let error =
                    Error::shape(format!("item() needs one element, not shape {:?}", self.shape()));
                return Err(error
                    .note("pick one with get([..]), or take all with to_vec()")
                    .without_op_name());
            }
            Ok(self.download().map_err(Error::without_op_name)?[0])
        })
    }

    /// The value at `index`, where -1 is the last position of an axis.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(6).view([2, 3]).get([1, -1]), 5.0);
    /// ```
    #[track_caller]
    pub fn get(&self, index: impl Integers) -> f64 {
        let index = index.widen_all();
        let element = || {
            if index.len() != self.rank() {
                let error =
                    Error::index(format!("shape {:?} has rank {}", self.shape(), self.rank()));
                return Err(error.note("give one position for each axis, or use slice"));
            }
            let slices = Vec::from_iter(index.iter().map(|&position| Slice::At(position)));
            Ok(self.with_layout(self.layout.slice(&slices)?).download()?[0])
        };
        let describe = |error: Error| error.during(format!("get({index:?})")).without_op_name();
        run_op("get", &[self], || element().map_err(describe))
    }

    /// Whether the shapes are equal and every element is within `tolerance · (1 + |other|)` of
    /// its counterpart. NaN is close to nothing.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!(Tensor::from(2.0).sqrt().allclose(&Tensor::from(1.4142), 1e-4));
    /// ```
    pub fn allclose(&self, other: &Tensor, tolerance: f64) -> bool {
        let close = |(a, b): (f64, f64)| {
            a == b || (b.is_finite() && (a - b).abs() <= tolerance * (1.0 + b.abs()))
        };
        self.shape() == other.shape() && self.to_vec().into_iter().zip(other.to_vec()).all(close)
    }
}

/// Two tensors are equal if their shapes and values are, whatever their strides.
impl PartialEq for Tensor {
    fn eq(&self, other: &Tensor) -> bool {
        self.shape() == other.shape()
            && no_grad(|| !self.equal(other.to(self.device())).to_vec().contains(&false))
    }
}
