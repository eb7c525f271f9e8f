//! Trains a small Llama on the bytes of a text. Run it again, and it goes on from its checkpoint.

#[path = "llama/model.rs"]
mod model;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use stridewise::prelude::*;

use crate::model::{Config, Llama};

const CONFIG: Config = Config {
    vocab_size: 256,
    hidden_size: 96,
    intermediate_size: 256,
    num_hidden_layers: 3,
    num_attention_heads: 4,
    num_key_value_heads: 2,
    rms_norm_eps: 1e-5,
    rope_theta: 10_000.0,
};
const BATCH: usize = 16;
const CONTEXT: usize = 64;
const SAVE_EVERY: u64 = 100;

/// Trains a small language model, and prints a sample of what it has learned
#[derive(Parser)]
struct Arguments {
    /// The text to learn from [default: the film reviews]
    text: Option<PathBuf>,
    /// The steps of the whole run
    #[arg(long, default_value_t = 1000)]
    steps: u64,
    /// Pause after this step
    #[arg(long)]
    until: Option<u64>,
    /// Where the run is saved. If this file is there, the run goes on from it
    #[arg(long, default_value = "llama.safetensors")]
    checkpoint: PathBuf,
    /// Print a profile of the last step
    #[arg(long)]
    profile: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let Arguments { steps, ref checkpoint, .. } = arguments;
    let bytes = match &arguments.text {
        Some(path) => std::fs::read(path).with_context(|| path.display().to_string())?,
        None => Reviews::load()?.text.into_bytes(),
    };
    ensure!(bytes.len() > CONTEXT, "the text needs more than {CONTEXT} bytes");
    let (length, first) = (bytes.len(), i64::from(bytes[0]));
    // Every stretch of the text is a row of this view.
    let stretches = Tensor::new(bytes, length).unfold(0, CONTEXT + 1, 1);

    manual_seed(1);
    let model = Llama::new(CONFIG, |_, shape| {
        attempt(|| {
            if shape.len() == 1 { Tensor::ones(shape) } else { Tensor::randn(shape) * 0.02 }
                .requires_grad()
        })
    })?;
    let scales = model.parameters().into_iter().filter(|it| it.rank() == 1).collect();
    let mut optimizer = AdamW::new(model.parameters(), 0.004)
        .weight_decay(0.1)
        .group(Group::new(scales).weight_decay(0.0))
        .schedule(Schedule::cosine(steps).warmup(steps / 20).floor(0.1));
    let mut order = Generator::new(2);
    if checkpoint.exists() {
        load_checkpoint(checkpoint, &model, &mut optimizer, &mut [&mut order])?;
        println!("going on after step {}", optimizer.steps());
    }

    let last = arguments.until.unwrap_or(steps).min(steps);
    for number in optimizer.steps() + 1..=last {
        let starts = Tensor::from_fn(BATCH, |_| order.below((length - CONTEXT) as u64) as i64);
        let (batch, mut loss) = (stretches.index_select(0, &starts).long(), 0.0);
        let mut step = || {
            optimizer.zero_grad();
            let logits = model.forward(&batch.slice((.., ..-1)));
            let mean = cross_entropy(&logits.flatten(0, 1), &batch.slice((.., 1..)).flatten(0, 1));
            mean.backward();
            clip_grad_norm_(optimizer.parameters(), 1.0);
            optimizer.step();
            loss = mean.item();
        };
        if arguments.profile && number == last {
            println!("{}", profile(step).named(&model))
        } else {
            step()
        }
        if number % SAVE_EVERY == 0 || number == last {
            save_checkpoint(checkpoint, &model, &optimizer, &[&order])?;
            println!("step {number}: loss {loss:.3}");
        }
    }
    let sample = [first].into_iter().chain(model.sample(vec![first], 0.7, 20).take(CONTEXT - 1));
    println!("{:?}", String::from_utf8_lossy(&Vec::from_iter(sample.map(|byte| byte as u8))));
    Ok(())
}
