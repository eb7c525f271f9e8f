//! Profiles a training step of a small transformer, and measures what profiling costs.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use stridewise::prelude::*;

const WIDTH: usize = 128;

/// Prints where a training step's time and memory go
#[derive(Parser)]
struct Arguments {
    /// Also write profile.svg and trace.json into this folder
    folder: Option<PathBuf>,
}

#[derive(Debug)]
struct Block {
    attention: Sequential,
    mlp: Sequential,
}

impl Module for Block {
    parts!(attention, mlp);

    fn forward(&self, x: &Tensor) -> Tensor {
        let x = x + self.attention.forward(x);
        &x + self.mlp.forward(&x)
    }
}

fn block() -> Block {
    let normed = || Sequential::new().then(RmsNorm::new(WIDTH));
    Block {
        attention: normed().then(CausalAttention::new(WIDTH, 4)),
        mlp: normed()
            .then(Linear::new(WIDTH, 4 * WIDTH))
            .then(Silu)
            .then(Linear::new(4 * WIDTH, WIDTH)),
    }
}

fn main() -> Result<()> {
    let Arguments { folder } = Arguments::parse();
    let model = Sequential::new()
        .then(Embedding::new(256, WIDTH))
        .then(block())
        .then(block())
        .then(Linear::new(WIDTH, 256));
    let (tokens, mut optimizer) =
        (Tensor::randint(0..256, [8, 65]), AdamW::new(model.parameters(), 0.001));
    let mut step = || {
        optimizer.zero_grad();
        let logits = model.forward(&tokens.slice((.., ..-1)));
        cross_entropy(&logits.transpose(1, 2), &tokens.slice((.., 1..))).backward();
        optimizer.step();
    };

    // The two ways take turns, so that a busy machine slows both alike.
    let seconds = |work: &mut dyn FnMut()| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    let mut ratios = Vec::from_iter(
        (0..101).map(|_| seconds(&mut || _ = profile(&mut step)) / seconds(&mut step)),
    );
    ratios.sort_by(f64::total_cmp);

    let measured = profile(step).named(&model);
    println!("{measured}\n\nprofiling multiplies the time by {:.3}", ratios[ratios.len() / 2]);
    if let Some(folder) = folder {
        std::fs::write(folder.join("profile.svg"), measured.figure().to_svg())?;
        std::fs::write(folder.join("trace.json"), measured.to_chrome_trace())?;
    }
    Ok(())
}
