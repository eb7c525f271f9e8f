//! The tensor itself, and ways to look at it.

use std::sync::Arc;

use stridewise_layout::Slice;

use crate::autograd::Trail;
use crate::dtype::with_element;
use crate::state::is_tracing;
use crate::storage::Storage;
use crate::{DType, Device, Element, Error, Integers, OrPanic, Result, Strided, no_grad, tape};

/// A flat storage, read through a [`Strided`].
///
/// `clone` is cheap and shares the storage, like `y = x` in Python. [`Tensor::copy`] is PyTorch's
/// `clone`. A method that is given a wrong shape panics at your line and explains; the methods
/// whose names begin with `try_` return the same explanation as an error.
///
/// ```
/// # use stridewise_tensor::Tensor;
/// let x = Tensor::arange(6).view([2, 3]);
/// let y = x.t();
/// assert_eq!((y.shape(), y.strides()), (&[3, 2][..], &[1, 3][..]));
/// assert!(y.shares_storage(&x));
/// ```
#[derive(Clone)]
pub struct Tensor {
    pub(crate) storage: Arc<Storage>,
    /// Always fits inside `storage`.
    pub(crate) layout: Strided,
    /// Its place in the graph that `backward` walks.
    pub(crate) trail: Trail,
}

impl Tensor {
    /// The shape, strides and start together.
    pub fn layout(&self) -> &Strided {
        &self.layout
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// How many elements of storage one step along each axis moves.
    pub fn strides(&self) -> &[i64] {
        self.layout.strides()
    }

    /// Where in the storage the element with index zero lives.
    pub fn storage_offset(&self) -> i64 {
        self.layout.start()
    }

    /// The number of axes.
    pub fn rank(&self) -> usize {
        self.layout.rank()
    }

    /// The number of elements.
    pub fn numel(&self) -> usize {
        self.layout.count() as usize
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.storage.dtype
    }

    /// Where the elements live.
    pub fn device(&self) -> &Device {
        &self.storage.device
    }

    /// Whether the elements lie side by side in storage, in index order.
    pub fn is_contiguous(&self) -> bool {
        self.layout.is_contiguous()
    }

    /// Whether both tensors are views of one storage, even of different parts of it.
    pub fn shares_storage(&self, other: &Tensor) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
    }

    /// A number that is the same for two tensors just when they share storage.
    pub fn storage_id(&self) -> usize {
        Arc::as_ptr(&self.storage).addr()
    }

    /// Whether no other tensor shares its storage.
    #[doc(hidden)]
    pub fn is_sole_owner(&self) -> bool {
        Arc::strong_count(&self.storage) == 1
    }

    /// The whole storage, as an untracked view with one axis.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(4).slice(2..).storage(), Tensor::arange(4));
    /// ```
    pub fn storage(&self) -> Tensor {
        self.with_layout(Strided::row_major(&[self.storage.length]).or_panic()).detach()
    }

    /// The elements in index order, converted to `T`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([[1, 2], [3, 4]]).t().to_vec::<i64>(), [1, 3, 2, 4]);
    /// ```
    #[track_caller]
    pub fn to_vec<T: Element>(&self) -> Vec<T> {
        self.try_to_vec().or_panic()
    }

    /// Like [`Tensor::to_vec`], but returns the error.
    pub fn try_to_vec<T: Element>(&self) -> Result<Vec<T>> {
        if is_tracing() {
            return Err(tape::has_no_values());
        }
        // A device need not have `f64`, so that is made on the way out.
        if T::DTYPE == DType::F64 && self.dtype() != DType::F64 {
            return with_element!(self.dtype(), Own => {
                let own = self.try_to_vec::<Own>()?;
                Ok(own.into_iter().map(|value| T::from_scalar(value.into())).collect())
            });
        }
        let copy = self.row_major_copy(T::DTYPE)?;
        let storage = Arc::into_inner(copy.storage).expect("nobody else has seen the copy");
        Ok(self.device().download(storage.into_buffer())?.into_vec())
    }

    /// The value of a tensor that has exactly one element.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(4).sum().item(), 6.0);
    /// ```
    #[track_caller]
    pub fn item(&self) -> f64 {
        if self.numel() != 1 {
            let error =
                Error::new(format!("item() needs one element, not shape {:?}", self.shape()));
            return Err(error.note("pick one with get([..]), or take all with to_vec()"))
                .or_panic();
        }
        self.to_vec()[0]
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
        if index.len() != self.rank() {
            let error = Error::new(format!(
                "get({index:?}): shape {:?} has rank {}",
                self.shape(),
                self.rank()
            ));
            return Err(error.note("give one position for each axis, or use slice")).or_panic();
        }
        let slices: Vec<_> = index.iter().map(|&position| Slice::At(position)).collect();
        let layout = self.layout.slice(&slices).map_err(|e| e.during(format!("get({index:?})")));
        self.with_layout(layout.or_panic()).item()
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

    /// An untracked view of the same storage. The caller knows that `layout` fits.
    pub(crate) fn with_layout(&self, layout: Strided) -> Tensor {
        Tensor { storage: self.storage.clone(), layout, trail: Trail::default() }
    }
}

/// Two tensors are equal if their shapes and values are, whatever their strides.
impl PartialEq for Tensor {
    fn eq(&self, other: &Tensor) -> bool {
        self.shape() == other.shape()
            && no_grad(|| !self.equal(other.to(self.device())).to_vec().contains(&false))
    }
}
