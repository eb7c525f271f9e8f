//! How an error travels, so that ops can return plain tensors and still read like formulas.
//!
//! An op that fails calls [`raise`]. What that does depends on where the op was called:
//!
//! - in your own code, it panics at your line;
//! - within [`attempt`], it ends the closure, and `attempt` returns the error;
//! - within another op, the error is kept for later, as a float keeps a NaN. Each further op does
//!   nothing, and when the outer op's formula is through, that op raises the error in its turn.
//!
//! The last way needs no unwinding, which WebAssembly lacks. There `attempt` uses it too.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use crate::{Error, Result};

/// What becomes of an error that is raised now.
#[derive(Clone, Copy)]
struct Mode {
    is_deferring: bool,
    is_attempting: bool,
    has_failed: bool,
}

type PanicNote = Option<Rc<dyn Fn() -> String>>;

thread_local! {
    static MODE: Cell<Mode> =
        const { Cell::new(Mode { is_deferring: false, is_attempting: false, has_failed: false }) };
    static DEFERRED: RefCell<Option<Error>> = const { RefCell::new(None) };
    static PANIC_NOTE: RefCell<PanicNote> = const { RefCell::new(None) };
}

/// Puts the mode back, even after a panic.
struct Restore(Mode);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        MODE.set(self.0);
    }
}

/// Runs `work`, and returns the error of the first op that fails in it, which would have panicked.
///
/// ```
/// # use stridewise_layout::{Layout, attempt};
/// let layout = Layout::parse("(2,3):(3,1)").unwrap();
/// assert_eq!(attempt(|| layout.offset_of(&[1, 2])), Ok(5));
/// assert!(attempt(|| layout.offset_of(&[9, 9])).is_err());
/// ```
pub fn attempt<T>(work: impl FnOnce() -> T) -> Result<T> {
    if cfg!(not(panic = "unwind")) {
        return deferring(|| Ok(work()));
    }
    so_far()?;
    let _restore =
        Restore(MODE.replace(Mode { is_deferring: false, is_attempting: true, has_failed: false }));
    // An error that is caught here is no panic of the code around it, and gets no note from there.
    let outer_note = PANIC_NOTE.take();
    let outcome = catch_unwind(AssertUnwindSafe(work));
    PANIC_NOTE.set(outer_note);
    outcome.map_err(|payload| *payload.downcast().unwrap_or_else(|other| resume_unwind(other)))
}

/// Runs `work` to its end, and returns the first error that was raised in it, or else its own.
#[doc(hidden)]
#[inline]
pub fn deferring<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    so_far()?;
    let outer = Restore(MODE.get());
    MODE.set(Mode { is_deferring: true, ..outer.0 });
    let result = work();
    so_far().and(result)
}

/// Runs a user's closure from within an op, so that a mistake in it panics at its own line.
#[doc(hidden)]
pub fn as_caller<T>(work: impl FnOnce() -> T) -> Result<T> {
    if cfg!(not(panic = "unwind")) {
        return deferring(|| Ok(work()));
    }
    so_far()?;
    let outer = Restore(MODE.get());
    MODE.set(Mode { is_deferring: false, ..outer.0 });
    Ok(work())
}

/// Whether an error has been kept for later.
#[doc(hidden)]
#[inline]
pub fn has_failed() -> bool {
    MODE.get().has_failed
}

/// That error. Ask for it before you rely on the shape or the values of an op's result.
#[doc(hidden)]
#[inline]
pub fn so_far() -> Result<()> {
    if has_failed() { Err(deferred()) } else { Ok(()) }
}

#[cold]
fn deferred() -> Error {
    DEFERRED.with_borrow(Option::clone).expect("an error is kept whenever the flag is set")
}

/// Panics at the caller's line, or ends an attempt, or keeps the error for later.
#[doc(hidden)]
#[cold]
#[track_caller]
pub fn raise(error: Error) {
    match MODE.get() {
        Mode { has_failed: true, .. } => {}
        mode @ Mode { is_deferring: true, .. } => {
            DEFERRED.set(Some(error));
            MODE.set(Mode { has_failed: true, ..mode });
        }
        _ => panic_with(error),
    }
}

/// Like `unwrap`, but the panic is the explanation alone, and [`attempt`] can catch it.
pub trait OrPanic<T> {
    /// The value, or a panic at the caller's line.
    #[track_caller]
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T> {
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic_with(error),
        }
    }
}

/// Apart from the generic code, which every notebook cell would compile again.
#[cold]
#[track_caller]
fn panic_with(error: Error) -> ! {
    let error = so_far().err().unwrap_or(error);
    let error = match PANIC_NOTE.with_borrow(Option::clone) {
        Some(note) => error.note(note()),
        None => error,
    };
    if MODE.get().is_attempting {
        // Unlike `panic!`, this prints nothing.
        resume_unwind(Box::new(error));
    }
    panic!("{error}")
}

/// Runs `work`. If an error becomes a panic in there, `note` adds a line to it.
#[doc(hidden)]
pub fn with_panic_note<T>(note: impl Fn() -> String + 'static, work: impl FnOnce() -> T) -> T {
    struct RestoreNote(PanicNote);
    impl Drop for RestoreNote {
        fn drop(&mut self) {
            PANIC_NOTE.set(self.0.take());
        }
    }
    let _restore = RestoreNote(PANIC_NOTE.replace(Some(Rc::new(note))));
    work()
}
