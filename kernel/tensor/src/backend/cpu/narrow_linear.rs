//! A linear layer whose weights stay at their stored width.
//!
//! Decoding a token uses each weight once, so its time is that of reading them. They are widened in
//! registers, on their way to a dot product. Blocks meet `x` as 16-bit integers, of which one
//! instruction multiplies pairs and adds them. With many rows of `x` the arithmetic is what counts,
//! so a band of weights is widened once, and goes to the usual microkernel.
//!
//! The plain version is `times_bands` in `ops/linear.rs`.

use std::sync::LazyLock;

use bytemuck::cast_slice;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i8x32, i16x16, u8x16, u8x32};
use half::f16;
use half::slice::HalfFloatSliceExt;
use stridewise_trace::Off;

use super::matmul::{self, rectangles};
use super::threads;
use crate::backend::BlockFormat;
use crate::backend::memory::Memory;
use crate::typed::View;

/// Up to so many rows of `x`, each takes its own dot products.
const FEW_ROWS: usize = 4;
/// The outputs whose weights are widened together.
const BAND: usize = 96;
const WORTH_SHARING: usize = 1 << 15;
const BLOCK: usize = BlockFormat::WEIGHTS;

/// Each `f16` as an `f32`. Looking a scale up also spreads it over a vector, in one load.
type Scales = [f32; 1 << 16];

static SCALES: LazyLock<Box<Scales>> = LazyLock::new(|| {
    let all = Vec::from_iter((0..=u16::MAX).map(|bits| f16::from_bits(bits).to_f32()));
    all.try_into().expect("each has one")
});

/// How the weights are stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    F16,
    Bf16,
    Blocks(BlockFormat),
}

/// `out = x · weightᵀ`. All are row-major, and a row of `x` has `depth` numbers.
pub fn run(level: Level, stored: Stored, depth: usize, out: &mut [f32], x: &[f32], weight: &[u8]) {
    let rows = x.len() / depth;
    let (outputs, is_few) = (out.len() / rows, rows <= FEW_ROWS && stored != Stored::F16);
    let pitch = weight.len() / outputs;
    let jobs = threads::jobs_for((outputs * depth).saturating_mul(rows), WORTH_SHARING);
    let width = outputs.div_ceil(jobs).next_multiple_of(16);
    let blocks = match stored {
        Stored::Blocks(_) if is_few => in_blocks(level, x),
        Stored::Blocks(_) | Stored::F16 | Stored::Bf16 => Vec::new(),
    };
    threads::for_each(rectangles(out, outputs, [rows, width]), |([_, job], mut out)| {
        let weight = &weight[job * width * pitch..][..out[0].len() * pitch];
        if !is_few {
            return by_bands(level, stored, &mut out, x, weight);
        }
        // A band of weights stays in the cache for each row after the first.
        for (first, band) in (0..).step_by(BAND).zip(weight.chunks(BAND * pitch)) {
            for (row, out) in out.iter_mut().enumerate() {
                let (pairs, x) = (
                    out[first..].iter_mut().zip(band.chunks_exact(pitch)),
                    &x[row * depth..][..depth],
                );
                let Stored::Blocks(format) = stored else {
                    dispatch!(level, simd => for (out, weights) in pairs { *out = dot_bf16(simd, cast_slice(weights), x); });
                    continue;
                };
                let (scales, x) = (&**SCALES, &blocks[row * (depth / BLOCK)..][..depth / BLOCK]);
                dispatch!(level, simd => for (out, weights) in pairs {
                    *out = match format {
                        BlockFormat::Q8_0 => dot_blocks::<_, 34>(simd, scales, weights, x),
                        BlockFormat::Q4_0 => dot_blocks::<_, 18>(simd, scales, weights, x),
                    };
                });
            }
        }
    });
}

fn by_bands(level: Level, stored: Stored, out: &mut [&mut [f32]], x: &[f32], weight: &[u8]) {
    let (rows, outputs) = (out.len(), out[0].len());
    let (depth, pitch) = (x.len() / rows, weight.len() / outputs);
    let mut wide = Memory::stale(BAND.min(outputs) * depth);
    for (first, band) in (0..).step_by(BAND).zip(weight.chunks(BAND * pitch)) {
        let count = band.len() / pitch;
        let wide = &mut wide[..count * depth];
        widen(level, stored, wide, band);
        let mut part = Vec::from_iter(out.iter_mut().map(|row| &mut row[first..first + count]));
        let (x, wide) = (View::new(x, (rows, depth)), View::new(&*wide, (count, depth)));
        matmul::alone(level, Off, &mut part, [x, wide.t()], false, None);
    }
}

