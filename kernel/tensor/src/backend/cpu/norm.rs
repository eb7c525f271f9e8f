//! Layer norm and RMS norm, a row at a time. While one row is written the next is summed, so reading
//! memory and writing it overlap.
//!
//! The plain version is `Norm::unit` in `ops/norm.rs`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::threads;

/// A shorter row would leave most lanes empty, and the sum of a longer one would lose digits.
pub const LENGTHS: std::ops::Range<usize> = 32..1 << 14;
const WORTH_SHARING: usize = 1 << 14;

#[derive(Clone, Copy)]
pub struct Norm<'a> {
    pub is_centred: bool,
    pub epsilon: f32,
    pub weight: &'a [f32],
    pub bias: Option<&'a [f32]>,
}

impl Norm<'_> {
    /// Both slices are rows as long as the weight.
    pub fn run(self, level: Level, out: &mut [f32], x: &[f32]) {
        let length = self.weight.len();
        let share = (x.len() / length).div_ceil(threads::jobs_for(x.len(), WORTH_SHARING)) * length;
        threads::for_each(out.chunks_mut(share).zip(x.chunks(share)), |(out, x)| {
            dispatch!(level, simd => {
                // The first row is written twice, so that all are summed in the same order.
                let mut sum = self.row(simd, &mut out[..length], [&x[..length]; 2], [0.0; 2]);
                for (number, (out, row)) in out.chunks_mut(length).zip(x.chunks(length)).enumerate() {
                    let mean = if self.is_centred { sum / length as f32 } else { 0.0 };
                    let factor = (squares(simd, row, mean) / length as f32 + self.epsilon).sqrt().recip();
                    let next = x.get((number + 1) * length..(number + 2) * length).unwrap_or(row);
                    sum = self.row(simd, out, [row, next], [mean, factor]);
                }
            });
        });
    }

    /// Writes the result for `x`, and gives the sum of `next`.
    #[inline(always)]
    fn row<S: Simd>(
        self,
        simd: S,
        out: &mut [f32],
        [x, next]: [&[f32]; 2],
        [mean, factor]: [f32; 2],
    ) -> f32 {
        let (lanes, mut sums) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
        let vectors = |values| <[f32]>::chunks_exact(values, lanes);
        let parts = vectors(self.weight).zip(vectors(self.bias.unwrap_or(self.weight)));
        for ((out, (x, next)), (weight, bias)) in
            out.chunks_exact_mut(lanes).zip(vectors(x).zip(vectors(next))).zip(parts)
        {
            let scaled =
                (S::f32s::from_slice(simd, x) - mean) * factor * S::f32s::from_slice(simd, weight);
            let shifted =
                if self.bias.is_some() { scaled + S::f32s::from_slice(simd, bias) } else { scaled };
            shifted.store_slice(out);
            sums += S::f32s::from_slice(simd, next);
        }
        (x.len() / lanes * lanes..x.len()).fold(sums.reduce_sum(), |sum, at| {
            out[at] =
                (x[at] - mean) * factor * self.weight[at] + self.bias.map_or(-0.0, |bias| bias[at]);
            sum + next[at]
        })
    }
}

/// The sum of the squared distances from `mean`.
#[inline(always)]
fn squares<S: Simd>(simd: S, x: &[f32], mean: f32) -> f32 {
    let (lanes, mut sums) = (S::f32s::LEN, [S::f32s::splat(simd, 0.0); 4]);
    let fours = x.chunks_exact(4 * lanes);
    let rest: f32 = fours.remainder().iter().map(|x| (x - mean) * (x - mean)).sum();
    for four in fours {
        for (sum, x) in sums.iter_mut().zip(four.chunks_exact(lanes)) {
            let distance = S::f32s::from_slice(simd, x) - mean;
            *sum = distance.mul_add(distance, *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest
}
