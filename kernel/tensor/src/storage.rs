//! The flat memory that views share.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::backend::Buffer;
use crate::limit::Lease;
use crate::observe::{Event, notify};
use crate::state::ALLOCATIONS;
use crate::{DType, Device};

pub(crate) struct Storage {
    pub device: Device,
    pub bytes: usize,
    /// Whether it has no elements, like PyTorch's meta tensors. Tracing a function makes such.
    is_meta: AtomicBool,
    pub buffer: RwLock<Buffer>,
    /// Counts writes, so that `backward` can tell when a value that it saved has changed.
    version: AtomicU64,
    _lease: Option<Lease>,
}

impl Storage {
    pub fn new(device: &Device, dtype: DType, length: usize, buffer: Buffer) -> Arc<Storage> {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        let (device, buffer, version) = (device.clone(), RwLock::new(buffer), AtomicU64::new(0));
        let bytes = length * dtype.bytes();
        let _lease = Lease::take(bytes as u64);
        let storage =
            Arc::new(Storage { device, bytes, is_meta: false.into(), buffer, version, _lease });
        _ = notify(Event::Allocate { storage: Arc::as_ptr(&storage).addr(), bytes });
        storage
    }

    pub fn meta(device: &Device, dtype: DType, length: usize) -> Arc<Storage> {
        let (device, buffer, version) =
            (device.clone(), RwLock::new(Buffer(Box::new(()))), AtomicU64::new(0));
        let bytes = length.saturating_mul(dtype.bytes());
        Arc::new(Storage { device, bytes, is_meta: true.into(), buffer, version, _lease: None })
    }

    #[inline]
    pub fn is_meta(&self) -> bool {
        self.is_meta.load(Ordering::Relaxed)
    }

    /// A write whose values are not known leaves none of the storage's known.
    pub fn forget_values(&self) {
        self.is_meta.store(true, Ordering::Relaxed);
        self.count_write();
    }

    pub fn count_write(&self) {
        self.version.fetch_add(1, Ordering::Relaxed);
    }

    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Relaxed)
    }

    /// Leaves the storage without elements, so only its last owner may call this.
    pub fn take_buffer(&self) -> Buffer {
        let mut buffer = self.buffer.write().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut buffer, Buffer(Box::new(())))
    }
}

impl Drop for Storage {
    #[inline]
    fn drop(&mut self) {
        if !self.is_meta() {
            _ = notify(Event::Free { storage: std::ptr::from_ref(self).addr(), bytes: self.bytes });
        }
    }
}
