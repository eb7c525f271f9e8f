//! Rules for moving each parameter against its gradient.

use stridewise_tensor::backend::AdamStep;
use stridewise_tensor::{Error, OrPanic, Tensor, no_grad};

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
        return Err(Error::new("step(): no parameter has a gradient")
            .note("the order is zero_grad(), then backward() on the loss, then step()")
            .note("if you made the model again, make its optimizer again too"))
        .or_panic();
    }
    gradients
}

/// Gradient descent: `parameter -= rate · gradient`.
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
    /// The learning rate. It may be changed between steps.
    pub rate: f64,
    parameters: Vec<Tensor>,
}

impl Sgd {
    /// An optimizer for `parameters`.
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> Sgd {
        Sgd { rate, parameters }
    }
}

impl Optimizer for Sgd {
    fn parameters(&self) -> &[Tensor] {
        &self.parameters
    }

    fn step(&mut self) {
        let gradients = gradients(&self.parameters);
        for (parameter, gradient) in self.parameters.iter_mut().zip(gradients) {
            if let Some(gradient) = gradient {
                no_grad(|| *parameter -= gradient * self.rate);
            }
        }
    }
}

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
    /// The learning rate. It may be changed between steps.
    pub rate: f64,
    parameters: Vec<Tensor>,
    histories: Vec<History>,
}

/// Running means of one parameter's gradient and of its square.
#[derive(Debug)]
struct History {
    mean: Tensor,
    square: Tensor,
    steps: u64,
}

impl Adam {
    /// An optimizer for `parameters`, with PyTorch's defaults for everything but the rate.
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> Adam {
        let blank = |like: &Tensor| History {
            mean: like.zeros_like(),
            square: like.zeros_like(),
            steps: 0,
        };
        Adam { rate, histories: parameters.iter().map(blank).collect(), parameters }
    }
}

impl Optimizer for Adam {
    fn parameters(&self) -> &[Tensor] {
        &self.parameters
    }

    fn step(&mut self) {
        let states = self.parameters.iter().zip(&mut self.histories);
        for ((parameter, History { mean, square, steps }), gradient) in
            states.zip(gradients(&self.parameters))
        {
            let Some(gradient) = gradient else { continue };
            let step = AdamStep {
                rate: self.rate,
                betas: [0.9, 0.999],
                epsilon: 1e-8,
                number: *steps + 1,
            };
            parameter.device().adam(&step, [parameter, mean, square], &gradient).or_panic();
            *steps += 1;
        }
    }
}
