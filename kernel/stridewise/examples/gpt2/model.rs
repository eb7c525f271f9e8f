//! GPT-2 (Radford and others, 2019): a stack of blocks, in each of which every token first looks
//! back at the earlier ones, and then thinks about what it saw.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use stridewise::prelude::*;

/// Every size of GPT-2 has heads of this width.
const HEAD_WIDTH: usize = 64;

pub struct Gpt2 {
    tokens: Embedding,
    positions: Embedding,
    blocks: Vec<Block>,
    last_norm: LayerNorm,
}

struct Block {
    attention_norm: LayerNorm,
    attention: CausalAttention,
    mlp_norm: LayerNorm,
    up: Linear,
    down: Linear,
}

impl Block {
    fn forward(&self, x: Tensor, cache: &mut KeyValueCache) -> Tensor {
        let x = &x + self.attention.continue_from(cache, &self.attention_norm.forward(&x));
        &x + self.down.forward(&self.up.forward(&self.mlp_norm.forward(&x)).gelu_tanh())
    }
}

impl Gpt2 {
    /// The most tokens that it can see at once.
    pub fn context(&self) -> usize {
        self.positions.weight.shape()[0]
    }

    /// The likeliest token after `prompt`, then the likeliest after that, and so on.
    pub fn continuation(&self, prompt: Vec<i64>) -> impl Iterator<Item = i64> {
        let mut caches = vec![KeyValueCache::default(); self.blocks.len()];
        let mut unseen = prompt;
        std::iter::repeat_with(move || {
            let next = self.logits(&unseen, &mut caches).argmax(0).item() as i64;
            unseen = vec![next];
            next
        })
    }

    /// A logit for each token that could follow those in the caches and then `unseen`.
    fn logits(&self, unseen: &[i64], caches: &mut [KeyValueCache]) -> Tensor {
        let tokens = Tensor::new(unseen.to_vec(), unseen.len());
        let positions = Tensor::arange(unseen.len()) + caches[0].tokens();
        let mut x = self.tokens.forward(&tokens) + self.positions.forward(&positions);
        for (block, cache) in self.blocks.iter().zip(caches) {
            x = block.forward(x, cache);
        }
        // The table that turned tokens into vectors also turns the last vector back into logits.
        self.tokens.weight.matmul(&self.last_norm.forward(&x.slice(-1)))
    }

    /// The model whose weights these are, under the names that Hugging Face gives them.
    pub fn from_weights(weights: &BTreeMap<String, Tensor>) -> Result<Gpt2> {
        let get = |name: &str| {
            let found = weights.get(name).or_else(|| weights.get(&format!("transformer.{name}")));
            found.cloned().with_context(|| format!("there is no {name}, so this is no GPT-2"))
        };
        let pair = |name: &str| -> Result<_> {
            Ok((get(&format!("{name}.weight"))?, get(&format!("{name}.bias"))?))
        };
        let norm =
            |name: &str| pair(name).map(|(weight, bias)| LayerNorm { weight, bias, epsilon: 1e-5 });
        // These files have a column for each output, where `Linear` has a row. A view fixes that.
        let linear = |name: &str| {
            pair(name).map(|(weight, bias)| Linear { weight: weight.t(), bias: Some(bias) })
        };

        let last_norm = norm("ln_f")?;
        let block = |number: usize| {
            Ok(Block {
                attention_norm: norm(&format!("h.{number}.ln_1"))?,
                attention: CausalAttention {
                    project: linear(&format!("h.{number}.attn.c_attn"))?,
                    combine: linear(&format!("h.{number}.attn.c_proj"))?,
                    heads: last_norm.weight.numel() / HEAD_WIDTH,
                },
                mlp_norm: norm(&format!("h.{number}.ln_2"))?,
                up: linear(&format!("h.{number}.mlp.c_fc"))?,
                down: linear(&format!("h.{number}.mlp.c_proj"))?,
            })
        };
        let depth = weights.keys().filter(|name| name.ends_with("ln_1.weight")).count().max(1);
        Ok(Gpt2 {
            tokens: Embedding { weight: get("wte.weight")? },
            positions: Embedding { weight: get("wpe.weight")? },
            blocks: (0..depth).map(block).collect::<Result<_>>()?,
            last_norm,
        })
    }
}
