//! What every op does around its own work: it names itself in errors, and tells the observers.

use std::panic::Location;

use stridewise_layout::{deferring, has_failed, raise};

use crate::observe::{Event, notify};
use crate::{DType, Device, OrPanic, Result, Strided, Tensor};

/// Runs `body` as the op `name`. If it returns an error, or any op within it fails, that panics at
/// the caller's line, or ends the [`attempt`](crate::attempt) that the caller is in.
///
/// Within `body`, the first error is remembered, and later ops are skipped and return a
/// placeholder. So ops can return plain tensors, and formulas need no `?`.
///
/// ```
/// # use stridewise_tensor::{Tensor, attempt, run_op};
/// let swish = |x: &Tensor, gate: &Tensor| run_op("swish", &[x, gate], || Ok(x * gate.sigmoid()));
/// let error = attempt(|| swish(&Tensor::ones([2]), &Tensor::ones([3]))).unwrap_err();
/// assert_eq!((error.op(), error.shapes()), (Some("swish"), &[vec![2], vec![3]][..]));
/// ```
#[inline]
#[track_caller]
pub fn run_op<T: Placeholder>(
    name: &'static str,
    inputs: &[&Tensor],
    body: impl FnOnce() -> Result<T>,
) -> T {
    if has_failed() {
        return T::placeholder();
    }
    let entered = notify(Event::Enter { op: name, inputs, caller: Location::caller() });
    let outcome = entered.and_then(|()| deferring(body));
    _ = notify(Event::Leave);
    outcome.map_err(|error| error.in_op(name, shapes_of(inputs))).or_raise()
}

#[cold]
fn shapes_of(tensors: &[&Tensor]) -> Vec<Vec<usize>> {
    tensors.iter().map(|tensor| tensor.shape().to_vec()).collect()
}

/// Turns a `Result` into its value, as an op does.
pub trait OrRaise<T> {
    /// The value. An error is raised, and if that does not panic, the result is a placeholder.
    #[track_caller]
    fn or_raise(self) -> T;
}

impl<T: Placeholder> OrRaise<T> for Result<T> {
    #[inline]
    fn or_raise(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => {
                raise(error);
                T::placeholder()
            }
        }
    }
}

/// What an op can return.
pub trait Placeholder {
    /// Stands for the result of an op that has failed.
    fn placeholder() -> Self;
}

impl Placeholder for Tensor {
    #[cold]
    fn placeholder() -> Tensor {
        Tensor::meta(&Device::reference(), DType::F32, Strided::row_major(&[]).or_panic())
    }
}

impl Placeholder for f64 {
    fn placeholder() -> f64 {
        f64::NAN
    }
}

impl<T> Placeholder for Vec<T> {
    fn placeholder() -> Vec<T> {
        Vec::new()
    }
}

impl<A: Placeholder, B: Placeholder> Placeholder for (A, B) {
    fn placeholder() -> (A, B) {
        (A::placeholder(), B::placeholder())
    }
}

impl Placeholder for () {
    fn placeholder() {}
}
