//! A small GPT that trains with AdamW, from the weights that it is given.

use stridewise::prelude::*;

use crate::Tensors;

const RATE: f64 = 0.001;

/// The loss of each step.
pub fn train(inputs: &Tensors, steps: usize) -> Tensor {
    let is_weight = |(name, _): &(&String, _)| name.contains('.');
    let weights: Tensors = inputs
        .iter()
        .filter(is_weight)
        .map(|(name, it)| (name.clone(), it.copy().requires_grad()))
        .collect();
    let pair =
        |name: &str| ["weight", "bias"].map(|part| weights[&format!("{name}.{part}")].clone());
    let linear = |name: &str| {
        let [weight, bias] = pair(name);
        Linear { weight, bias: Some(bias) }
    };
    let norm = |name: &str| {
        let [weight, bias] = pair(name);
        LayerNorm { weight, bias, epsilon: 1e-5 }
    };
    let heads = inputs["heads"].item() as usize;
    let block = |number: usize| {
        let [project, combine, up, down] =
            ["project", "combine", "up", "down"].map(|it| linear(&format!("{it}{number}")));
        let attention = CausalAttention { project, combine, heads };
        [
            Sequential::new().then(norm(&format!("first{number}"))).then(attention),
            Sequential::new().then(norm(&format!("second{number}"))).then(up).then(Gelu).then(down),
        ]
    };
    let depth = weights.keys().filter(|name| name.starts_with("up")).count() / 2;
    let halves = Vec::from_iter((0..depth).flat_map(block));
    let embedding = Embedding { weight: weights["tokens.weight"].clone() };
    let last = Sequential::new().then(norm("last")).then(linear("logits"));

    let (text, mut optimizer) =
        (inputs["text"].long(), AdamW::new(weights.values().cloned().collect(), RATE));
    let losses = (0..steps).map(|step| {
        let batch = text.slice(step);
        let first = embedding.forward(&batch.slice((.., ..-1))) + &weights["positions.weight"];
        let logits = last.forward(&halves.iter().fold(first, |x, half| &x + half.forward(&x)));
        let loss = cross_entropy(&logits.flatten(0, 1), &batch.slice((.., 1..)).flatten(0, 1));
        optimizer.zero_grad();
        loss.backward();
        optimizer.step();
        loss.detach()
    });
    Tensor::stack(Vec::from_iter(losses), 0)
}
