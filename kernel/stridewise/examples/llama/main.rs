//! Answers a prompt with SmolLM2, from its published weights.

mod model;

use std::cell::RefCell;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Parser, ValueEnum};
use stridewise::nn::data::cached_download;
use stridewise::prelude::*;
use tokenizers::Tokenizer;

use crate::model::{Config, Llama};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const SYSTEM: &str = "You are a helpful assistant.";

/// Prints a small language model's answer
#[derive(Parser)]
struct Arguments {
    /// What to ask
    #[arg(allow_hyphen_values = true)]
    prompt: String,
    /// The most tokens to add
    #[arg(long, default_value_t = 100)]
    count: usize,
    /// How the weights are kept in memory
    #[arg(long, value_enum, default_value_t = Weights::Bf16)]
    weights: Weights,
    /// Higher is more adventurous, and 0 always takes the likeliest token
    #[arg(long, default_value_t = 0.7)]
    temperature: f64,
    /// Draw among only so many of the likeliest tokens
    #[arg(long, default_value_t = 40)]
    top_k: usize,
    /// Another seed gives another answer
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Go on from the prompt as it is, and not as a turn in a chat
    #[arg(long)]
    raw: bool,
    /// Print the prompt's perplexity, and add nothing
    #[arg(long)]
    perplexity: bool,
    /// Save the logits after each of the prompt's tokens in this npy file, and add nothing
    #[arg(long)]
    logits: Option<PathBuf>,
    /// Save the weights, as they are kept in memory, in this safetensors file
    #[arg(long)]
    save: Option<PathBuf>,
    /// A folder with config.json, model.safetensors and tokenizer.json [default: download them]
    #[arg(long)]
    folder: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Weights {
    F32,
    Bf16,
    Q8,
    Q4,
}

impl Weights {
    /// The norms' scales are few, and are not quantized. The embeddings also make the logits, and at
    /// 4 bits would spoil them, so they keep 8, as is usual in GGUF files.
    fn convert(self, name: &str, weight: Tensor) -> Tensor {
        let format = match (self, weight.rank()) {
            (Weights::Bf16, _) => return weight.bfloat16(),
            (Weights::F32, _) | (_, 1) => return weight.float(),
            (Weights::Q4, _) if !name.contains("embed_tokens") => BlockFormat::Q4_0,
            (Weights::Q8 | Weights::Q4, _) => BlockFormat::Q8_0,
        };
        Linear { weight, bias: None }.quantize(format).weight
    }
}

impl Arguments {
    fn file(&self, name: &str) -> Result<PathBuf> {
        match &self.folder {
            Some(folder) => Ok(folder.join(name)),
            None => Ok(cached_download(
                &format!("https://huggingface.co/{MODEL}/resolve/main/{name}"),
                &format!("smollm2-135m-instruct/{name}"),
            )?),
        }
    }

    /// The model, and the most tokens that it can see.
    fn model(&self) -> Result<(Llama, usize)> {
        let path = self.file("config.json")?;
        let read = || -> Result<(Config, usize)> {
            let json: serde_json::Value = serde_json::from_slice(&std::fs::read(&path)?)?;
            ensure!(json["rope_scaling"].is_null(), "rope_scaling is not supported");
            let context = serde_json::from_value(json["max_position_embeddings"].clone())?;
            Ok((serde_json::from_value(json)?, context))
        };
        let (config, context) = read().with_context(|| path.display().to_string())?;
        let stored = RefCell::new(read_safetensors_as_stored(self.file("model.safetensors")?)?);
        let model = Llama::new(config, |name, shape| {
            let name = format!("model.{name}.weight");
            let weight = stored
                .borrow_mut()
                .remove(&name)
                .with_context(|| format!("there is no {name}, so this is no Llama"))?;
            ensure!(
                weight.shape() == shape,
                "{name} has shape {:?}, and config.json says {shape:?}",
                weight.shape()
            );
            Ok(attempt(|| self.weights.convert(&name, weight))?)
        })?;
        let unused = stored.into_inner().into_keys().next();
        unused
            .map_or(Ok((model, context)), |name| Err(anyhow!("this Llama has no place for {name}")))
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let Arguments { ref prompt, count, temperature, top_k, .. } = arguments;
    ensure!(temperature >= 0.0, "a temperature is 0 or more");
    let path = arguments.file("tokenizer.json")?;
    let tokenizer =
        Tokenizer::from_file(&path).map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
    let (model, context) = arguments.model()?;
    arguments.save.iter().try_for_each(|path| model.save(path))?;

    let only_reads = arguments.perplexity || arguments.logits.is_some();
    let text = match arguments.raw || only_reads {
        true => prompt.clone(),
        false => format!(
            "<|im_start|>system\n{SYSTEM}<|im_end|>\n<|im_start|>user\n{prompt}<|im_end|>\n<|im_start|>assistant\n"
        ),
    };
    let encoded = tokenizer.encode(text, false).map_err(|cause| anyhow!(cause))?;
    let tokens = Vec::from_iter(encoded.get_ids().iter().map(|&token| i64::from(token)));
    let given = tokens.len();
    ensure!(given > usize::from(arguments.perplexity), "the prompt is too short");
    ensure!(
        given.saturating_add(count) <= context,
        "{given} tokens and {count} more are past the model's {context}"
    );
    if only_reads {
        let tokens = Tensor::new(tokens, given);
        let logits = model.forward(&tokens);
        if arguments.perplexity {
            println!(
                "perplexity {:.4}",
                cross_entropy(&logits.slice(..-1), &tokens.slice(1..)).item().exp()
            );
        }
        return Ok(arguments.logits.map_or(Ok(()), |path| write_npy(path, &logits))?);
    }

    manual_seed(arguments.seed);
    let ends = ["<|im_end|>", "<|endoftext|>"].map(|token| tokenizer.token_to_id(token));
    let (start, mut stream, mut made) = (Instant::now(), tokenizer.decode_stream(false), 0);
    let new = model.sample(tokens, temperature, top_k).take(count).map(|token| token as u32);
    let mut prefill = None;
    for token in new.take_while(|&token| !ends.contains(&Some(token))) {
        prefill.get_or_insert_with(|| start.elapsed());
        print!("{}", stream.step(token).map_err(|cause| anyhow!(cause))?.unwrap_or_default());
        std::io::stdout().flush()?;
        made += 1;
    }
    println!();
    if let Some(prefill) = prefill.filter(|_| made > 1) {
        eprintln!("prefill: {:.1} tokens a second", given as f64 / prefill.as_secs_f64());
        eprintln!(
            "decoding: {:.1} tokens a second",
            f64::from(made - 1) / (start.elapsed() - prefill).as_secs_f64()
        );
    }
    Ok(())
}
