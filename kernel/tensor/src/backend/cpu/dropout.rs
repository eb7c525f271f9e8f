//! Dropout in one pass. No counter waits for another, so the compiler gives each a lane.
//!
//! The plain version is `by_mask` in `ops/dropout.rs`.

use fearless_simd::{Level, dispatch};

use super::threads;
use crate::backend::philox::four_words;
use crate::backend::threshold_and_scale;

/// The words that are made at a time.
const BATCH: usize = 256;
const WORTH_SHARING: usize = 1 << 13;

pub fn run(level: Level, rate: f64, key: i64, out: &mut [f32], x: &[f32]) {
    let (threshold, scale) = threshold_and_scale(rate);
    let share = x.len().div_ceil(threads::jobs_for(x.len(), WORTH_SHARING)).next_multiple_of(BATCH);
    threads::for_each(out.chunks_mut(share).zip(x.chunks(share)).enumerate(), |(job, (out, x))| {
        let mut words = [[0; 4]; BATCH / 4];
        let batches = out.chunks_mut(BATCH).zip(x.chunks(BATCH));
        dispatch!(level, _ => for (batch, (out, x)) in batches.enumerate() {
            let first = ((job * share + batch * BATCH) / 4) as u64;
            for (number, four) in words.iter_mut().enumerate() {
                *four = four_words(first + number as u64, key);
            }
            for ((out, x), &word) in out.iter_mut().zip(x).zip(words.as_flattened()) {
                *out = x * if word >= threshold { scale as f32 } else { 0.0 };
            }
        });
    });
}
