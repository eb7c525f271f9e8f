//! Layers whose weight is a matrix.

use std::fmt;

use stridewise_tensor::{BlockFormat, Tensor, census};

use super::{run_layer, weight_and_bias};
use crate::functional::{quantized, weight_shape};
use crate::{Module, functional, parts};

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
    pub bias: Option<Tensor>,
}

impl Linear {
    /// A layer with random weights and a bias.
    #[track_caller]
    pub fn new(inputs: usize, outputs: usize) -> Linear {
        let (weight, bias) = weight_and_bias(&[outputs, inputs]);
        Linear { weight, bias }
    }

    /// The same layer with no bias.
    #[must_use]
    pub fn without_bias(self) -> Linear {
        Linear { bias: None, ..self }
    }

    /// The same layer for inference, with its weight in blocks: `u8`, `[outputs, blocks, bytes]`.
    ///
    /// ```
    /// # use stridewise_nn::{Linear, Module};
    /// # use stridewise_tensor::{BlockFormat, Tensor};
    /// let (layer, x) = (Linear::new(64, 3), Tensor::rand([64]));
    /// assert!(layer.quantize(BlockFormat::Q8_0).forward(&x).allclose(&layer.forward(&x), 0.02));
    /// ```
    #[must_use]
    #[track_caller]
    pub fn quantize(&self, format: BlockFormat) -> Linear {
        Linear { weight: quantized(&self.weight, format), bias: self.bias.clone() }
    }
}

impl Module for Linear {
    parts!(weight, bias);

    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        run_layer(self, "linear", input, || {
            functional::linear(input, &self.weight, self.bias.as_ref())
        })
    }
}

impl fmt::Debug for Linear {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        census::report(self.bias.iter().chain([&self.weight]));
        match weight_shape(&self.weight) {
            Some([outputs, inputs]) => write!(f, "Linear({inputs}, {outputs})"),
            _ => f.write_str("Linear"),
        }
    }
}

/// A table with a learned vector for each token.
///
/// ```
/// # use stridewise_nn::{Embedding, Module};
/// # use stridewise_tensor::Tensor;
/// assert_eq!(Embedding::new(100, 8).forward(&Tensor::from([[3, 99]])).shape(), [1, 2, 8]);
/// ```
#[derive(Clone)]
pub struct Embedding {
    /// One row for each token.
    pub weight: Tensor,
}

impl Embedding {
    /// A table of normal random numbers.
    #[track_caller]
    pub fn new(tokens: usize, width: usize) -> Embedding {
        Embedding { weight: Tensor::randn([tokens, width]).requires_grad() }
    }

    /// See [`Linear::quantize`].
    #[must_use]
    #[track_caller]
    pub fn quantize(&self, format: BlockFormat) -> Embedding {
        Embedding { weight: quantized(&self.weight, format) }
    }
}

impl Module for Embedding {
    parts!(weight);

    #[inline]
    #[track_caller]
    fn forward(&self, tokens: &Tensor) -> Tensor {
        run_layer(self, "embedding", tokens, || functional::embedding(tokens, &self.weight))
    }
}

impl fmt::Debug for Embedding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        census::report([&self.weight]);
        write!(f, "Embedding({:?})", self.weight.shape())
    }
}
