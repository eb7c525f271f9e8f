//! Trains a 784-128-10 network to name the clothes in Fashion-MNIST.

use std::time::Instant;

use stridewise::prelude::*;

const EPOCHS: usize = 6;

fn main() -> stridewise::Result<()> {
    let FashionMnist { train, test } = FashionMnist::load()?;
    let model = Sequential::new().then(Linear::new(784, 128)).then(Relu).then(Linear::new(128, 10));
    let logits = |images: &Tensor| model.forward(&images.view([-1, 784]));
    let mut optimizer = Adam::new(model.parameters(), 0.001);

    for epoch in 1..=EPOCHS {
        let start = Instant::now();
        let mut total_loss = 0.0;
        for (images, labels) in train.batches(64) {
            let loss = cross_entropy(&logits(&images), &labels);
            optimizer.zero_grad();
            loss.backward();
            optimizer.step();
            total_loss += loss.item() * labels.numel() as f64;
        }
        let (loss, seconds) = (total_loss / train.len() as f64, start.elapsed().as_secs_f64());
        println!("epoch {epoch}: loss {loss:.3} in {seconds:.3} s");
    }

    println!("test accuracy {:.3}", accuracy(&no_grad(|| logits(&test.inputs)), &test.labels));
    Ok(())
}
