//! A cap on memory, for running code that somebody pasted.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::state::{Finally, MEMORY_LIMIT};
use crate::{DType, Device, Error, ErrorKind, Result, Strided, Tensor};

/// A number of bytes, which the tensors made under it may hold at one time.
///
/// ```
/// # use stridewise_tensor::{MemoryLimit, Tensor, attempt};
/// MemoryLimit::new(1000).enforce(|| {
///     let kept = Tensor::zeros([200]);
///     assert!(attempt(|| &kept + 1.0).is_err());
///     drop(kept);
///     assert!(attempt(|| Tensor::zeros([200])).is_ok());
/// });
/// ```
#[derive(Clone, Debug)]
pub struct MemoryLimit {
    bytes: u64,
    used: Arc<AtomicU64>,
    may_lack_values: bool,
}

impl MemoryLimit {
    /// A limit of which nothing is used yet.
    pub fn new(bytes: u64) -> MemoryLimit {
        MemoryLimit { bytes, used: Arc::default(), may_lack_values: false }
    }

    /// The same limit, past which a result is not refused, but has only a layout and no values.
    #[doc(hidden)]
    pub fn or_without_values(self) -> MemoryLimit {
        MemoryLimit { may_lack_values: true, ..self }
    }

    /// Runs `work`. On this thread, an op fails if it would pass the limit, or if it would read a
    /// broadcast view so large that a copy of it would.
    pub fn enforce<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut before = MEMORY_LIMIT.replace(Some(self.clone()));
        let _restore = Finally(|| MEMORY_LIMIT.set(before.take()));
        work()
    }

    fn refusal(&self, count: u64, dtype: DType) -> Error {
        let mebibytes = self.bytes as f64 / f64::from(1 << 20);
        Error::limit(format!(
            "{count} elements of {dtype} would take it past the limit of {mebibytes} MiB in all"
        ))
    }
}

/// One storage's share of a limit, which it gives back when it is dropped.
pub(crate) struct Lease(Arc<AtomicU64>, u64);

impl Lease {
    pub fn take(bytes: u64) -> Option<Lease> {
        let used = MEMORY_LIMIT.with_borrow(|limit| Some(limit.as_ref()?.used.clone()))?;
        used.fetch_add(bytes, Ordering::Relaxed);
        Some(Lease(used, bytes))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

pub(crate) fn check_room(count: u64, dtype: DType) -> Result<()> {
    MEMORY_LIMIT.with_borrow(|limit| {
        let Some(limit) = limit else { return Ok(()) };
        let room = limit.bytes.saturating_sub(limit.used.load(Ordering::Relaxed));
        if count > room / dtype.bytes() as u64 { Err(limit.refusal(count, dtype)) } else { Ok(()) }
    })
}

pub(crate) fn check_work(operands: &[&Tensor]) -> Result<()> {
    MEMORY_LIMIT.with_borrow(|limit| {
        let Some(limit) = limit else { return Ok(()) };
        match operands.iter().find(|x| x.layout.count() > limit.bytes / x.dtype().bytes() as u64) {
            Some(huge) => Err(limit.refusal(huge.layout.count(), huge.dtype())),
            None => Ok(()),
        }
    })
}

pub(crate) fn may_lack_values() -> bool {
    MEMORY_LIMIT.with_borrow(|limit| limit.as_ref().is_some_and(|it| it.may_lack_values))
}

/// Whether an op goes on without values, in place of this refusal.
#[cold]
pub(crate) fn goes_on_after(refusal: &Error) -> bool {
    refusal.kind() == ErrorKind::Limit && may_lack_values() && !stridewise_layout::has_failed()
}

impl Tensor {
    /// False for a tensor that has only a layout, like PyTorch's meta tensors.
    #[doc(hidden)]
    pub fn has_values(&self) -> bool {
        !self.storage.is_meta()
    }

    /// Such a tensor. `layout` has no gaps.
    #[doc(hidden)]
    pub fn without_values(device: &Device, dtype: DType, layout: Strided) -> Result<Tensor> {
        match isize::try_from(layout.count().saturating_mul(dtype.bytes() as u64) / 2) {
            Ok(_) if layout.count() < 1 << 58 => Ok(Tensor::meta(device, dtype, layout)),
            _ => Err(Error::limit(format!(
                "shape {:?} is past the limit of what an address reaches",
                layout.shape()
            ))),
        }
    }
}
