//! The flat memory that views share, and the one way in which a kernel gets at it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::backend::{Buffer, Input, Output};
use crate::limit::{self, Lease};
use crate::state::{ALLOCATIONS, is_tracing};
use crate::{DType, Device, Error, Result, Tensor, interrupt, tape};

pub(crate) struct Storage {
    pub device: Device,
    pub dtype: DType,
    pub length: usize,
    /// Whether it was made while a function was traced, and so has no elements.
    pub is_hollow: bool,
    buffer: RwLock<Buffer>,
    /// Counts writes, so that `backward` can tell when a value that it saved has changed.
    version: AtomicU64,
    _lease: Option<Lease>,
}

impl Storage {
    pub fn new(device: &Device, dtype: DType, length: usize, buffer: Buffer) -> Arc<Storage> {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        let (device, buffer, version) = (device.clone(), RwLock::new(buffer), AtomicU64::new(0));
        let _lease = Lease::take((length * dtype.bytes()) as u64);
        Arc::new(Storage { device, dtype, length, is_hollow: false, buffer, version, _lease })
    }

    pub fn hollow(device: &Device, dtype: DType, length: usize) -> Arc<Storage> {
        let (device, buffer, version) =
            (device.clone(), RwLock::new(Buffer(Box::new(()))), AtomicU64::new(0));
        Arc::new(Storage { device, dtype, length, is_hollow: true, buffer, version, _lease: None })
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

/// Locks up to seven operands and lends them to `kernel`. Every op comes through here.
///
/// Each storage is locked once, in order of address, so two threads never wait for each other.
/// A lock that a panic left poisoned is taken all the same: it guards only numbers.
#[inline]
pub fn launch<const WRITES: usize, const READS: usize, Answer>(
    writes: [&Tensor; WRITES],
    reads: [&Tensor; READS],
    kernel: impl FnOnce([Output; WRITES], [Input; READS]) -> Result<Answer>,
) -> Result<Answer> {
    const { assert!(WRITES + READS <= 7) };
    interrupt::check();
    limit::check_work(&reads)?;
    if is_tracing() || writes.iter().chain(&reads).any(|tensor| tensor.storage.is_hollow) {
        return Err(tape::has_no_values());
    }
    let operand = |place: usize| if place < WRITES { writes[place] } else { reads[place - WRITES] };
    let order = &mut [0, 1, 2, 3, 4, 5, 6][..WRITES + READS];
    order.sort_by_key(|&place| Arc::as_ptr(&operand(place).storage));
    for pair in order.windows(2) {
        let (place, first, second) = (pair[0], operand(pair[0]), operand(pair[1]));
        check_devices(first, second)?;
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
        let buffer = &tensor.storage.buffer;
        if place < WRITES {
            write_guards[place] = Some(buffer.write().unwrap_or_else(PoisonError::into_inner));
            tensor.storage.count_write();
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

#[inline]
pub(crate) fn check_devices(first: &Tensor, second: &Tensor) -> Result<()> {
    if first.device() == second.device() {
        return Ok(());
    }
    let [one, other] = [first, second].map(|tensor| tensor.device().name());
    let (one, other) = (one.min(other), one.max(other));
    Err(Error::new(format!("the tensors are on two devices, {one} and {other}"))
        .note("move one to the other with a.to(b.device())"))
}
