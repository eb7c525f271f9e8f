//! Adam, and Adam with weight decay. The formula of one step is in the tensor crate, `ops/adam.rs`.

use stridewise_tensor::backend::AdamStep;
use stridewise_tensor::tape::variable;
use stridewise_tensor::{Operand, OrPanic, Tensor, is_tracing, no_grad};

use super::{Optimizer, gradients};
use crate::audit::check_optimizable;
use crate::rate::{Rate, has_rate};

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
    learning: Rate,
    betas: [f64; 2],
    parameters: Vec<Tensor>,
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

has_rate!(Adam, learning, "a learning rate");

impl Adam {
    /// An optimizer for `parameters`, with PyTorch's defaults for everything but the rate.
    #[track_caller]
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> Adam {
        check_optimizable(&parameters).or_panic();
        let blank = |like: &Tensor| History {
            mean: like.zeros_like(),
            square: like.zeros_like(),
            steps: 0,
            biases: None,
        };
        let histories = parameters.iter().map(blank).collect();
        Adam { learning: Rate::new(rate), betas: [0.9, 0.999], histories, parameters }
    }

    /// Sets how much survives a step of the gradient's running mean, and of its square's.
    #[must_use]
    pub fn betas(self, of_mean: f64, of_square: f64) -> Adam {
        Adam { betas: [of_mean, of_square], ..self }
    }
}

impl Optimizer for Adam {
    fn parameters(&self) -> &[Tensor] {
        &self.parameters
    }

    fn step(&mut self) {
        let rate = self.rate;
        let states = self.parameters.iter().zip(&mut self.histories);
        for ((parameter, history), gradient) in states.zip(gradients(&self.parameters)) {
            let Some(gradient) = gradient else { continue };
            let History { mean, square, steps, biases } = history;
            let step = AdamStep { rate, betas: self.betas, epsilon: 1e-8, number: *steps + 1 };
            // A compiled step would keep one `number` for ever, so it counts in tensors instead.
            if is_tracing() && biases.is_none() {
                let so_far = AdamStep { number: *steps, ..step }.biases();
                *biases = Some(so_far.map(|bias| bias.promote(parameter)));
            }
            let state = [parameter, &*mean, &*square];
            match biases {
                Some(biases) => step.apply_counting(state, &gradient, biases.each_ref()),
                None => step.apply(state, &gradient),
            }
            *steps += 1;
        }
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
    weight_decay: f64,
    adam: Adam,
}

has_rate!(AdamW, adam.learning, "a learning rate");

impl AdamW {
    /// An optimizer for `parameters`, with PyTorch's weight decay of 0.01.
    #[track_caller]
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> AdamW {
        AdamW { weight_decay: 0.01, adam: Adam::new(parameters, rate) }
    }

    /// Makes a step take `rate · weight_decay` of each parameter away.
    #[must_use]
    pub fn weight_decay(self, weight_decay: f64) -> AdamW {
        AdamW { weight_decay, ..self }
    }

    /// See [`Adam::betas`].
    #[must_use]
    pub fn betas(self, of_mean: f64, of_square: f64) -> AdamW {
        AdamW { adam: self.adam.betas(of_mean, of_square), ..self }
    }
}

impl Optimizer for AdamW {
    fn parameters(&self) -> &[Tensor] {
        self.adam.parameters()
    }

    fn step(&mut self) {
        for parameter in self.parameters().iter().filter(|parameter| parameter.try_grad().is_ok()) {
            let kept = variable(1.0 - self.rate * self.weight_decay, parameter);
            no_grad(|| parameter.mul_(kept));
        }
        self.adam.step();
    }
}
