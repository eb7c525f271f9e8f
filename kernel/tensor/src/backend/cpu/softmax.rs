//! Softmax a row at a time, so that its second and third pass find the row in the cache.
//!
//! The plain version is `composed` in `ops/softmax.rs`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::reduce_rows::reduce_lanes;
use super::{curves, threads};
use crate::backend::ReduceOp;

/// A shorter row would leave most lanes empty. The interpreter puts such rows end to end.
pub const SHORTEST: usize = 32;
/// How many weights are summed in `f32` before they join the row's total.
const STRETCH: usize = 2048;
const WORTH_SHARING: usize = 1 << 14;

/// Both slices are rows of `length`.
pub fn rows(level: Level, logarithm: bool, length: usize, out: &mut [f32], x: &[f32]) {
    let share = (x.len() / length).div_ceil(threads::jobs_for(x.len(), WORTH_SHARING)) * length;
    threads::for_each(out.chunks_mut(share).zip(x.chunks(share)), |(out, x)| {
        dispatch!(level, simd => for (out, x) in out.chunks_mut(length).zip(x.chunks(length)) {
            row(simd, logarithm, out, x);
        });
    });
}

#[inline(always)]
fn row<S: Simd>(simd: S, logarithm: bool, out: &mut [f32], x: &[f32]) {
    let (lanes, largest) = (S::f32s::LEN, reduce_lanes(simd, ReduceOp::Max, x));
    let (whole, mut total) = (x.len() / lanes * lanes, 0.0);
    for (out, x) in out[..whole].chunks_mut(STRETCH).zip(x.chunks(STRETCH)) {
        let mut totals = S::f32s::splat(simd, 0.0);
        for (out, x) in out.chunks_exact_mut(lanes).zip(x.chunks_exact(lanes)) {
            let weights = curves::exp(simd, S::f32s::from_slice(simd, x) - largest);
            weights.store_slice(out);
            totals += weights;
        }
        total += f64::from(totals.reduce_sum());
    }
    if whole < x.len() {
        // The last vector overlaps the one before, and only its new lanes count.
        let last = x.len() - lanes;
        let weights = curves::exp(simd, S::f32s::from_slice(simd, &x[last..]) - largest);
        weights.store_slice(&mut out[last..]);
        total += f64::from(out[whole..].iter().sum::<f32>());
    }
    if logarithm {
        let excess = (total as f32).ln();
        out.iter_mut().zip(x).for_each(|(out, x)| *out = (x - largest) - excess);
    } else {
        let scale = (total as f32).recip();
        out.iter_mut().for_each(|weight| *weight *= scale);
    }
}
