//! A layer is a function of a tensor, together with the parameters that training may change.

use std::fmt;

use stridewise_tensor::{Error, OrPanic, Tensor};

/// A layer, or a whole network.
pub trait Module: fmt::Debug + Send + Sync {
    /// The output for a batch of inputs.
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor;

    /// The tensors that an optimizer should adjust. They share storage with the module's own.
    fn parameters(&self) -> Vec<Tensor> {
        Vec::new()
    }
}

/// `input · weightᵀ + bias`: each output is a weighted sum of all the inputs.
///
/// ```
/// # use stridewise_nn::{Linear, Module};
/// # use stridewise_tensor::Tensor;
/// assert_eq!(Linear::new(4, 2).forward(&Tensor::ones([10, 4])).shape(), [10, 2]);
/// ```
#[derive(Clone)]
pub struct Linear {
    /// One row for each output, as in PyTorch.
    pub weight: Tensor,
    /// One number for each output.
    pub bias: Tensor,
}

impl Linear {
    /// Starts within ±1/√inputs, so that outputs are no larger for a wide layer than a narrow one.
    #[track_caller]
    pub fn new(inputs: usize, outputs: usize) -> Linear {
        let bound = (inputs.max(1) as f64).sqrt().recip();
        let spread = |uniform: Tensor| ((uniform * 2.0 - 1.0) * bound).requires_grad();
        Linear {
            weight: spread(Tensor::rand([outputs, inputs])),
            bias: spread(Tensor::rand([outputs])),
        }
    }
}

impl Module for Linear {
    fn forward(&self, input: &Tensor) -> Tensor {
        let (shape, features) = (input.shape(), self.weight.shape()[1]);
        if shape.last() != Some(&features) {
            let mut error = Error::new(format!("{self:?} was given shape {shape:?}"))
                .note(format!("the last axis must have length {features}"));
            if shape.len() > 2 && shape[1..].iter().product::<usize>() == features {
                error = error
                    .note(format!("flatten each example first, with reshape([-1, {features}])"));
            }
            return Err(error).or_panic();
        }
        input.matmul(&self.weight.t()) + &self.bias
    }

    fn parameters(&self) -> Vec<Tensor> {
        vec![self.weight.clone(), self.bias.clone()]
    }
}

impl fmt::Debug for Linear {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Linear({}, {})", self.weight.shape()[1], self.weight.shape()[0])
    }
}

/// Turns negative numbers into 0. Without it, two linear layers would be no better than one.
#[derive(Clone, Copy, Debug)]
pub struct Relu;

impl Module for Relu {
    fn forward(&self, input: &Tensor) -> Tensor {
        input.relu()
    }
}

/// Layers that run one after another.
///
/// ```
/// # use stridewise_nn::{Linear, Module, Relu, Sequential};
/// let model = Sequential::new().then(Linear::new(4, 8)).then(Relu).then(Linear::new(8, 2));
/// assert_eq!(model.parameters().len(), 4);
/// ```
#[derive(Debug, Default)]
pub struct Sequential(Vec<Box<dyn Module>>);

impl Sequential {
    /// No layers yet.
    pub fn new() -> Sequential {
        Sequential::default()
    }

    /// Adds a layer at the end.
    #[must_use]
    pub fn then(mut self, layer: impl Module + 'static) -> Sequential {
        self.0.push(Box::new(layer));
        self
    }
}

impl Module for Sequential {
    fn forward(&self, input: &Tensor) -> Tensor {
        // A loop rather than a fold: through a closure, a panic would lose the caller's line.
        let mut activations = input.clone();
        for layer in &self.0 {
            activations = layer.forward(&activations);
        }
        activations
    }

    fn parameters(&self) -> Vec<Tensor> {
        self.0.iter().flat_map(|layer| layer.parameters()).collect()
    }
}
