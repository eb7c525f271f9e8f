//! Adam, and Adam with weight decay. The formula of one step is in the tensor crate, `ops/adam.rs`.

use std::collections::BTreeMap;

use stridewise_tensor::backend::AdamStep;
use stridewise_tensor::tape::variable;
use stridewise_tensor::{Operand, Result, Tensor, is_tracing, no_grad, run_op};

use super::Optimizer;
use super::plan::{Plan, Update, has_plan};
use crate::saving::{number, whole_number};

/// Gradient descent in which each number moves by about `rate`, whatever its gradient's size.
///
/// ```
/// # use stridewise_nn::{Adam, Optimizer};
/// # use stridewise_tensor::Tensor;
/// let x = Tensor::zeros([2]).requires_grad();
/// (&x * Tensor::from([0.01, -500.0])).sum().backward();
/// Adam::new(vec![x.clone()], 0.1).step();
/// assert!(x.allclose(&Tensor::from([-0.1, 0.1]), 1e-5));
/// ```
#[derive(Debug)]
pub struct Adam {
    plan: Plan,
    betas: [f64; 2],
    histories: Vec<History>,
}

/// Running means of one parameter's gradient and of its square.
#[derive(Debug)]
struct History {
    mean: Tensor,
    square: Tensor,
    steps: u64,
    /// Once a step has been compiled, these take the place of `steps`.
    biases: Option<[Tensor; 2]>,
}

has_plan!(Adam, plan);

impl Adam {
    /// An optimizer for `parameters`, with PyTorch's defaults for everything but the rate.
    #[track_caller]
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> Adam {
        let mut adam =
            Adam { plan: Plan::new(parameters, rate), betas: [0.9, 0.999], histories: Vec::new() };
        adam.make_room();
        adam
    }

    /// Sets how much survives a step of the gradient's running mean, and of its square's.
    #[must_use]
    pub fn betas(self, of_mean: f64, of_square: f64) -> Adam {
        Adam { betas: [of_mean, of_square], ..self }
    }

    fn make_room(&mut self) {
        let blank = |like: &Tensor| History {
            mean: like.zeros_like(),
            square: like.zeros_like(),
            steps: 0,
            biases: None,
        };
        self.histories.extend(self.plan.parameters[self.histories.len()..].iter().map(blank));
    }

    fn apply(&mut self, update: &Update, gradient: &Tensor) {
        let History { mean, square, steps, biases } = &mut self.histories[update.number];
        let step =
            AdamStep { rate: update.rate, betas: self.betas, epsilon: 1e-8, number: *steps + 1 };
        // A compiled step would keep one `number` for ever, so it counts in tensors instead.
        if (is_tracing() || update.factor.is_some()) && biases.is_none() {
            *biases = Some(biases_after(*steps, self.betas, mean));
        }
        let state = [&update.parameter, &*mean, &*square];
        match biases {
            Some(biases) => step.apply_counting(
                state,
                gradient,
                &update.scheduled(update.rate),
                biases.each_ref(),
            ),
            None => step.apply(state, gradient),
        }
        *steps += 1;
    }

    /// The names are PyTorch's. The biases are listed for the parameters that are `counting` in them.
    fn own_state(&self, counting: impl Fn(usize) -> bool) -> Vec<(String, Tensor)> {
        let mut state = Vec::new();
        for (place, History { mean, square, steps, biases }) in self.histories.iter().enumerate() {
            let mut own = vec![
                ("exp_avg", mean.clone()),
                ("exp_avg_sq", square.clone()),
                ("step", number(*steps as i64)),
            ];
            if counting(place) {
                let biases =
                    biases.clone().unwrap_or_else(|| biases_after(*steps, self.betas, mean));
                own.extend(["bias_correction1", "bias_correction2"].into_iter().zip(biases));
            }
            state.extend(own.into_iter().map(|(name, tensor)| (format!("{place}.{name}"), tensor)));
        }
        state
    }
}

