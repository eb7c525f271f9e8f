//! Tells kind film reviews from harsh ones, by convolving over the words of a sentence.
//!
//! The argument is a folder with `rt-polarity.neg` and `rt-polarity.pos`, from the sentence
//! polarity data of Bo Pang and Lillian Lee (ACL 2005). Without one, they are downloaded.

use anyhow::Result;
use stridewise::prelude::*;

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
    let reviews = std::env::args_os().nth(1).map_or_else(Reviews::load, Reviews::read)?;
    let (train, test) = (&reviews.train, &reviews.test);
    let model = Classifier::new(reviews.vocabulary());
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
