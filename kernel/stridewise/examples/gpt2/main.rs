//! Continues a prompt with distilgpt2, always taking the likeliest token.

mod model;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use stridewise::nn::data::cached_download;
use stridewise::prelude::*;
use tokenizers::Tokenizer;

use crate::model::Gpt2;

const SOURCE: &str = "https://huggingface.co/distilbert/distilgpt2/resolve/main";
const END_OF_TEXT: u32 = 50256;

/// Prints the continuation of a prompt
#[derive(Parser)]
struct Arguments {
    /// The text to go on from
    #[arg(allow_hyphen_values = true)]
    prompt: String,
    /// The most tokens to add
    #[arg(default_value_t = 20)]
    count: usize,
    /// A folder with model.safetensors and tokenizer.json [default: download distilgpt2]
    folder: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { prompt, count, folder } = Arguments::parse();
    let file = |name: &str| match &folder {
        Some(folder) => Ok(folder.join(name)),
        None => cached_download(&format!("{SOURCE}/{name}"), &format!("distilgpt2/{name}")),
    };
    let path = file("tokenizer.json")?;
    let tokenizer =
        Tokenizer::from_file(&path).map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
    let path = file("model.safetensors")?;
    let model = Gpt2::from_weights(&read_safetensors(&path)?)
        .with_context(|| path.display().to_string())?;

    let encoded = tokenizer.encode(prompt.as_str(), false).map_err(|cause| anyhow!(cause))?;
    let mut tokens = Vec::from_iter(encoded.get_ids().iter().map(|&token| i64::from(token)));
    tokens.extend(tokens.is_empty().then_some(i64::from(END_OF_TEXT)));
    let (given, context) = (tokens.len(), model.context());
    ensure!(
        given.saturating_add(count) <= context,
        "{given} tokens and {count} more are past the model's {context}"
    );

    let start = Instant::now();
    let new = model.continuation(tokens).take(count).map(|token| token as u32);
    let new = Vec::from_iter(new.take_while(|&token| token != END_OF_TEXT));
    eprintln!(
        "tokens {new:?}\n{:.1} tokens a second",
        new.len() as f64 / start.elapsed().as_secs_f64()
    );
    println!("{}", tokenizer.decode(&new, false).map_err(|cause| anyhow!(cause))?);
    Ok(())
}
