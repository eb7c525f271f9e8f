//! Stochastic gradient descent, the plainest way to train.

use std::collections::BTreeMap;

use stridewise_tensor::{Result, Tensor, no_grad, run_op};

use super::Optimizer;
use super::plan::{Plan, has_plan};

/// Gradient descent: `parameter -= rate · gradient`. Its [`rate`](crate::Rate) may be changed at any time.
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
    plan: Plan,
    momentum: f64,
    velocities: Vec<Option<Tensor>>,
}

// This gives it the field `rate`, which is the learning rate.
has_plan!(Sgd, plan);

impl Sgd {
    /// An optimizer for `parameters`, with no momentum.
    #[track_caller]
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> Sgd {
        Sgd {
            velocities: vec![None; parameters.len()],
            plan: Plan::new(parameters, rate),
            momentum: 0.0,
        }
    }

    /// Steps along a velocity instead: the gradient, plus `momentum` times the last velocity.
    #[must_use]
    pub fn momentum(self, momentum: f64) -> Sgd {
        let mut optimizer = Sgd { momentum, velocities: Vec::new(), ..self };
        optimizer.make_room();
        optimizer
    }

    /// Adds `weight_decay` times each parameter to its gradient.
    #[must_use]
    pub fn weight_decay(mut self, weight_decay: f64) -> Sgd {
        self.plan.weight_decay = weight_decay;
        self
    }

    fn make_room(&mut self) {
        let at_rest = |parameter: &Tensor| (self.momentum != 0.0).then(|| parameter.zeros_like());
        self.velocities.extend(self.plan.parameters[self.velocities.len()..].iter().map(at_rest));
    }

    fn own_state(&self) -> Vec<(String, Tensor)> {
        let named = |(number, velocity): (usize, &Option<Tensor>)| {
            Some((format!("{number}.momentum_buffer"), velocity.clone()?))
        };
        self.velocities.iter().enumerate().filter_map(named).collect()
    }
}

impl Optimizer for Sgd {
    fn parameters(&self) -> &[Tensor] {
        &self.plan.parameters
    }

    fn step(&mut self) {
        // A step is in place, so that the model sees it, and unrecorded, since no gradient is wanted of it.
        run_op("step", &[], || {
            no_grad(|| {
                for update in self.plan.next_step()? {
                    let mut direction = update.gradient.clone();
                    if update.weight_decay != 0.0 {
                        direction = &update.gradient + &update.parameter * update.weight_decay;
                    }
                    if let Some(velocity) = &self.velocities[update.number] {
                        direction = velocity.mul_(self.momentum).add_(direction).clone();
                    }
                    // parameter -= rate · direction
                    update.subtract_scaled(&direction);
                }
                Ok(())
            })
        })
    }

    fn state(&self) -> Result<Vec<(String, Tensor)>> {
        Ok(self.plan.state(self.own_state()))
    }

    fn load_state(&mut self, state: &BTreeMap<String, Tensor>) -> Result<()> {
        self.plan.load_state(self.own_state(), state)
    }
}
