//! Tells kind film reviews from harsh ones, by convolving over the words of a sentence.
//!
//! The argument is a folder with `rt-polarity.neg` and `rt-polarity.pos`, from the sentence
//! polarity data of Bo Pang and Lillian Lee (ACL 2005). Without one, they are downloaded.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use stridewise::nn::data::cached_download;
use stridewise::prelude::*;

const SOURCE: &str =
    "https://www.cs.cornell.edu/people/pabo/movie-review-data/rt-polaritydata.tar.gz";
const FILES: [&str; 2] = ["rt-polarity.neg", "rt-polarity.pos"];
/// Every sentence is cut or padded to this many words.
const LENGTH: usize = 56;
/// The number for padding, and for a word that training never saw.
const BLANK: i64 = 0;
const WIDTH: usize = 50;
const FILTERS: usize = 100;
const EPOCHS: usize = 3;

#[derive(Debug)]
struct Classifier {
    words: Embedding,
    /// Each looks for phrases of one length.
    phrases: Vec<Conv1d>,
    dropout: Dropout,
    verdict: Linear,
}

impl Classifier {
    fn new(vocabulary: usize) -> Classifier {
        let phrases = Vec::from([3, 4, 5].map(|length| Conv1d::new(WIDTH, FILTERS, length)));
        Classifier {
            // Most words are rare, and a small start lets a few updates outweigh it.
            words: Embedding { weight: (Tensor::randn([vocabulary, WIDTH]) * 0.1).requires_grad() },
            verdict: Linear::new(phrases.len() * FILTERS, 2),
            phrases,
            dropout: Dropout::new(0.5),
        }
    }
}

impl Module for Classifier {
    parts!(words, phrases, dropout, verdict);

    fn forward(&self, sentences: &Tensor) -> Tensor {
        // Convolution wants channels before positions, which costs only a change of strides.
        let vectors = self.words.forward(sentences).transpose(1, 2);
        let best_matches = self.phrases.iter().map(|filters| filters.forward(&vectors).max_over(2));
        self.verdict.forward(&self.dropout.forward(&Tensor::cat(best_matches, 1).relu()))
    }
}

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).map_or_else(download, |folder| Ok(folder.into()))?;
    let (mut for_training, mut held_out) = (Vec::new(), Vec::new());
    for (label, name) in (0..).zip(FILES) {
        let path = folder.join(name);
        let bytes = fs::read(&path).with_context(|| format!("reading {}", path.display()))?;
        let text = String::from_utf8_lossy(&bytes);
        for (number, line) in text.lines().filter(|line| !line.trim().is_empty()).enumerate() {
            let part = if number % 10 == 9 { &mut held_out } else { &mut for_training };
            part.push((line.to_owned(), label));
        }
    }
    ensure!(!held_out.is_empty(), "{} holds too few sentences", folder.display());

    let mut vocabulary = HashMap::new();
    for word in for_training.iter().flat_map(|(sentence, _)| sentence.split_whitespace()) {
        let next = vocabulary.len() as i64 + 1;
        vocabulary.entry(word).or_insert(next);
    }
    let (train, test) = (encode(&for_training, &vocabulary), encode(&held_out, &vocabulary));

    let model = Classifier::new(vocabulary.len() + 1);
    let mut optimizer = Adam::new(model.parameters(), 0.001);
    for epoch in 1..=EPOCHS {
        let mut total_loss = 0.0;
        for (sentences, labels) in train.batches(50).progress(format!("epoch {epoch}")) {
            let loss = cross_entropy(&model.forward(&sentences), &labels);
            optimizer.zero_grad();
            loss.backward();
            optimizer.step();
            total_loss += loss.item() * labels.numel() as f64;
        }
        println!("epoch {epoch}: loss {:.3}", total_loss / train.len() as f64);
    }

    model.eval();
    println!(
        "test accuracy {:.3}",
        accuracy(&no_grad(|| model.forward(&test.inputs)), &test.labels)
    );
    Ok(())
}

fn encode(examples: &[(String, i64)], vocabulary: &HashMap<&str, i64>) -> Dataset {
    let numbers = examples.iter().flat_map(|(sentence, _)| {
        let known = sentence.split_whitespace().map(|word| *vocabulary.get(word).unwrap_or(&BLANK));
        known.chain(std::iter::repeat(BLANK)).take(LENGTH)
    });
    Dataset {
        inputs: Tensor::new(numbers.collect(), [examples.len(), LENGTH]),
        labels: Tensor::new(examples.iter().map(|&(_, label)| label).collect(), examples.len()),
    }
}

fn download() -> Result<PathBuf> {
    let archive = cached_download(SOURCE, "sentence-polarity/rt-polaritydata.tar.gz")
        .with_context(|| format!("give a folder with {} as the argument", FILES.join(" and ")))?;
    let folder = archive.parent().context("the archive is in a folder")?;
    let unpacked =
        tar::Archive::new(flate2::read::GzDecoder::new(File::open(&archive)?)).unpack(folder);
    unpacked.with_context(|| format!("unpacking {}", archive.display()))?;
    Ok(folder.join("rt-polaritydata"))
}
