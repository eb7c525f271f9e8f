//! Adam in one pass: each element's four numbers are read once and stay in registers.
//!
//! The plain version is `AdamStep::formula`, in `ops/adam.rs`.

use fearless_simd::{Level, dispatch};

use super::threads;
use crate::backend::{AdamStep, Input, Output};

const WORTH_SHARING: usize = 1 << 13;

/// All four tensors are contiguous `f32`, of one shape.
pub fn fused(level: Level, step: &AdamStep, state: [Output; 3], gradient: Input) {
    let [mean_bias, square_bias] = step.biases();
    let (rate, epsilon) = ((step.rate / mean_bias) as f32, step.epsilon as f32);
    let unbias = square_bias.recip() as f32;
    let keep = step.betas.map(|beta| beta as f32);
    let take = step.betas.map(|beta| (1.0 - beta) as f32);
    let count = gradient.layout.count() as usize;
    let share = count.div_ceil(threads::jobs_for(count, WORTH_SHARING));
    let [parameters, means, squares] = state.map(|out| out.contiguous::<f32>().chunks_mut(share));
    let jobs = parameters.zip(means.zip(squares)).zip(gradient.contiguous::<f32>().chunks(share));
    threads::for_each(jobs, |((parameters, (means, squares)), gradients)| {
        let state = parameters.iter_mut().zip(means.iter_mut().zip(squares));
        dispatch!(level, _ => {
            for ((parameter, (mean, square)), gradient) in state.zip(gradients) {
                *mean = keep[0] * *mean + take[0] * gradient;
                *square = keep[1] * *square + take[1] * (gradient * gradient);
                *parameter -= rate * *mean / ((*square * unbias).sqrt() + epsilon);
            }
        });
    });
}
