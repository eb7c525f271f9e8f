//! Rules for moving each parameter against its gradient.

mod adam;
mod sgd;

pub use adam::{Adam, AdamW};
pub use sgd::Sgd;
use stridewise_tensor::{Error, OrPanic, Tensor};

/// Adjusts parameters, in place, using the gradients that `backward` left in them.
pub trait Optimizer {
    /// The tensors that it adjusts.
    fn parameters(&self) -> &[Tensor];

    /// Moves each parameter that has a gradient.
    #[track_caller]
    fn step(&mut self);

    /// Forgets the gradients. Without this, each `backward` adds to the last.
    fn zero_grad(&self) {
        self.parameters().iter().for_each(Tensor::zero_grad);
    }
}

/// Each parameter's gradient, if it has one. With none at all, a step would silently do nothing.
#[track_caller]
fn gradients(parameters: &[Tensor]) -> Vec<Option<Tensor>> {
    let gradients: Vec<_> = parameters.iter().map(|parameter| parameter.try_grad().ok()).collect();
    if gradients.iter().all(Option::is_none) {
        return Err(Error::gradient("step(): no parameter has a gradient")
            .note("the order is zero_grad(), then backward() on the loss, then step()")
            .note("if you moved the model or made it again, make its optimizer again"))
        .or_panic();
    }
    gradients
}
