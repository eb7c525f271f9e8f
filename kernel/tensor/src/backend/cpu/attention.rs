//! Flash attention (Dao and others, 2022): only one tile of the scores exists at a time.
//!
//! Each query keeps its largest score so far, the total of its weights, and their sum of values. When
//! a tile brings a larger score, the other two are scaled down to match. The gradient computes each
//! tile again, which is quicker than fetching it from memory would be.
//!
//! The plain loop is `three_passes` in `ladder/attention.rs`, which climbs to here.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use stridewise_trace::{Off, Probe};

use super::matmul::{self, matrix_at};
use super::{curves, threads};
use crate::backend::Input;
use crate::backend::memory::Memory;
use crate::typed::{Matrix, View};

/// The queries and the keys of a tile. Its scores stay in L2.
const TILE: [usize; 2] = [258, 192];
/// Under a causal mask, half of each tile on the diagonal is wasted.
const CAUSAL_TILE: [usize; 2] = [144, 192];
/// A row of scores has room for whole vectors, of which this is the widest.
const LINE: usize = 16;

#[derive(Clone, Copy)]
pub struct Flash {
    pub level: Level,
    /// Query `i` sees the keys up to this plus `i`.
    pub earlier: Option<usize>,
    pub tile: [usize; 2],
}

/// `out` has a row for each query of each head.
pub fn forward(level: Level, earlier: Option<usize>, out: &mut [f32], [q, k, v]: [Input; 3]) {
    let (flash, sizes) = (Flash::new(level, earlier), Sizes::of([q, k, v]));
    let pitch = out.len() / (sizes.heads * sizes.queries);
    let blocks = out.chunks_mut(sizes.queries * pitch).enumerate().flat_map(|(head, out)| {
        out.chunks_mut(flash.tile[0] * pitch)
            .enumerate()
            .map(move |(block, out)| (head, block, out))
    });
    let mut blocks = Vec::from_iter(blocks);
    let share = blocks.len().div_ceil(sizes.jobs());
    threads::for_each(blocks.chunks_mut(share), |blocks| {
        let mut scores = flash.room_for_scores(sizes.queries, sizes.keys);
        for (head, block, out) in blocks {
            let [k, v] = [k, v].map(|x| matrix_at(x, *head / sizes.group));
            flash.block(Off, *block, out, [matrix_at(q, *head), k, v], &mut scores);
        }
    });
}

/// `out` is the three gradients, one after another. Each job owns some heads of the keys, and so
/// also the heads of the queries that see them.
pub fn gradients(level: Level, earlier: Option<usize>, out: &mut [f32], inputs: [Input; 6]) {
    let [q, k, v, ..] = inputs;
    let (flash, sizes) = (Flash::new(level, earlier), Sizes::of([q, k, v]));
    let shared = sizes.heads / sizes.group;
    let [of_q, of_k, of_v] = [q, k, v].map(|x| x.layout.count() as usize / shared);
    let (dq, rest) = out.split_at_mut(shared * of_q);
    let (dk, dv) = rest.split_at_mut(shared * of_k);
    let heads = dq.chunks_mut(of_q).zip(dk.chunks_mut(of_k).zip(dv.chunks_mut(of_v)));
    let mut heads = Vec::from_iter(heads.enumerate());
    threads::for_each(heads.chunks_mut(shared.div_ceil(sizes.jobs())), |heads| {
        let mut scratch = [(); 2].map(|()| flash.room_for_scores(sizes.queries, sizes.keys));
        for (shared, (dq, (dk, dv))) in heads {
            dk.fill(0.0);
            dv.fill(0.0);
            for (head, dq) in (*shared * sizes.group..).zip(dq.chunks_mut(of_q / sizes.group)) {
                let of = |slot: usize| if let 1 | 2 = slot { *shared } else { head };
                let inputs = std::array::from_fn(|slot| matrix_at(inputs[slot], of(slot)));
                flash.head_gradients([dq, dk, dv], inputs, &mut scratch);
            }
        }
    });
}

struct Sizes {
    /// Of the queries, in the whole batch.
    heads: usize,
    /// How many of those share one head of keys.
    group: usize,
    queries: usize,
    keys: usize,
    width: usize,
}

