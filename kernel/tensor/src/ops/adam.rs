//! One step of Adam: the formula, and a device's own kernel where it has one.

use crate::backend::{AdamStep, launch};
use crate::observe::{Event, notify};
use crate::state::is_tracing;
use crate::tape::variable;
use crate::{DType, Operand, Tensor, no_grad, run_op};

impl AdamStep {
    /// Updates `state`, which is the parameter and the two running means.
    #[track_caller]
    pub fn apply(&self, state: [&Tensor; 3], gradient: &Tensor) {
        let suits_kernel = |x: &&Tensor| {
            x.dtype() == DType::F32 && x.is_contiguous() && x.shape() == gradient.shape()
        };
        run_op("adam", &[state[0], gradient], || {
            let gradient = &gradient.contiguous();
            let suits = state.iter().chain([&gradient]).all(suits_kernel) && gradient.numel() > 0;
            let device = gradient.device();
            let is_done = suits
                && !is_tracing()
                && launch(state, [gradient], |state, [g]| device.adam(self, state, g))?;
            if is_done {
                let count = gradient.layout().count();
                // Four numbers are read and three are written, with 12 ops between.
                return notify(Event::OtherWork {
                    operands: &state,
                    bytes: 28 * count,
                    flops: 12 * count,
                });
            }
            let biases = self.biases().map(|bias| bias.promote(gradient));
            self.formula(state, gradient, &variable(self.rate, gradient), biases.each_ref());
            Ok(())
        })
    }

    /// The same for a compiled function, in which a number cannot change from run to run. `rate`
    /// and `biases` take the place of the step's own. `biases` are those of the last step, and are moved on too.
    #[doc(hidden)]
    #[track_caller]
    pub fn apply_counting(
        &self,
        state: [&Tensor; 3],
        gradient: &Tensor,
        rate: &Tensor,
        biases: [&Tensor; 2],
    ) {
        run_op("adam", &[state[0], gradient], || {
            for (bias, beta) in biases.into_iter().zip(self.betas) {
                bias.mul_(beta).add_(1.0 - beta);
            }
            self.formula(state, gradient, rate, biases);
            Ok(())
        })
    }

    fn formula(
        &self,
        [parameter, mean, square]: [&Tensor; 3],
        g: &Tensor,
        rate: &Tensor,
        biases: [&Tensor; 2],
    ) {
        let [beta1, beta2] = self.betas;
        no_grad(|| {
            mean.mul_(beta1).add_(g * (1.0 - beta1));
            square.mul_(beta2).add_(g * g * (1.0 - beta2));
            let spread = (square / biases[1]).sqrt() + self.epsilon;
            parameter.sub_(mean * rate / biases[0] / spread);
        });
    }
}
