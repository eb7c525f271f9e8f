//! Softmax a few rows at a time, so that its five passes find them in the L1 cache.
//!
//! The plain version is `softmax` in `../fused.rs`.

use fearless_simd::{Level, Simd, dispatch};

use super::reduce_rows::{pairwise, reduce_lanes};
use super::{curves, threads};
use crate::backend::memory::Memory;
use crate::backend::{MapOp, ReduceOp};
use crate::typed::View;

const BATCH: usize = 2048;
const WORTH_SHARING: usize = 1 << 14;

/// Both slices are rows of `length`.
pub fn rows(level: Level, logarithm: bool, length: usize, out: &mut [f32], x: &[f32]) {
    let share = (x.len() / length).div_ceil(threads::jobs_for(x.len(), WORTH_SHARING)) * length;
    let batch = (BATCH.div_ceil(length) * length).min(x.len());
    threads::for_each(out.chunks_mut(share).zip(x.chunks(share)), |(out, x)| {
        let mut scratch = Memory::<f32>::stale(batch);
        for (out, x) in out.chunks_mut(batch).zip(x.chunks(batch)) {
            let (shifted, flat) = (&mut scratch[..x.len()], (1, x.len()));
            dispatch!(level, simd => shift(simd, length, shifted, x));
            curves::map(level, MapOp::Exp, View::new(&mut *out, flat), View::new(&*shifted, flat));
            dispatch!(level, simd => normalize(simd, logarithm, length, out, shifted));
        }
    });
}

#[inline(always)]
fn shift(simd: impl Simd, length: usize, shifted: &mut [f32], x: &[f32]) {
    for (shifted, x) in shifted.chunks_exact_mut(length).zip(x.chunks_exact(length)) {
        let largest = reduce_lanes(simd, ReduceOp::Max, x);
        for (shifted, x) in shifted.iter_mut().zip(x) {
            *shifted = x - largest;
        }
    }
}

#[inline(always)]
fn normalize(
    simd: impl Simd,
    logarithm: bool,
    length: usize,
    weights: &mut [f32],
    shifted: &[f32],
) {
    for (row, shifted) in weights.chunks_exact_mut(length).zip(shifted.chunks_exact(length)) {
        let total = match length {
            ..=BATCH => reduce_lanes(simd, ReduceOp::Sum, row),
            _ => pairwise(simd.level(), ReduceOp::Sum, row),
        };
        if logarithm {
            let excess = total.ln();
            for (out, shifted) in row.iter_mut().zip(shifted) {
                *out = shifted - excess;
            }
        } else {
            let scale = total.recip();
            for weight in row {
                *weight *= scale;
            }
        }
    }
}