impl Sizes {
    fn of([q, k, _]: [Input; 3]) -> Sizes {
        let (q, k) = (q.layout.shape(), k.layout.shape());
        Sizes { heads: q[0] * q[1], group: q[1] / k[1], queries: q[2], keys: k[2], width: q[3] }
    }

    fn jobs(&self) -> usize {
        let work = matmul::work([self.queries, 2 * self.width, self.keys]);
        threads::jobs_for(work.saturating_mul(self.heads), matmul::WORTH_SHARING / 4)
    }
}

impl Flash {
    fn new(level: Level, earlier: Option<usize>) -> Flash {
        Flash { level, earlier, tile: if earlier.is_some() { CAUSAL_TILE } else { TILE } }
    }

    pub fn room_for_scores(&self, queries: usize, keys: usize) -> Memory<f32> {
        Memory::stale(queries.min(self.tile[0]) * self.pitch(keys))
    }

    /// The distance between two rows of scores.
    pub fn pitch(&self, keys: usize) -> usize {
        keys.min(self.tile[1]).next_multiple_of(LINE)
    }

    /// How many of all `keys` this query sees.
    fn seen(&self, query: usize, keys: usize) -> usize {
        self.earlier.map_or(keys, |earlier| keys.min(earlier + query + 1))
    }

    /// The results for one `block` of a head's queries. If a row of `out` is longer than a value, it
    /// also gets the logarithm of its total.
    pub fn block(
        &self,
        probe: impl Probe,
        block: usize,
        out: &mut [f32],
        [q, k, v]: [Matrix<f32>; 3],
        scores: &mut [f32],
    ) {
        let (Flash { level, tile, .. }, [keys, depth], width) = (*self, k.shape(), v.shape()[1]);
        let (q, scale) = (q.tile((tile[0], depth), [block, 0]), (depth as f32).sqrt().recip());
        let (first, rows, pitch) = (block * tile[0], q.shape()[0], self.pitch(keys));
        let (out_pitch, end) = (out.len() / rows, self.seen(first + rows - 1, keys));
        let mut sums = rows_of(out, out_pitch, [rows, width]);
        // Each query's largest score and total weight.
        let mut states = vec![(f32::MIN, 0.0); rows];

        for left in (0..end).step_by(tile[1]) {
            let (probe, count) = (probe.in_tile([block, left / tile[1]]), tile[1].min(end - left));
            let [k, v] = [k, v].map(|x| x.part([left, 0], [count, x.shape()[1]]));
            let of_tile = &mut rows_of(scores, pitch, [rows, count]);
            matmul::alone(level, probe, of_tile, [q, k.t()], false, None);
            let queries = scores.chunks_mut(pitch).zip(&mut states).zip(&mut sums).enumerate();
            dispatch!(level, simd => for (row, ((scores, (largest, total)), sums)) in queries {
                let seen = self.seen(first + row, keys).saturating_sub(left).min(count);
                let scores = masked(simd, scores, seen, count);
                let new_largest = largest.max(scale * largest_of(simd, probe, scores));
                let more = into_weights(simd, probe, scores, scale, new_largest);
                if left > 0 && new_largest > *largest {
                    let shrink = (*largest - new_largest).exp();
                    *total *= shrink;
                    probe.update(&mut **sums).iter_mut().for_each(|sum| *sum *= shrink);
                }
                (*largest, *total) = (new_largest, *total + more);
            });
            let weights = View::from_parts(&*scores, (rows, count), [pitch as i64, 1], 0);
            matmul::alone(level, probe, &mut sums, [weights, v], left > 0, None);
        }
        dispatch!(level, _ => for (row, (largest, total)) in out.chunks_mut(out_pitch).zip(states) {
            let ((sums, extra), share) = (row.split_at_mut(width), f32::recip(total));
            probe.update(sums).iter_mut().for_each(|sum| *sum *= share);
            extra.iter_mut().for_each(|logarithm| *logarithm = largest + total.ln());
        });
    }

