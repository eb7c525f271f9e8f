//! Many numbers into one, along rows or across them.
//!
//! Float addition is not associative, so the compiler may not reorder one running total. Here many
//! totals run side by side in vectors, and that rounds less too.
//!
//! The plain loop is `reduce` in `../reference.rs`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::copy::Lane;
use super::loops::specialize;
use crate::backend::{Number, ReduceOp};
use crate::typed::{Matrix, MatrixMut};

/// The shortest row that is worth vectors, and the longest that is folded in one go.
const SHORTEST: usize = 16;
const LONGEST: usize = 1 << 13;

/// Reduces each row of `x` into the first element of that row of `totals`.
pub fn along<T: Lane>(level: Level, op: ReduceOp, mut totals: MatrixMut<T>, x: Matrix<T>) {
    let [rows, columns] = x.shape();
    if columns < SHORTEST {
        return specialize!(level, op: ReduceOp => for row in 0..rows {
            let step = |a, b| op.step().apply(a, b);
            let more = x.piece([row, 0], columns).iter().copied().fold(op.identity(), step);
            totals[[row, 0]] = step(totals[[row, 0]], more);
        });
    }
    dispatch!(level, simd => for row in 0..rows {
        let more = if columns > LONGEST { pairwise(level, op, x.row(row)) } else { reduce_lanes(simd, op, x.row(row)) };
        totals[[row, 0]] = op.step().apply(totals[[row, 0]], more);
    })
}

/// By halves, so that rounding error grows only with the logarithm of the length.
pub fn pairwise<T: Lane>(level: Level, op: ReduceOp, x: &[T]) -> T {
    if x.len() <= LONGEST {
        return dispatch!(level, simd => reduce_lanes(simd, op, x));
    }
    let (first, second) = x.split_at(x.len().next_power_of_two() / 2);
    op.step().apply(pairwise(level, op, first), pairwise(level, op, second))
}

#[inline(always)]
pub fn reduce_lanes<S: Simd, T: Lane>(simd: S, op: ReduceOp, x: &[T]) -> T {
    match op {
        ReduceOp::Sum => fold_with(simd, ReduceOp::Sum, x),
        ReduceOp::Prod => fold_with(simd, ReduceOp::Prod, x),
        ReduceOp::Max => fold_with(simd, ReduceOp::Max, x),
        ReduceOp::Min => fold_with(simd, ReduceOp::Min, x),
    }
}

#[inline(always)]
fn fold_with<S: Simd, T: Lane>(simd: S, op: ReduceOp, x: &[T]) -> T {
    let lanes = T::Vector::<S>::LEN;
    let (whole, rest) = x.split_at(x.len() / lanes * lanes);
    let mut total = op.identity();
    if !whole.is_empty() {
        // With four vectors, no step waits for the one before.
        let mut totals = [T::Vector::<S>::splat(simd, total); 4];
        let mut fours = whole.chunks_exact(4 * lanes);
        for four in &mut fours {
            for (total, next) in totals.iter_mut().zip(four.chunks_exact(lanes)) {
                *total = step(op, *total, T::Vector::<S>::from_slice(simd, next));
            }
        }
        let mut all = step(op, step(op, totals[0], totals[1]), step(op, totals[2], totals[3]));
        for next in fours.remainder().chunks_exact(lanes) {
            all = step(op, all, T::Vector::<S>::from_slice(simd, next));
        }
        total = match op {
            ReduceOp::Prod => all.reduce_product(),
            ReduceOp::Max if all.simd_eq(all).all_true() => all.reduce_max(),
            ReduceOp::Min if all.simd_eq(all).all_true() => all.reduce_min(),
            // A sum with a NaN in it is NaN, which is then also the largest and the smallest.
            ReduceOp::Sum | ReduceOp::Max | ReduceOp::Min => all.reduce_sum(),
        };
    }
    for &next in rest {
        total = op.step().apply(total, next);
    }
    total
}

#[inline(always)]
fn step<S: Simd, V: SimdBase<S>>(op: ReduceOp, a: V, b: V) -> V {
    match op {
        ReduceOp::Sum => a + b,
        ReduceOp::Prod => a * b,
        ReduceOp::Max => (a.simd_gt(b) | a.simd_ne(a)).select(a, b),
        ReduceOp::Min => (a.simd_lt(b) | a.simd_ne(a)).select(a, b),
    }
}

/// Reduces all the rows of `x` into `totals`. Taking eight at a time saves loads and stores of the
/// totals, and rounds less.
pub fn across<T: Number>(level: Level, op: ReduceOp, totals: &mut [T], x: Matrix<T>) {
    let (rows, columns) = (x.shape()[0], totals.len());
    specialize!(level, op: ReduceOp => {
        let step = |a, b| op.step().apply(a, b);
        for top in (0..rows / 8 * 8).step_by(8) {
            let row = |number: usize| x.piece([top + number, 0], columns);
            let eight = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
            for at in 0..columns {
                let pair = |first: usize| step(eight[first][at], eight[first + 1][at]);
                totals[at] = step(totals[at], step(step(pair(0), pair(2)), step(pair(4), pair(6))));
            }
        }
        for row in rows / 8 * 8..rows {
            for (total, &next) in totals.iter_mut().zip(x.row(row)) {
                *total = step(*total, next);
            }
        }
    })
}
