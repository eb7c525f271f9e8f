//! Three ways to compute `out = softmax(q · kᵀ / √width) · v`. All take contiguous matrices of one
//! shape, with a row for each token.

use stridewise_trace::Probe;

use super::level;
use crate::backend::cpu::attention::Flash;
use crate::typed::{Matrix, MatrixMut};

/// The definition. Each pass goes through all the scores, and there is one for each pair of tokens.
pub fn three_passes(probe: impl Probe, mut out: MatrixMut<f32>, [q, k, v]: [Matrix<f32>; 3]) {
    let tokens = q.shape()[0];
    let mut scores = vec![0.0; tokens * tokens];
    probe.name("scores", &scores, tokens);
    for (pair, slot) in scores.iter_mut().enumerate() {
        *probe.write(slot) = score(probe, q.row(pair / tokens), k.row(pair % tokens));
    }
    for row in scores.chunks_mut(tokens) {
        let largest = row.iter().fold(f32::MIN, |largest, score| largest.max(*probe.read(score)));
        let total: f32 = row.iter().map(|score| (probe.read(score) - largest).exp()).sum();
        for score in row {
            let score = probe.update(score);
            *score = (*score - largest).exp() / total;
        }
    }
    for (i, weights) in scores.chunks(tokens).enumerate() {
        let mut sums = vec![0.0; v.shape()[1]];
        for (j, weight) in weights.iter().enumerate() {
            add_value(probe, &mut sums, *probe.read(weight), v.row(j));
        }
        store(probe, out.row_mut(i), &sums, 1.0);
    }
}

/// Each score is used at once, and never stored. Its weight should count from the largest score,
/// which is not known yet. So it counts from the largest so far, and when a larger one comes, all
/// that has been summed is scaled down to match.
pub fn online_softmax(probe: impl Probe, mut out: MatrixMut<f32>, [q, k, v]: [Matrix<f32>; 3]) {
    let [tokens, width] = q.shape();
    for i in 0..tokens {
        let (mut largest, mut total, mut sums) = (f32::MIN, 0.0, vec![0.0; width]);
        for j in 0..tokens {
            let score = score(probe, q.row(i), k.row(j));
            if score > largest {
                let shrink = (largest - score).exp();
                sums.iter_mut().for_each(|sum| *sum *= shrink);
                (largest, total) = (score, total * shrink);
            }
            let weight = (score - largest).exp();
            total += weight;
            add_value(probe, &mut sums, weight, v.row(j));
        }
        store(probe, out.row_mut(i), &sums, total);
    }
}

/// Each query still fetched every key and value. Here a block of queries takes a block of keys at a
/// time, so both steps are small matrix products. This is the library's kernel on one thread. Its
/// source is `backend/cpu/attention.rs`.
pub fn in_tiles(probe: impl Probe, mut out: MatrixMut<f32>, inputs: [Matrix<f32>; 3], tile: usize) {
    let [tokens, width] = out.shape();
    let flash = Flash { level: level(probe), earlier: None, tile: [tile; 2] };
    let mut scores = flash.room_for_scores(tokens, tokens);
    probe.name("scores", &scores, flash.pitch(tokens));
    for (block, out) in out.elements_mut().chunks_mut(tile * width).enumerate() {
        flash.block(probe, block, out, inputs, &mut scores);
    }
}

fn score(probe: impl Probe, query: &[f32], key: &[f32]) -> f32 {
    let mut sum = 0.0;
    for (a, b) in query.iter().zip(key) {
        sum += probe.read(a) * probe.read(b);
        probe.multiply_add([1, 1, 1]);
    }
    sum / (query.len() as f32).sqrt()
}

/// The sums stand for registers, so the probe does not see them.
fn add_value(probe: impl Probe, sums: &mut [f32], weight: f32, value: &[f32]) {
    for (sum, number) in sums.iter_mut().zip(value) {
        *sum += weight * probe.read(number);
        probe.multiply_add([1, 1, 1]);
    }
}

fn store(probe: impl Probe, out: &mut [f32], sums: &[f32], total: f32) {
    out.iter_mut().zip(sums).for_each(|(slot, sum)| *probe.write(slot) = sum / total);
}
