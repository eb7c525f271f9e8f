//! The flat memory that views share.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::backend::Buffer;
use crate::limit::Lease;
use crate::state::ALLOCATIONS;
use crate::{DType, Device};

pub(crate) struct Storage {
    pub device: Device,
    pub dtype: DType,
    pub length: usize,
    /// Whether it has no elements, like PyTorch's meta tensors. Tracing a function makes such.
    pub is_meta: bool,
    pub buffer: RwLock<Buffer>,
    /// Counts writes, so that `backward` can tell when a value that it saved has changed.
    version: AtomicU64,
    _lease: Option<Lease>,
}

impl Storage {
    pub fn new(device: &Device, dtype: DType, length: usize, buffer: Buffer) -> Arc<Storage> {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        let (device, buffer, version) = (device.clone(), RwLock::new(buffer), AtomicU64::new(0));
        let _lease = Lease::take((length * dtype.bytes()) as u64);
        Arc::new(Storage { device, dtype, length, is_meta: false, buffer, version, _lease })
    }

    pub fn meta(device: &Device, dtype: DType, length: usize) -> Arc<Storage> {
        let (device, buffer, version) =
            (device.clone(), RwLock::new(Buffer(Box::new(()))), AtomicU64::new(0));
        Arc::new(Storage { device, dtype, length, is_meta: true, buffer, version, _lease: None })
    }

    pub fn count_write(&self) {
        self.version.fetch_add(1, Ordering::Relaxed);
    }

    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Relaxed)
    }

    pub fn into_buffer(self) -> Buffer {
        self.buffer.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
