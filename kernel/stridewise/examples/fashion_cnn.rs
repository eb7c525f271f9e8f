//! Trains a small convolutional network to name the clothes in Fashion-MNIST.

use std::time::Instant;

use stridewise::prelude::*;

const EPOCHS: usize = 6;

fn main() -> stridewise::Result<()> {
    let FashionMnist { train, test } = FashionMnist::load()?;
    let block = |channels, filters| {
        let convolution = Conv2d::new(channels, filters, 3).padding(1);
        Sequential::new().then(convolution).then(Relu).then(MaxPool2d::new(2))
    };
    let model = block(1, 8).then(block(8, 16)).then(Flatten).then(Linear::new(16 * 7 * 7, 10));
    let logits = |images: &Tensor| model.forward(&images.unsqueeze(1));
    let mut optimizer = Adam::new(model.parameters(), 0.002);

    for epoch in 1..=EPOCHS {
        // Smaller steps at the end let it settle.
        optimizer.rate *= if epoch == EPOCHS { 0.25 } else { 1.0 };
        let (start, mut total_loss) = (Instant::now(), 0.0);
        for (images, labels) in train.batches(64).progress(format!("epoch {epoch}")) {
            let loss = cross_entropy(&logits(&images), &labels);
            optimizer.zero_grad();
            loss.backward();
            optimizer.step();
            total_loss += loss.item() * labels.numel() as f64;
        }
        let (loss, seconds) = (total_loss / train.len() as f64, start.elapsed().as_secs_f64());
        println!("epoch {epoch}: loss {loss:.3} in {seconds:.3} s");
    }

    let parts = test.batches_in_order(500).map(|(images, _)| no_grad(|| logits(&images)));
    println!("test accuracy {:.3}", accuracy(&Tensor::cat(parts, 0), &test.labels));
    Ok(())
}
