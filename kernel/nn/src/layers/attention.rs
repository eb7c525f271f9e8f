//! Attention in which each token sees only itself and those before it.

use stridewise_tensor::{Error, OrPanic, Tensor};

use crate::functional::{Mask, scaled_dot_product_attention};
use crate::{KeyValueCache, Linear, Module, parts};

/// Causal self-attention with several heads, over `[.., tokens, width]`.
///
/// ```
/// # use stridewise_nn::{CausalAttention, Module};
/// # use stridewise_tensor::Tensor;
/// assert_eq!(CausalAttention::new(12, 3).forward(&Tensor::ones([2, 5, 12])).shape(), [2, 5, 12]);
/// ```
#[derive(Clone, Debug)]
pub struct CausalAttention {
    /// Makes each token's query, key and value, side by side.
    pub project: Linear,
    /// Mixes what the heads have found.
    pub combine: Linear,
    /// How many parts of the width attend independently.
    pub heads: usize,
}

impl CausalAttention {
    /// A layer with random weights.
    #[track_caller]
    pub fn new(width: usize, heads: usize) -> CausalAttention {
        if heads == 0 || !width.is_multiple_of(heads) {
            return Err(Error::new(format!(
                "{heads} heads cannot share a width of {width} evenly"
            )))
            .or_panic();
        }
        CausalAttention {
            project: Linear::new(width, 3 * width),
            combine: Linear::new(width, width),
            heads,
        }
    }

    /// The output for tokens that follow those in `cache`, to which they are added.
    #[track_caller]
    pub fn continue_from(&self, cache: &mut KeyValueCache, input: &Tensor) -> Tensor {
        let [batch @ .., tokens, width] = input.shape() else {
            let shape = input.shape();
            return Err(Error::new(format!("attention takes [.., tokens, width], not {shape:?}")))
                .or_panic();
        };
        let _scope = self.scope();
        // Giving each head its own [tokens, width] matrix only changes strides.
        let by_head = [batch, &[*tokens, self.heads, width / self.heads]].concat();
        let mut parts: [Tensor; 3] = self.project.forward(input).chunk(-1);
        for part in &mut parts {
            *part = part.view(&by_head).transpose(-3, -2);
        }
        let [query, key, value] = parts;

        let mask = Mask::CausalAfter(cache.tokens());
        let (keys, values) = cache.append(&key, &value);
        let found = scaled_dot_product_attention(&query, &keys, &values, mask);
        self.combine.forward(&found.transpose(-3, -2).flatten(-2, -1))
    }
}

impl Module for CausalAttention {
    parts!(project, combine);

    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        self.continue_from(&mut KeyValueCache::default(), input)
    }
}
