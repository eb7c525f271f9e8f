//! All the global state there is: the default device and generator, grad mode, the memory limit,
//! the observers, a census that is being taken, spare memory, a count of allocations, the
//! helper threads and the interrupt flag.

use std::cell::{Cell, RefCell};
use std::sync::{LazyLock, Mutex, PoisonError, RwLock};

use rayon::ThreadPool;

use crate::backend::cpu::threads::start_helpers;
use crate::backend::memory::Spares;
use crate::observe::Observer;
use crate::tape::with_recording;
use crate::{Device, Error, Generator, MemoryLimit, OrPanic, Tensor};

static DEFAULT_DEVICE: LazyLock<RwLock<Device>> = LazyLock::new(|| RwLock::new(Device::cpu()));
static DEFAULT_GENERATOR: Mutex<Generator> = Mutex::new(Generator::new(0));
pub(crate) static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(start_helpers);

thread_local! {
    pub(crate) static SPARE_MEMORY: RefCell<Spares> = const { RefCell::new(Spares::new()) };
    pub(crate) static OBSERVERS: RefCell<Vec<Box<dyn Observer>>> = const { RefCell::new(Vec::new()) };
    /// Whether there is any, which is quicker to ask.
    pub(crate) static IS_OBSERVED: Cell<bool> = const { Cell::new(false) };
    pub(crate) static IS_TRACING: Cell<bool> = const { Cell::new(false) };
    pub(crate) static CENSUS: RefCell<Option<Vec<Tensor>>> = const { RefCell::new(None) };
    pub(crate) static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    /// The storages that `lend.rs` has lent to a closure that is still running.
    pub(crate) static LENT: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    /// While a checkpoint runs again, the generator that takes the place of the default one.
    pub(crate) static REPLAY: RefCell<Option<Generator>> = const { RefCell::new(None) };
    static GRAD_ENABLED: Cell<bool> = const { Cell::new(true) };
    pub(crate) static MEMORY_LIMIT: RefCell<Option<MemoryLimit>> = const { RefCell::new(None) };
}

/// Calls its closure when it is dropped. That puts state back even after a panic, from which a
/// notebook carries on.
pub(crate) struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Makes new tensors live on `device`. Existing ones stay where they are.
pub fn set_default_device(device: &Device) {
    *DEFAULT_DEVICE.write().unwrap_or_else(PoisonError::into_inner) = device.clone();
}

/// Where new tensors go.
pub fn default_device() -> Device {
    if is_tracing() {
        return with_recording(|recording| recording.device.clone());
    }
    DEFAULT_DEVICE.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Restarts the generator behind `Tensor::rand`, new layers and shuffling. It begins at seed 0.
///
/// ```
/// # use stridewise_tensor::{Tensor, manual_seed};
/// manual_seed(7);
/// let first = Tensor::randn([3]);
/// manual_seed(7);
/// assert_eq!(Tensor::randn([3]), first);
/// ```
#[track_caller]
pub fn manual_seed(seed: u64) {
    if is_tracing() {
        let error = Error::new("manual_seed in a compiled function would act only once");
        return Err(error.note("call it between runs, or draw from Generator::new(seed)"))
            .or_panic();
    }
    with_default_generator(|generator| *generator = Generator::new(seed));
}

/// The state of that generator. Given to [`manual_seed`], it goes on from here.
pub fn rng_state() -> u64 {
    with_default_generator(|generator| generator.state())
}

fn with_default_generator<T>(work: impl FnOnce(&mut Generator) -> T) -> T {
    REPLAY.with_borrow_mut(|replay| match replay {
        Some(generator) => work(generator),
        None => work(&mut DEFAULT_GENERATOR.lock().unwrap_or_else(PoisonError::into_inner)),
    })
}

/// Whether `backward` is running a [`checkpoint`](crate::checkpoint)'s function for the second time.
pub fn is_recomputing() -> bool {
    REPLAY.with_borrow(Option::is_some)
}

/// The bytes of freed buffers that this thread keeps, to use them again.
#[doc(hidden)]
pub fn spare_bytes() -> usize {
    SPARE_MEMORY.with_borrow(|spares| spares.iter().map(|(bytes, _)| bytes).sum())
}

/// A fresh generator that the default one has seeded, so that no lock is held while drawing.
pub(crate) fn default_generator() -> Generator {
    with_default_generator(Generator::fork)
}

/// Runs `work` without recording anything for `backward`, on this thread.
///
/// ```
/// # use stridewise_tensor::{Tensor, no_grad};
/// let weight = Tensor::ones([2]).requires_grad();
/// assert!(!no_grad(|| &weight * 2.0).is_tracked());
/// ```
pub fn no_grad<T>(work: impl FnOnce() -> T) -> T {
    with_grad(false, work)
}

/// Runs `work` with recording switched on or off.
#[doc(hidden)]
pub fn with_grad<T>(is_enabled: bool, work: impl FnOnce() -> T) -> T {
    let before = GRAD_ENABLED.replace(is_enabled);
    let _restore = Finally(|| GRAD_ENABLED.set(before));
    work()
}

/// False within [`no_grad`].
#[doc(hidden)]
pub fn is_grad_enabled() -> bool {
    GRAD_ENABLED.get()
}

/// Whether this thread is tracing a function, so that ops only write their kernels down.
#[inline]
#[doc(hidden)]
pub fn is_tracing() -> bool {
    IS_TRACING.get()
}

/// How many storages this thread has made so far.
///
/// ```
/// # use stridewise_tensor::{Tensor, allocations};
/// let (x, before) = (Tensor::ones([2, 3]), allocations());
/// let _ = x.t().exp();
/// assert_eq!(allocations() - before, 1);
/// ```
pub fn allocations() -> u64 {
    ALLOCATIONS.get()
}

/// Stops a running computation between two ops, by unwinding, so that no value is lost.
pub mod interrupt {
    use std::sync::atomic::{AtomicBool, Ordering};

    static REQUESTED: AtomicBool = AtomicBool::new(false);

    /// The payload with which an interrupted thread unwinds.
    #[derive(Debug)]
    #[doc(hidden)]
    pub struct Interrupted;

    /// Sets or clears the flag. While it is set, every op on every thread unwinds.
    #[doc(hidden)]
    pub fn request(stop: bool) {
        REQUESTED.store(stop, Ordering::Relaxed);
    }

    /// Unwinds if the flag is set. The kernel puts a call to this in a cell's own loops.
    #[inline]
    pub fn check() {
        if REQUESTED.load(Ordering::Relaxed) {
            unwind();
        }
    }

    #[cold]
    fn unwind() {
        if !std::thread::panicking() {
            std::panic::panic_any(Interrupted);
        }
    }
}