pub fn widen(level: Level, stored: Stored, out: &mut [f32], bytes: &[u8]) {
    dispatch!(level, _ => match stored {
        Stored::F16 => cast_slice::<u8, f16>(bytes).convert_to_f32_slice(out),
        Stored::Bf16 => {
            out.iter_mut().zip(cast_slice(bytes)).for_each(|(out, &bits)| *out = of_bf16(bits));
        }
        Stored::Blocks(format) => {
            for (weights, block) in out.as_chunks_mut().0.iter_mut().zip(bytes.chunks(format.bytes())) {
                format.decode(block, weights);
            }
        }
    })
}

/// A `bf16` is the upper half of its `f32`.
#[inline(always)]
fn of_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

#[inline(always)]
fn dot_bf16<S: Simd>(simd: S, weights: &[u16], x: &[f32]) -> f32 {
    let (lanes, mut totals) = (S::f32s::LEN, [S::f32s::splat(simd, 0.0); 4]);
    let (weights, x) = (weights.chunks_exact(4 * lanes), x.chunks_exact(4 * lanes));
    let rest = weights.remainder().iter().zip(x.remainder());
    for (weights, x) in weights.zip(x) {
        for (number, total) in totals.iter_mut().enumerate() {
            let wide = S::f32s::from_fn(simd, |lane| of_bf16(weights[number * lanes + lane]));
            *total = wide.mul_add(S::f32s::from_slice(simd, &x[number * lanes..][..lanes]), *total);
        }
    }
    let total = ((totals[0] + totals[1]) + (totals[2] + totals[3])).reduce_sum();
    rest.fold(total, |total, (&bits, x)| total + of_bf16(bits) * x)
}

/// Some numbers of `x`, as integers and their scale. With 16 bits, each is off by at most 2⁻¹⁶ of the
/// block's largest.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Block {
    integers: [i16; BLOCK],
    /// Once for each lane.
    scale: [f32; 8],
}

fn in_blocks(level: Level, x: &[f32]) -> Vec<Block> {
    /// Adding this rounds, and leaves the integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let mut blocks = vec![Block { integers: [0; BLOCK], scale: [0.0; 8] }; x.len() / BLOCK];
    dispatch!(level, _ => for (block, x) in blocks.iter_mut().zip(x.as_chunks::<BLOCK>().0) {
        // By their bits a NaN is the largest, and so reaches the result through the scale.
        let largest = f32::from_bits(x.iter().fold(0, |most, it| it.abs().to_bits().max(most)));
        block.scale = [largest / f32::from(i16::MAX); 8];
        for (integer, number) in block.integers.iter_mut().zip(x) {
            let share = number / largest.max(f32::MIN_POSITIVE);
            *integer = (share * f32::from(i16::MAX) + ROUNDER).to_bits() as i16;
        }
    });
    blocks
}

/// A block of weights has so many `BYTES`. Two totals take turns, so that no sum waits for the one before.
#[inline(always)]
fn dot_blocks<S: Simd, const BYTES: usize>(
    simd: S,
    scales: &Scales,
    weights: &[u8],
    x: &[Block],
) -> f32 {
    let ((pairs, odd), (x_pairs, x_odd)) =
        (weights.as_chunks::<BYTES>().0.as_chunks::<2>(), x.as_chunks::<2>());
    let [mut first, mut second] = [f32x8::splat(simd, 0.0); 2];
    for (pair, x) in pairs.iter().zip(x_pairs) {
        first = plus_block(simd, first, scales, &pair[0], &x[0]);
        second = plus_block(simd, second, scales, &pair[1], &x[1]);
    }
    if let ([block], [x]) = (odd, x_odd) {
        first = plus_block(simd, first, scales, block, x);
    }
    (first + second).reduce_sum()
}

#[inline(always)]
fn plus_block<S: Simd, const BYTES: usize>(
    simd: S,
    totals: f32x8<S>,
    scales: &Scales,
    block: &[u8; BYTES],
    x: &Block,
) -> f32x8<S> {
    let (&scale, packed) = block.split_first_chunk().expect("it begins with its scale");
    let integers: i8x32<S> = if BYTES == BlockFormat::Q8_0.bytes() {
        u8x32::from_slice(simd, packed).bitcast()
    } else {
        let pairs = u8x16::from_slice(simd, packed);
        ((pairs & 15).combine(pairs >> 4) - 8).bitcast()
    };
    let (first, second) = integers.widen();
    let sums = first.pairwise_dot_product(i16x16::from_slice(simd, &x.integers[..16]))
        + second.pairwise_dot_product(i16x16::from_slice(simd, &x.integers[16..]));
    let scale = f32x8::from_slice(simd, &x.scale) * scales[usize::from(u16::from_le_bytes(scale))];
    sums.to_float::<f32x8<S>>().mul_add(scale, totals)
}