fn biases_after(steps: u64, betas: [f64; 2], like: &Tensor) -> [Tensor; 2] {
    AdamStep { rate: 0.0, betas, epsilon: 0.0, number: steps }
        .biases()
        .map(|bias| bias.promote(like))
}

impl Optimizer for Adam {
    fn parameters(&self) -> &[Tensor] {
        &self.plan.parameters
    }

    fn step(&mut self) {
        run_op("step", &[], || {
            for update in self.plan.next_step()? {
                match update.weight_decay {
                    0.0 => self.apply(&update, &update.gradient),
                    decay => {
                        self.apply(&update, &(&update.gradient + update.parameter.detach() * decay))
                    }
                }
            }
            Ok(())
        })
    }

    fn state(&self) -> Result<Vec<(String, Tensor)>> {
        Ok(self.plan.state(self.own_state(|place| self.histories[place].biases.is_some())))
    }

    fn load_state(&mut self, state: &BTreeMap<String, Tensor>) -> Result<()> {
        let saved = |place: usize, name: &str| state.get(&format!("{place}.{name}"));
        self.plan.load_state(
            self.own_state(|place| saved(place, "bias_correction1").is_some()),
            state,
        )?;
        for (place, History { mean, steps, biases, .. }) in self.histories.iter_mut().enumerate() {
            *steps = saved(place, "step").map_or(Ok(0), whole_number)? as u64;
            // The rate has changed too, so a compiled step is traced again, and finds these.
            let counted = saved(place, "bias_correction1").zip(saved(place, "bias_correction2"));
            *biases =
                counted.map(|pair| <[_; 2]>::from(pair).map(|bias| bias.to(mean.device()).copy()));
        }
        Ok(())
    }
}

/// Adam that also shrinks each parameter a little at each step, whatever its gradient's size.
///
/// ```
/// # use stridewise_nn::{AdamW, Optimizer};
/// # use stridewise_tensor::Tensor;
/// let x = Tensor::from(8.0).requires_grad();
/// (&x * 0).backward();
/// AdamW::new(vec![x.clone()], 0.5).weight_decay(0.25).step();
/// assert_eq!(x.item(), 7.0);
/// ```
#[derive(Debug)]
pub struct AdamW {
    adam: Adam,
}

has_plan!(AdamW, adam.plan);

impl AdamW {
    /// An optimizer for `parameters`, with PyTorch's weight decay of 0.01.
    #[track_caller]
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> AdamW {
        AdamW { adam: Adam::new(parameters, rate) }.weight_decay(0.01)
    }

    /// Makes a step take `rate · weight_decay` of each parameter away.
    #[must_use]
    pub fn weight_decay(mut self, weight_decay: f64) -> AdamW {
        self.adam.plan.weight_decay = weight_decay;
        self
    }

    /// See [`Adam::betas`].
    #[must_use]
    pub fn betas(self, of_mean: f64, of_square: f64) -> AdamW {
        AdamW { adam: self.adam.betas(of_mean, of_square) }
    }

    fn make_room(&mut self) {
        self.adam.make_room();
    }
}

impl Optimizer for AdamW {
    fn parameters(&self) -> &[Tensor] {
        self.adam.parameters()
    }

    fn step(&mut self) {
        run_op("step", &[], || {
            for update in self.adam.plan.next_step()? {
                let shrinkage = update.rate * update.weight_decay;
                let kept = match update.factor {
                    Some(_) => 1.0 - update.scheduled(shrinkage),
                    None => variable(1.0 - shrinkage, &update.parameter),
                };
                no_grad(|| update.parameter.mul_(kept));
                self.adam.apply(&update, &update.gradient);
            }
            Ok(())
        })
    }

    fn state(&self) -> Result<Vec<(String, Tensor)>> {
        self.adam.state()
    }

    fn load_state(&mut self, state: &BTreeMap<String, Tensor>) -> Result<()> {
        self.adam.load_state(state)
    }
}
