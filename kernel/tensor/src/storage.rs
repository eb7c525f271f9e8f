//! The flat memory that views share, and the one way in which a kernel gets at it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::backend::{Buffer, Input, Output};
use crate::limit::{self, Lease};
use crate::{DType, Device, Error, Result, Tensor, interrupt};

pub(crate) struct Storage {
    pub device: Device,
    pub dtype: DType,
    pub length: usize,
    buffer: RwLock<Buffer>,
    /// Counts writes, so that `backward` can tell when a value that it saved has changed.
    version: AtomicU64,
    _lease: Option<Lease>,
}

impl Storage {
    pub fn new(device: &Device, dtype: DType, length: usize, buffer: Buffer) -> Arc<Storage> {
        let (device, buffer) = (device.clone(), RwLock::new(buffer));
        let _lease = Lease::take((length * dtype.bytes()) as u64);
        Arc::new(Storage { device, dtype, length, buffer, version: AtomicU64::new(0), _lease })
    }

    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Relaxed)
    }

    pub fn into_buffer(self) -> Buffer {
        self.buffer.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Locks up to four operands and lends them to `kernel`. Every op comes through here.
///
/// Each storage is locked once, in order of address, so two threads never wait for each other.
/// A lock that a panic left poisoned is taken all the same: it guards only numbers.
#[inline]
pub fn launch<const WRITES: usize, const READS: usize, Answer>(
    writes: [&Tensor; WRITES],
    reads: [&Tensor; READS],
    kernel: impl FnOnce([Output; WRITES], [Input; READS]) -> Result<Answer>,
) -> Result<Answer> {
    const { assert!(WRITES + READS <= 4) };
    interrupt::check();
    limit::check_work(&reads)?;
    let operand = |place: usize| if place < WRITES { writes[place] } else { reads[place - WRITES] };
    let order = &mut [0, 1, 2, 3][..WRITES + READS];
    order.sort_by_key(|&place| Arc::as_ptr(&operand(place).storage));
    for pair in order.windows(2) {
        let (place, first, second) = (pair[0], operand(pair[0]), operand(pair[1]));
        if first.device() != second.device() {
            let [one, other] = [first, second].map(|tensor| tensor.device().name());
            let (one, other) = (one.min(other), one.max(other));
            return Err(Error::new(format!("the tensors are on two devices, {one} and {other}"))
                .note("move one to the other with a.to(b.device())"));
        }
        if place < WRITES && first.shares_storage(second) {
            return Err(Error::new("a kernel cannot write to a storage that it also reads"));
        }
    }

    let mut write_guards = [const { None }; WRITES];
    let mut read_guards = [const { None }; READS];
    for (turn, &place) in order.iter().enumerate() {
        let tensor = operand(place);
        if turn > 0 && tensor.shares_storage(operand(order[turn - 1])) {
            continue;
        }
        let Storage { buffer, version, .. } = &*tensor.storage;
        if place < WRITES {
            write_guards[place] = Some(buffer.write().unwrap_or_else(PoisonError::into_inner));
            version.fetch_add(1, Ordering::Relaxed);
        } else {
            read_guards[place - WRITES] =
                Some(buffer.read().unwrap_or_else(PoisonError::into_inner));
        }
    }

    let mut write_guards = write_guards.iter_mut().flatten();
    let outputs = writes.map(|tensor| {
        let buffer = write_guards.next().expect("each output was locked");
        Output { buffer, layout: &tensor.layout, dtype: tensor.dtype() }
    });
    let inputs = reads.map(|tensor| {
        let mut sharers = reads.iter().zip(&read_guards).filter(|(t, _)| t.shares_storage(tensor));
        let buffer =
            sharers.find_map(|(_, guard)| guard.as_deref()).expect("each input was locked");
        Input { buffer, layout: &tensor.layout, dtype: tensor.dtype() }
    });
    kernel(outputs, inputs)
}
