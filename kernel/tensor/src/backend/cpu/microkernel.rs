//! The heart of matmul: a small tile of the result that stays in registers from start to end.
//!
//! Each step loads a few vectors of `b`, and multiplies each by six numbers of `a`. With AVX-512
//! that is 24 multiply-adds for 10 loads, so the arithmetic never waits for memory.
//!
//! The plain loop is `add_product` in `ladder/matmul.rs`.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdFloatElement, dispatch};
use stridewise_trace::Probe;

use super::copy::{Lane, copy_run};
use crate::typed::Matrix;

/// The height of a tile.
pub const TILE_ROWS: usize = 6;

/// A number whose vectors can multiply and add in one step.
pub trait Float: Lane + SimdFloatElement {}
impl Float for f32 {}
impl Float for f64 {}

/// The width of a tile in vectors: its totals and operands must fit the 16 or 32 registers.
const fn tile_vectors<S: Simd>() -> usize {
    if S::f32s::LEN == 16 || cfg!(target_arch = "aarch64") { 4 } else { 2 }
}

/// The elements in a vector, and in the width of a tile.
pub fn widths<T: Float>(level: Level) -> [usize; 2] {
    fn with<T: Float, S: Simd>(_: S) -> [usize; 2] {
        [T::Native::<S>::LEN, T::Native::<S>::LEN * tile_vectors::<S>()]
    }
    dispatch!(level, simd => with::<T, _>(simd))
}

/// The right factor, as strips that are one tile wide. A table says where each row begins, so they
/// may be a packed copy, a matrix as it lies, or the shifted images of a convolution.
#[derive(Clone, Copy)]
pub struct Panels<'a, T> {
    /// Has room to read every row as whole vectors.
    pub values: &'a [T],
    /// Where each row of the first panel starts.
    pub starts: &'a [usize],
    /// How much further on each next panel is.
    pub pitch: usize,
}

/// Some columns of the result. Threads that share rows cannot share one slice, so each row is apart.
pub struct Target<'a, 'b, T> {
    pub rows: &'a mut [&'b mut [T]],
    pub columns: Range<usize>,
    /// Whether it holds a partial sum to add to, or nothing of worth.
    pub is_begun: bool,
}

/// Multiplies `a`, whose rows have stride 1, by `b`.
pub fn multiply<T: Float>(
    level: Level,
    probe: impl Probe,
    out: Target<T>,
    a: Matrix<T>,
    b: Panels<T>,
) {
    dispatch!(level, simd => tiles(simd, probe, out, a, b))
}

#[inline(always)]
fn tiles<T: Float, S: Simd, P: Probe>(
    simd: S,
    probe: P,
    out: Target<T>,
    a: Matrix<T>,
    b: Panels<T>,
) {
    let (lanes, Target { rows, columns, is_begun }) = (T::Native::<S>::LEN, out);
    let width = lanes * tile_vectors::<S>();
    // Loop 4: six rows of `a`, which stay in L1.
    for (strip, rows) in rows.chunks_mut(TILE_ROWS).enumerate() {
        // At an edge the last row stands in for those that are missing.
        let mut six: [&[T]; TILE_ROWS] = [&[]; TILE_ROWS];
        for (number, row) in six.iter_mut().enumerate() {
            *row = a.piece([strip * TILE_ROWS + number.min(rows.len() - 1), 0], b.starts.len());
        }
        let a = &six;
        // Loop 5: the panels of `b`, which stream in from L2.
        for (panel, left) in columns.clone().step_by(width).enumerate() {
            let (height, columns) = (rows.len(), left..columns.end.min(left + width));
            let vectors = columns.len().div_ceil(lanes);
            let out = Target { rows: &mut *rows, columns, is_begun };
            let b = Panels { values: &b.values[panel * b.pitch..], ..b };
            let probe = probe.in_tile([strip, panel]);
            macro_rules! of_width {
                ($vectors:literal) => {
                    match height {
                        ..=2 => tile::<T, S, 2, $vectors>(simd, probe, out, a, b),
                        3..=4 => tile::<T, S, 4, $vectors>(simd, probe, out, a, b),
                        _ => tile::<T, S, TILE_ROWS, $vectors>(simd, probe, out, a, b),
                    }
                };
            }
            match vectors {
                4 if const { tile_vectors::<S>() == 4 } => of_width!(4),
                3 if const { tile_vectors::<S>() == 4 } => of_width!(3),
                2 => of_width!(2),
                _ => of_width!(1),
            }
        }
    }
}

