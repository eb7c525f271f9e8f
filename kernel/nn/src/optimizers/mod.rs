//! Rules for moving each parameter against its gradient.

mod adam;
mod clip;
mod plan;
mod schedule;
mod sgd;

use std::collections::BTreeMap;

pub use adam::{Adam, AdamW};
pub use clip::{clip_grad_norm_, clip_grad_value_};
pub use plan::Group;
pub use schedule::Schedule;
pub use sgd::Sgd;
use stridewise_tensor::{Error, Result, Tensor, run_op};

/// Adjusts parameters, in place, using the gradients that `backward` left in them.
pub trait Optimizer {
    /// The tensors that it adjusts.
    fn parameters(&self) -> &[Tensor];

    /// Moves each parameter that has a gradient.
    #[track_caller]
    fn step(&mut self);

    /// Forgets the gradients. Without this, each `backward` adds to the last.
    #[track_caller]
    fn zero_grad(&self) {
        run_op("zero_grad", &[], || {
            self.parameters().iter().for_each(Tensor::zero_grad);
            Ok(())
        })
    }

    /// All that it has learned from earlier steps, and its rate, by name.
    fn state(&self) -> Result<Vec<(String, Tensor)>> {
        Err(has_no_state())
    }

    /// Puts such a state back. On any mismatch, nothing has changed.
    fn load_state(&mut self, _state: &BTreeMap<String, Tensor>) -> Result<()> {
        Err(has_no_state())
    }
}

fn has_no_state() -> Error {
    Error::new("this optimizer does not say what its state is")
        .note("write state and load_state in its `impl Optimizer`")
}
