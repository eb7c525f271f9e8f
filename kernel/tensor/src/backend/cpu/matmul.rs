//! Packed matrix multiplication, after Goto and van de Geijn.
//!
//! Whatever their strides, both operands are first copied into narrow panels, in the exact order
//! in which the microkernel will read them. That costs n², makes all n³ reads sequential, and is
//! why multiplying by a transposed view is no slower than by a contiguous one.

use fearless_simd::Level;
use rayon::prelude::*;
use stridewise_layout::indices;

use super::microkernel::{Lane, TILE_ROWS, add_tile, tile_columns};
use crate::backend::{Input, Output};
use crate::{Layout, Result};

/// How much of the shared axis is summed at a time, so that a panel of `b` stays in L1.
const DEPTH: usize = 192;
/// The most rows that a thread takes at a time, so that their panels stay in L2.
const BAND_ROWS: usize = 20 * TILE_ROWS;
/// Below this many multiply-adds, one thread finishes before a second has woken.
const WORTH_SHARING: usize = 1 << 23;

#[derive(Clone, Copy)]
struct Matrix<'a, T> {
    values: &'a [T],
    start: i64,
    shape: [usize; 2],
    strides: [i64; 2],
}

pub fn batched<T: Lane>(level: Level, out: Output, a: Input, b: Input) -> Result<()> {
    let (out, layout) = out.typed::<T>();
    if layout.is_empty() || a.layout.is_empty() {
        return Ok(());
    }
    let (batch, sides) = layout.shape().split_at(layout.rank() - 2);
    let results = out[layout.start() as usize..].chunks_mut(sides[0] * sides[1]);
    let jobs: Vec<_> = results.zip(indices(batch)).collect();
    let work = (layout.count() as usize).saturating_mul(a.layout.shape()[batch.len() + 1]);
    for_each(jobs, work >= WORTH_SHARING, |(result, index)| {
        multiply(level, result, Matrix::at(a.typed(), &index), Matrix::at(b.typed(), &index));
    });
    Ok(())
}

fn multiply<T: Lane>(level: Level, out: &mut [T], a: Matrix<T>, b: Matrix<T>) {
    let ([rows, depth], columns) = (a.shape, b.shape[1]);
    let is_large = out.len().saturating_mul(depth) >= WORTH_SHARING;
    let width = tile_columns::<T>(level);

    let mut b_panels = vec![T::ZERO; columns.next_multiple_of(width) * depth];
    for_each(
        b_panels.chunks_mut(width * depth).enumerate().collect(),
        is_large,
        |(number, panel)| {
            b.transposed().pack(number * width, width, 0, panel);
        },
    );

    let threads = if is_large { rayon::current_num_threads() } else { 1 };
    let bands = rows.div_ceil(BAND_ROWS).next_multiple_of(threads);
    let band_rows = rows.div_ceil(bands).next_multiple_of(TILE_ROWS);
    // Loop 1: bands of rows, shared among threads.
    for_each(
        out.chunks_mut(band_rows * columns).enumerate().collect(),
        is_large,
        |(number, band)| {
            let height = (band.len() / columns).next_multiple_of(TILE_ROWS);
            let mut a_panels = vec![T::ZERO; height * DEPTH.min(depth)];
            // Loop 2: stretches of the shared axis.
            for first in (0..depth).step_by(DEPTH) {
                let stretch = DEPTH.min(depth - first);
                let a_panels = &mut a_panels[..height * stretch];
                for (tile, panel) in a_panels.chunks_mut(TILE_ROWS * stretch).enumerate() {
                    a.pack(number * band_rows + tile * TILE_ROWS, TILE_ROWS, first, panel);
                }
                // Loop 3: panels of `b`, each of which is used for the whole band.
                for (left, b_panel) in
                    (0..columns).step_by(width).zip(b_panels.chunks(width * depth))
                {
                    let b_panel = &b_panel[first * width..][..stretch * width];
                    let right = columns.min(left + width);
                    // Loop 4: panels of `a`. Loop 5, along the stretch, is the microkernel's.
                    let tiles = band.chunks_mut(TILE_ROWS * columns);
                    for (a_panel, tile) in a_panels.chunks(TILE_ROWS * stretch).zip(tiles) {
                        let rows = tile.chunks_mut(columns).map(|row| &mut row[left..right]);
                        add_tile(level, a_panel, b_panel, rows);
                    }
                }
            }
        },
    );
}

fn for_each<Job: Send>(jobs: Vec<Job>, share: bool, work: impl Fn(Job) + Send + Sync) {
    if share { jobs.into_par_iter().for_each(work) } else { jobs.into_iter().for_each(work) }
}

impl<'a, T: Lane> Matrix<'a, T> {
    /// The matrix in the last two axes, at `batch` in the others.
    fn at((values, layout): (&'a [T], &Layout), batch: &[usize]) -> Matrix<'a, T> {
        let axes = [batch.len(), batch.len() + 1];
        Matrix {
            values,
            start: layout.offset_of(&[batch, &[0, 0]].concat()),
            shape: axes.map(|axis| layout.shape()[axis]),
            strides: axes.map(|axis| layout.strides()[axis]),
        }
    }

    fn transposed(mut self) -> Matrix<'a, T> {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    /// Fills `panel` with `height` rows from `top`, column after column from `left`. Places for
    /// rows past the bottom are left as they are: their products are never stored.
    fn pack(&self, top: usize, height: usize, left: usize, panel: &mut [T]) {
        let [down, across] = self.strides;
        let corner = self.start + top as i64 * down + left as i64 * across;
        let rows = height.min(self.shape[0] - top);
        for (column, slots) in panel.chunks_exact_mut(height).enumerate() {
            let first = corner + column as i64 * across;
            if down == 1 {
                slots[..rows].copy_from_slice(&self.values[first as usize..][..rows]);
            } else {
                for (row, slot) in slots[..rows].iter_mut().enumerate() {
                    *slot = self.values[(first + row as i64 * down) as usize];
                }
            }
        }
    }
}
