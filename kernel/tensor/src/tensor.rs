//! A tensor is three things: a storage, a layout to read it through, and its place in autograd.

use std::sync::Arc;

use crate::autograd::AutogradState;
use crate::storage::Storage;
use crate::{DType, Device, OrPanic, Strided};

/// A flat storage, read through a [`Strided`].
///
/// `clone` is cheap and shares the storage, like `y = x` in Python. [`Tensor::copy`] is PyTorch's
/// `clone`. A method that is given a wrong shape panics at your line and explains. Within
/// [`attempt`](crate::attempt), the same explanation is returned as an error.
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
    /// How the storage's bytes are read.
    pub(crate) dtype: DType,
    /// Always fits inside `storage`.
    pub(crate) layout: Strided,
    /// Its place in the graph that `backward` walks.
    pub(crate) autograd: AutogradState,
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

    /// The type of its elements.
    pub fn dtype(&self) -> DType {
        self.dtype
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
        self.with_layout(Strided::row_major(&[self.storage_length()]).or_panic()).detach()
    }

    /// How many elements of this dtype the storage holds.
    pub(crate) fn storage_length(&self) -> usize {
        self.storage.bytes / self.dtype.bytes()
    }

    /// An untracked view of the same storage. The caller knows that `layout` fits.
    pub(crate) fn with_layout(&self, layout: Strided) -> Tensor {
        Tensor {
            storage: self.storage.clone(),
            dtype: self.dtype,
            layout,
            autograd: AutogradState::default(),
        }
    }
}
