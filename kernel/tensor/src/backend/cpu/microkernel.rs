//! The heart of matmul: a small tile of the result that stays in registers from start to end.
//!
//! Each step loads two vectors of `b`, and multiplies both by each of six numbers of `a`: twelve
//! multiply-adds for eight loads. Twelve totals, and their operands, fit AVX2's 16 registers.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::backend::Number;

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

/// Adds the product of a packed panel of `a` and one of `b` to `rows` of the result.
/// At the edges of the result there are fewer rows or columns than in a tile.
pub fn add_tile<'a, T: Lane>(
    level: Level,
    a: &[T],
    b: &[T],
    rows: impl Iterator<Item = &'a mut [T]>,
) {
    dispatch!(level, simd => add_tile_with::<T, _>(simd, a, b, rows))
}

#[inline(always)]
fn add_tile_with<'a, T: Lane, S: Simd>(
    simd: S,
    a: &[T],
    b: &[T],
    rows: impl Iterator<Item = &'a mut [T]>,
) {
    let lanes = T::Vector::<S>::LEN;
    let mut tile = [[T::Vector::<S>::splat(simd, T::ZERO); TILE_VECTORS]; TILE_ROWS];
    for (a, b) in a.chunks_exact(TILE_ROWS).zip(b.chunks_exact(TILE_VECTORS * lanes)) {
        for row in 0..TILE_ROWS {
            let from_a = T::Vector::<S>::splat(simd, a[row]);
            for vector in 0..TILE_VECTORS {
                let from_b = T::Vector::<S>::from_slice(simd, &b[vector * lanes..][..lanes]);
                tile[row][vector] = from_a.mul_add(from_b, tile[row][vector]);
            }
        }
    }
    for (row, totals) in rows.zip(tile) {
        for (slots, total) in row.chunks_mut(lanes).zip(totals) {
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
