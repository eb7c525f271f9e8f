//! Exp, log, tanh, erf and sigmoid for whole vectors of `f32`, each within 4 units in the last place.
//!
//! The standard library's versions take one number at a time. All use the same trick: a float is
//! `2ⁿ · m`, powers of two cost only a shift, and near its centre a short series is exact enough.
//!
//! The plain versions are in `MapOp::apply`, in `../arithmetic.rs`.

use std::f32::consts::{LOG2_E, SQRT_2};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::loops;
use crate::backend::MapOp;
use crate::typed::{Matrix, MatrixMut};

/// ln 2 in two parts. The first has so few bits that multiplying it by `n` loses none.
const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
/// The bits of a float below its exponent, and the amount by which that exponent is stored high.
const FRACTION_BITS: u32 = 23;
const BIAS: u32 = 127;
/// Floats of this size have no fraction: adding it rounds, and leaves the integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

pub fn map(level: Level, op: MapOp, out: MatrixMut<f32>, x: Matrix<f32>) {
    match op {
        MapOp::Exp | MapOp::Log | MapOp::Tanh | MapOp::Erf | MapOp::Sigmoid => {
            dispatch!(level, simd => map_with(simd, op, out, x))
        }
        _ => loops::map(level, op, out, x),
    }
}

#[inline(always)]
fn map_with<S: Simd>(simd: S, op: MapOp, mut out: MatrixMut<f32>, x: Matrix<f32>) {
    let lanes = S::f32s::LEN;
    for row in 0..x.shape()[0] {
        let (mut out, mut x) =
            (out.row_mut(row).chunks_exact_mut(lanes), x.row(row).chunks_exact(lanes));
        for (out, x) in out.by_ref().zip(x.by_ref()) {
            apply(simd, op, S::f32s::from_slice(simd, x)).store_slice(out);
        }
        if let rest @ [_, ..] = x.remainder() {
            let mut padded = S::f32s::splat(simd, 1.0);
            padded.as_mut_slice()[..rest.len()].copy_from_slice(rest);
            out.into_remainder().copy_from_slice(&apply(simd, op, padded).as_slice()[..rest.len()]);
        }
    }
}

#[inline(always)]
fn apply<S: Simd>(simd: S, op: MapOp, x: S::f32s) -> S::f32s {
    match op {
        MapOp::Exp => exp(simd, x),
        MapOp::Log => log(simd, x),
        MapOp::Tanh => tanh(simd, x),
        MapOp::Erf => erf(simd, x),
        _ => (exp(simd, -x) + 1.0).recip(),
    }
}

/// Horner's rule, with the highest power's coefficient first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, x: S::f32s, coefficients: [f32; N]) -> S::f32s {
    let mut sum = S::f32s::splat(simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// With `x = n · ln 2 + r`, returns `n` (as the low bits of an integer) and `eʳ − 1`.
#[inline(always)]
fn reduced<S: Simd>(simd: S, x: S::f32s) -> (S::u32s, S::f32s) {
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let n = shifted - ROUNDER;
    let r = n.mul_add(-LN_2[1], n.mul_add(-LN_2[0], x));
    let series = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5];
    (shifted.to_bits(), polynomial(simd, r, series).mul_add(r * r, r))
}

/// 2ⁿ. The shift pushes out every bit above those of `n`.
#[inline(always)]
fn power_of_two<S: Simd>(n: S::u32s) -> S::f32s {
    S::f32s::from_bits((n + BIAS) << FRACTION_BITS)
}

/// Keeps `x` within bounds, and leaves NaN as it is.
#[inline(always)]
fn clamp<S: Simd>(simd: S, x: S::f32s, bounds: [f32; 2]) -> S::f32s {
    let (low, high) = (S::f32s::splat(simd, bounds[0]), S::f32s::splat(simd, bounds[1]));
    x.simd_lt(low).select(low, x.simd_gt(high).select(high, x))
}

#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let (n, excess) = reduced(simd, clamp(simd, x, [-104.0, 89.0]));
    // Near either end 2ⁿ itself is no float, but both of its halves are.
    let half = n >> 1;
    (excess + 1.0) * power_of_two::<S>(half) * power_of_two::<S>(n - half)
}

/// A quicker `exp` for `x ≤ 0`. It gives 0 in place of subnormal numbers, which are slow to multiply.
#[inline(always)]
pub fn exp_of_negative<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let (n, excess) = reduced(simd, x);
    let scale = power_of_two::<S>(n);
    x.simd_lt(-87.0).select(S::f32s::splat(simd, 0.0), excess.mul_add(scale, scale))
}

/// Both polynomials are least-squares fits: to `erf(x) / x` below 1, and to `ln(1 − erf(x))` from 1 to 4.
#[inline(always)]
fn erf<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    const NEAR: [f32; 7] = [
        7.933_423e-5,
        -8.034_828e-4,
        5.191_216_7e-3,
        -0.026_855_398,
        0.112_836_26,
        -0.376_126_3,
        0.128_379_17,
    ];
    const FAR: [f32; 8] = [
        -1.817_330_8e-5,
        2.691_204_7e-4,
        -1.968_651e-3,
        0.010_004_368,
        -0.041_544_203,
        -0.843_110_9,
        -2.638_967_3,
        -1.849_605_6,
    ];
    let size = clamp(simd, x.abs(), [0.0, 4.0]);
    let near = polynomial(simd, size * size, NEAR).mul_add(size, size);
    let far = -exp_of_negative(simd, polynomial(simd, size - 1.0, FAR)) + 1.0;
    size.simd_lt(1.0).select(near, far).copysign(x)
}

/// `t / (t + 2)` with `t = e²ˣ − 1`, found without subtracting two nearly equal numbers.
#[inline(always)]
fn tanh<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let (n, excess) = reduced(simd, clamp(simd, x.abs() * 2.0, [0.0, 20.0]));
    let scale = power_of_two::<S>(n);
    let t = excess.mul_add(scale, scale - 1.0);
    (t / (t + 2.0)).copysign(x)
}

/// With `x = 2ⁿ · m` and `s = (m − 1) / (m + 1)`, it is `n · ln 2 + 2 (s + s³/3 + s⁵/5 + …)`.
#[inline(always)]
fn log<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let all = |value: f32| S::f32s::splat(simd, value);
    let is_tiny = x.simd_lt(f32::MIN_POSITIVE);
    let bits = is_tiny.select(x * (1 << 24) as f32, x).to_bits();
    // Counting from √½ rather than from 1 keeps m as close to 1 as it can be.
    let lowest = (SQRT_2 / 2.0).to_bits();
    let bits = bits + (1_f32.to_bits() - lowest);
    let m = S::f32s::from_bits((bits & ((1 << FRACTION_BITS) - 1)) + lowest);
    let n = (bits >> FRACTION_BITS).to_float::<S::f32s>() - BIAS as f32;
    let n = is_tiny.select(n - 24.0, n);

    let s = (m - 1.0) / (m + 1.0);
    let tail = polynomial(simd, s * s, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0]) * (s * s);
    let finite = n.mul_add(LN_2[0], n.mul_add(LN_2[1], s.mul_add(tail, s + s)));
    let not_positive = x.simd_eq(0.0).select(all(f32::NEG_INFINITY), all(f32::NAN));
    x.simd_gt(0.0).select(x.simd_lt(f32::INFINITY).select(finite, x), not_positive)
}
