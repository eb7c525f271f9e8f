//! Stochastic gradient descent, the plainest way to train.

use stridewise_tensor::{OrPanic, Tensor, no_grad};

use super::{Optimizer, gradients};
use crate::audit::check_optimizable;
use crate::rate::{Rate, has_rate, subtract_scaled};

/// Gradient descent: `parameter -= rate · gradient`. Its [`rate`](Rate) may be changed at any time.
///
/// ```
/// # use stridewise_nn::{Optimizer, Sgd};
/// # use stridewise_tensor::Tensor;
/// let x = Tensor::from(3.0).requires_grad();
/// (&x * &x).backward();
/// Sgd::new(vec![x.clone()], 0.25).step();
/// assert_eq!(x.item(), 1.5);
/// ```
#[derive(Debug)]
pub struct Sgd {
    learning: Rate,
    momentum: f64,
    parameters: Vec<Tensor>,
    velocities: Vec<Option<Tensor>>,
}

// This gives it the field `rate`, which is the learning rate.
has_rate!(Sgd, learning, "a learning rate");

impl Sgd {
    /// An optimizer for `parameters`, with no momentum.
    #[track_caller]
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> Sgd {
        check_optimizable(&parameters).or_panic();
        let velocities = vec![None; parameters.len()];
        Sgd { learning: Rate::new(rate), momentum: 0.0, velocities, parameters }
    }

    /// Steps along a velocity instead: the gradient, plus `momentum` times the last velocity.
    #[must_use]
    pub fn momentum(self, momentum: f64) -> Sgd {
        let at_rest = |parameter: &Tensor| (momentum != 0.0).then(|| parameter.zeros_like());
        Sgd { momentum, velocities: self.parameters.iter().map(at_rest).collect(), ..self }
    }
}

impl Optimizer for Sgd {
    fn parameters(&self) -> &[Tensor] {
        &self.parameters
    }

    fn step(&mut self) {
        let rate = self.rate;
        let states = self.parameters.iter().zip(&mut self.velocities);
        for ((parameter, velocity), gradient) in states.zip(gradients(&self.parameters)) {
            let Some(mut direction) = gradient else { continue };
            if let Some(velocity) = velocity {
                direction = velocity.mul_(self.momentum).add_(direction).clone();
            }
            // parameter -= rate · direction. It is in place, so that the model sees it, and
            // unrecorded, since no gradient is wanted of it.
            no_grad(|| subtract_scaled(parameter, rate, &direction));
        }
    }
}