    /// Sets `dq`, and adds to `dk` and `dv`.
    fn head_gradients(
        &self,
        [dq, dk, dv]: [&mut [f32]; 3],
        [q, k, v, g, logarithms, dots]: [Matrix<f32>; 6],
        [weights, slopes]: &mut [Memory<f32>; 2],
    ) {
        let (Flash { level, tile, .. }, [keys, depth], width) = (*self, k.shape(), v.shape()[1]);
        let (scale, pitch) = ((depth as f32).sqrt().recip(), self.pitch(keys));
        let product = |out: &mut [&mut [f32]], factors: [Matrix<f32>; 2], is_begun| {
            matmul::alone(level, Off, out, factors, is_begun, None);
        };
        for (first, dq) in (0..).step_by(tile[0]).zip(dq.chunks_mut(tile[0] * depth)) {
            let rows = dq.len() / depth;
            let [q, g] = [q, g].map(|x| x.part([first, 0], [rows, x.shape()[1]]));
            let end = self.seen(first + rows - 1, keys);
            for left in (0..end).step_by(tile[1]) {
                let count = tile[1].min(end - left);
                let [k, v] = [k, v].map(|x| x.part([left, 0], [count, x.shape()[1]]));
                product(&mut rows_of(weights, pitch, [rows, count]), [q, k.t()], false);
                product(&mut rows_of(slopes, pitch, [rows, count]), [g, v.t()], false);
                let queries = (first..first + rows)
                    .zip(weights.chunks_mut(pitch).zip(slopes.chunks_mut(pitch)));
                dispatch!(level, simd => for (query, (weights, slopes)) in queries {
                    let seen = self.seen(query, keys).saturating_sub(left).min(count);
                    let weights = masked(simd, weights, seen, count);
                    into_weights(simd, Off, weights, scale, logarithms[[query, 0]]);
                    // The gradient of the softmax, and then of the scale.
                    let dot = dots[[query, 0]];
                    for (slope, weight) in slopes[..count].iter_mut().zip(weights) {
                        *slope = *weight * (*slope - dot) * scale;
                    }
                });
                let [weights, slopes] = [&**weights, &**slopes]
                    .map(|tile| View::from_parts(tile, (rows, count), [pitch as i64, 1], 0));
                product(
                    &mut rows_of(&mut dv[left * width..], width, [count, width]),
                    [weights.t(), g],
                    true,
                );
                product(
                    &mut rows_of(&mut dk[left * depth..], depth, [count, depth]),
                    [slopes.t(), q],
                    true,
                );
                product(&mut rows_of(dq, depth, [rows, depth]), [slopes, k], left > 0);
            }
        }
    }
}

fn rows_of(values: &mut [f32], pitch: usize, [rows, columns]: [usize; 2]) -> Vec<&mut [f32]> {
    values.chunks_mut(pitch).take(rows).map(|row| &mut row[..columns]).collect()
}

/// Whole vectors that cover `count` scores, of which all but the first `seen` will get no weight.
#[inline(always)]
fn masked<S: Simd>(_: S, scores: &mut [f32], seen: usize, count: usize) -> &mut [f32] {
    let scores = &mut scores[..count.next_multiple_of(S::f32s::LEN)];
    scores[seen..].fill(f32::NEG_INFINITY);
    scores
}

#[inline(always)]
fn largest_of<S: Simd>(simd: S, probe: impl Probe, scores: &[f32]) -> f32 {
    let mut largest = S::f32s::splat(simd, f32::NEG_INFINITY);
    for scores in scores.chunks_exact(S::f32s::LEN) {
        largest = largest.max(S::f32s::from_slice(simd, probe.read(scores)));
    }
    largest.reduce_max()
}

/// Replaces each score with `e^(scale · score − shift)`, and gives their total.
#[inline(always)]
fn into_weights<S: Simd>(
    simd: S,
    probe: impl Probe,
    scores: &mut [f32],
    scale: f32,
    shift: f32,
) -> f32 {
    let mut totals = S::f32s::splat(simd, 0.0);
    for scores in scores.chunks_exact_mut(S::f32s::LEN) {
        // Rounded as the shift was, so that the largest score gives exactly 0.
        let exponents = S::f32s::from_slice(simd, probe.read(scores)) * scale - shift;
        let weights = curves::exp_of_negative(simd, exponents);
        weights.store_slice(probe.write(scores));
        totals += weights;
    }
    totals.reduce_sum()
}
