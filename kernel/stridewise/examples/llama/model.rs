//! Llama (Touvron and others, 2023). It is GPT-2 with RMS norms, rotary positions, fewer heads for
//! keys and values than for queries, a gated MLP, and no biases. The fields have Hugging Face's names.

use serde::Deserialize;
use stridewise::prelude::*;

/// The part of a `config.json` that gives the model its shape.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub num_key_value_heads: usize,
    pub rms_norm_eps: f64,
    pub rope_theta: f64,
}

#[derive(Debug)]
pub struct Llama {
    /// It also turns the last vectors back into logits.
    embed_tokens: Embedding,
    layers: Vec<Block>,
    norm: RmsNorm,
}

#[derive(Debug)]
struct Block {
    input_layernorm: RmsNorm,
    self_attn: Attention,
    post_attention_layernorm: RmsNorm,
    mlp: Mlp,
}

#[derive(Debug)]
struct Attention {
    q_proj: Linear,
    k_proj: Linear,
    v_proj: Linear,
    o_proj: Linear,
    config: Config,
}

#[derive(Debug)]
struct Mlp {
    gate_proj: Linear,
    up_proj: Linear,
    down_proj: Linear,
}

impl Llama {
    /// `weight` gives the tensor for a name and a shape.
    pub fn new<Error>(
        config: Config,
        weight: impl Fn(&str, &[usize]) -> Result<Tensor, Error>,
    ) -> Result<Llama, Error> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let shared = width / config.num_attention_heads * config.num_key_value_heads;
        let norm = |name: &str| {
            Ok(RmsNorm { weight: weight(name, &[width])?, epsilon: config.rms_norm_eps })
        };
        let block = |number: usize| {
            let linear = |name: &str, inputs, outputs| {
                Ok(Linear {
                    weight: weight(&format!("layers.{number}.{name}_proj"), &[outputs, inputs])?,
                    bias: None,
                })
            };
            Ok(Block {
                input_layernorm: norm(&format!("layers.{number}.input_layernorm"))?,
                self_attn: Attention {
                    q_proj: linear("self_attn.q", width, width)?,
                    k_proj: linear("self_attn.k", width, shared)?,
                    v_proj: linear("self_attn.v", width, shared)?,
                    o_proj: linear("self_attn.o", width, width)?,
                    config,
                },
                post_attention_layernorm: norm(&format!(
                    "layers.{number}.post_attention_layernorm"
                ))?,
                mlp: Mlp {
                    gate_proj: linear("mlp.gate", width, wide)?,
                    up_proj: linear("mlp.up", width, wide)?,
                    down_proj: linear("mlp.down", wide, width)?,
                },
            })
        };
        Ok(Llama {
            embed_tokens: Embedding {
                weight: weight("embed_tokens", &[config.vocab_size, width])?,
            },
            layers: (0..config.num_hidden_layers).map(block).collect::<Result<_, Error>>()?,
            norm: norm("norm")?,
        })
    }

    pub fn caches(&self) -> Vec<KeyValueCache> {
        vec![KeyValueCache::default(); self.layers.len()]
    }

    /// A vector for each of `tokens`, which follow those in the caches.
    pub fn continue_from(&self, caches: &mut [KeyValueCache], tokens: &Tensor) -> Tensor {
        let blocks = self.layers.iter().zip(caches);
        let x = blocks.fold(self.embed_tokens.forward(tokens), |x, (block, cache)| {
            block.continue_from(cache, &x)
        });
        self.norm.forward(&x)
    }

    /// For each vector, a logit for each token that could come next.
    pub fn logits(&self, vectors: &Tensor) -> Tensor {
        stridewise::nn::functional::linear(vectors, &self.embed_tokens.weight, None).float()
    }

    /// Tokens that follow `prompt`, without end. A temperature of 0 always takes the likeliest.
    pub fn sample(
        &self,
        prompt: Vec<i64>,
        temperature: f64,
        top_k: usize,
    ) -> impl Iterator<Item = i64> {
        let (mut caches, mut unseen) = (self.caches(), prompt);
        std::iter::repeat_with(move || {
            let tokens = Tensor::new(unseen.clone(), unseen.len());
            let logits =
                no_grad(|| self.logits(&self.continue_from(&mut caches, &tokens).slice(-1)));
            let next = if temperature == 0.0 {
                logits.argmax(0)
            } else {
                let (best, tokens) = logits.topk(top_k.clamp(1, logits.numel()), 0);
                tokens.gather(0, &(best / temperature).softmax(0).multinomial(1, true))
            };
            unseen = next.to_vec();
            unseen[0]
        })
    }
}

impl Module for Llama {
    parts!(embed_tokens, layers, norm);

    fn forward(&self, tokens: &Tensor) -> Tensor {
        self.logits(&self.continue_from(&mut self.caches(), tokens))
    }
}

impl Block {
    fn continue_from(&self, cache: &mut KeyValueCache, x: &Tensor) -> Tensor {
        let x = x + self.self_attn.continue_from(cache, &self.input_layernorm.forward(x));
        &x + self.mlp.forward(&self.post_attention_layernorm.forward(&x))
    }
}

impl Module for Block {
    parts!(input_layernorm, self_attn, post_attention_layernorm, mlp);

    fn forward(&self, x: &Tensor) -> Tensor {
        self.continue_from(&mut KeyValueCache::default(), x)
    }
}

impl Attention {
    fn continue_from(&self, cache: &mut KeyValueCache, x: &Tensor) -> Tensor {
        let _scope = self.scope();
        let (width, earlier) =
            (self.config.hidden_size / self.config.num_attention_heads, cache.tokens());
        let heads = |layer: &Linear| {
            einops::rearrange(&layer.forward(x), "... t (h d) -> ... h t d", &[("d", width)])
        };
        let [query, key] = [&self.q_proj, &self.k_proj]
            .map(|layer| rotary(&heads(layer), earlier, self.config.rope_theta));
        let (keys, values) = cache.append(&key, &heads(&self.v_proj));
        let found =
            scaled_dot_product_attention(&query, &keys, &values, Mask::CausalAfter(earlier));
        self.o_proj.forward(&einops::rearrange(&found, "... h t d -> ... t (h d)", &[]))
    }
}

impl Module for Attention {
    parts!(q_proj, k_proj, v_proj, o_proj);

    fn forward(&self, x: &Tensor) -> Tensor {
        self.continue_from(&mut KeyValueCache::default(), x)
    }
}

impl Module for Mlp {
    parts!(gate_proj, up_proj, down_proj);

    fn forward(&self, x: &Tensor) -> Tensor {
        let _scope = self.scope();
        self.down_proj.forward(&(self.gate_proj.forward(x).silu() * self.up_proj.forward(x)))
    }
}