/// A function to itself has every register to itself. Within loops 4 and 5, the pointers to the rows
/// of `a` would be loaded again at each step.
#[inline(never)]
fn tile<T: Float, S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    probe: impl Probe,
    out: Target<T>,
    a: &[&[T]; TILE_ROWS],
    b: Panels<T>,
) {
    simd.vectorize(
        #[inline(always)]
        || in_registers::<T, S, ROWS, VECTORS>(simd, probe, out, a, b),
    );
}

/// The tile's size is in the type, so its loops unroll and its totals become registers.
#[inline(always)]
fn in_registers<T: Float, S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    probe: impl Probe,
    out: Target<T>,
    a: &[&[T]; TILE_ROWS],
    b: Panels<T>,
) {
    let (lanes, zero) = (T::Native::<S>::LEN, T::Native::<S>::splat(simd, T::ZERO));
    // Every bound is checked here, so that the loop has no branch but its own.
    let (depth, last_start) =
        (b.starts.len(), b.values.len().checked_sub(VECTORS * lanes).expect("a row fits"));
    let a: [&[T]; ROWS] = std::array::from_fn(|row| &a[row][..depth]);
    let mut totals = [[zero; VECTORS]; ROWS];
    // Loop 6: along the shared axis.
    #[expect(clippy::needless_range_loop, reason = "a step indexes both factors")]
    for step in 0..depth {
        let (b_row, mut from_b) =
            (&b.values[b.starts[step].min(last_start)..][..VECTORS * lanes], [zero; VECTORS]);
        for (vector, values) in from_b.iter_mut().zip(b_row.chunks_exact(lanes)) {
            *vector = T::Native::<S>::from_slice(simd, probe.read(values));
        }
        for row in 0..ROWS {
            let from_a = T::Native::<S>::splat(simd, *probe.read(&a[row][step]));
            for vector in 0..VECTORS {
                totals[row][vector] = from_a.mul_add(from_b[vector], totals[row][vector]);
                probe.multiply_add([1, lanes, 1]);
            }
        }
    }
    // A loop that does not unroll would index the totals, and so force them out of their registers
    // for the whole of loop 6. So an edge gets a copy of them, and the loops here are kept tiny.
    let Target { rows, columns, is_begun } = out;
    if rows.len() < ROWS || columns.len() < VECTORS * lanes {
        let mut copies = [[zero; VECTORS]; ROWS];
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                totals[row][vector].store_slice(copies[row][vector].as_mut_slice());
            }
        }
        return store_edge(
            probe,
            Target { rows, columns, is_begun },
            std::hint::black_box(&copies),
        );
    }
    for row in 0..ROWS {
        let slots = &mut rows[row][columns.start..][..VECTORS * lanes];
        for vector in 0..VECTORS {
            let slots = &mut slots[vector * lanes..][..lanes];
            let before =
                if is_begun { T::Native::<S>::from_slice(simd, probe.read(slots)) } else { zero };
            (before + totals[row][vector]).store_slice(probe.write(slots));
        }
    }
}

#[inline(always)]
fn store_edge<T: Float, S: Simd, V: SimdBase<S, Element = T>, const VECTORS: usize>(
    probe: impl Probe,
    out: Target<T>,
    totals: &[[V; VECTORS]],
) {
    for (row, totals) in out.rows.iter_mut().zip(totals) {
        for (slots, total) in row[out.columns.clone()].chunks_mut(V::LEN).zip(totals) {
            if out.is_begun {
                let pairs = probe.update(slots).iter_mut().zip(total.as_slice());
                pairs.for_each(|(slot, more)| *slot += more);
            } else {
                copy_run(probe.write(slots), total.as_slice());
            }
        }
    }
}
