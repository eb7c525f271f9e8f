//! The heart of matmul: a small tile of the result that stays in registers from start to end.
//!
//! Each step loads two vectors of `b`, and multiplies both by each of six numbers of `a`: twelve
//! multiply-adds for eight loads. Twelve totals, and their operands, fit AVX2's 16 registers.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::backend::Number;
use crate::typed::{Const, Matrix, MatrixMut};

/// The height of a tile.
pub const TILE_ROWS: usize = 6;
/// The width of a tile, in vectors.
const TILE_VECTORS: usize = 2;

/// A float with a SIMD vector as wide as each instruction set allows.
pub trait Lane: Number + fearless_simd::SimdFloatElement {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
}

impl Lane for f32 {
    type Vector<S: Simd> = S::f32s;
}

impl Lane for f64 {
    type Vector<S: Simd> = S::f64s;
}

/// The width of a tile, in elements.
pub fn tile_columns<T: Lane>(level: Level) -> usize {
    fn columns<T: Lane, S: Simd>(_: S) -> usize {
        TILE_VECTORS * T::Vector::<S>::LEN
    }
    dispatch!(level, simd => columns::<T, _>(simd))
}

/// A packed panel of `a`, with a row for each step along the shared axis. Its width is static, so
/// the compiler unrolls the loop over it and checks no bounds there.
type Panel<'a, T> = Matrix<'a, T, usize, Const<TILE_ROWS>>;

/// Adds the product of two packed panels to `out`, which at an edge is smaller than a tile.
pub fn add_tile<T: Lane>(level: Level, out: MatrixMut<T>, a: Panel<T>, b: Matrix<T>) {
    dispatch!(level, simd => add_tile_with::<T, _>(simd, out, a, b))
}

#[inline(always)]
fn add_tile_with<T: Lane, S: Simd>(simd: S, mut out: MatrixMut<T>, a: Panel<T>, b: Matrix<T>) {
    let lanes = T::Vector::<S>::LEN;
    // The width of `b` was chosen at run time, but here it too is a constant.
    assert!(b.shape() == [a.shape()[0], TILE_VECTORS * lanes], "the panels do not match");
    let mut tile = [[T::Vector::<S>::splat(simd, T::ZERO); TILE_VECTORS]; TILE_ROWS];
    for (a, b) in a.rows().zip(b.rows()) {
        for row in 0..TILE_ROWS {
            let from_a = T::Vector::<S>::splat(simd, a[row]);
            for vector in 0..TILE_VECTORS {
                let from_b = T::Vector::<S>::from_slice(simd, &b[vector * lanes..][..lanes]);
                tile[row][vector] = from_a.mul_add(from_b, tile[row][vector]);
            }
        }
    }
    for (row, totals) in (0..out.shape()[0]).zip(tile) {
        for (slots, total) in out.row_mut(row).chunks_mut(lanes).zip(totals) {
            if slots.len() == lanes {
                (T::Vector::<S>::from_slice(simd, slots) + total).store_slice(slots);
            } else {
                slots
                    .iter_mut()
                    .zip(total.as_slice())
                    .for_each(|(slot, &more)| *slot = slot.plus(more));
            }
        }
    }
}
