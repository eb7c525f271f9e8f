//! Packed matrix multiplication, after Goto and van de Geijn.
//!
//! Whatever their strides, both operands are first copied into narrow panels, in the exact order
//! in which the microkernel will read them. That costs n², makes all n³ reads sequential, and is
//! why multiplying by a transposed view is no slower than by a contiguous one.

use fearless_simd::Level;
use rayon::prelude::*;
use stridewise_layout::{Slice, indices};

use super::microkernel::{Lane, TILE_ROWS, add_tile, tile_columns};
use crate::backend::{Input, Output};
use crate::typed::{Const, Length, Matrix, MatrixMut, View};
use crate::{OrPanic, Result};

/// How much of the shared axis is summed at a time, so that a panel of `b` stays in L1.
const DEPTH: usize = 192;
/// The most rows that a thread takes at a time, so that their panels stay in L2.
const BAND_ROWS: usize = 20 * TILE_ROWS;
/// Below this many multiply-adds, one thread finishes before a second has woken.
const WORTH_SHARING: usize = 1 << 23;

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
        multiply(level, result, matrix_at(&a, &index), matrix_at(&b, &index));
    });
    Ok(())
}

/// The matrix in the last two axes, at `batch` in the others.
fn matrix_at<'a, T: Lane>(input: &Input<'a>, batch: &[usize]) -> Matrix<'a, T> {
    let (values, layout) = input.typed();
    let positions: Vec<_> = batch.iter().map(|&position| Slice::At(position as i64)).collect();
    let layout = layout.slice(&positions).or_panic();
    View::strided(values, (layout.shape()[0], layout.shape()[1]), &layout).or_panic()
}

fn multiply<T: Lane>(level: Level, out: &mut [T], a: Matrix<T>, b: Matrix<T>) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    let is_large = out.len().saturating_mul(depth) >= WORTH_SHARING;
    let width = tile_columns::<T>(level);

    let mut b_panels = vec![T::ZERO; columns.next_multiple_of(width) * depth];
    let panels = b_panels.chunks_mut(width * depth).enumerate().collect();
    for_each(panels, is_large, |(number, panel)| {
        pack(b.tile((depth, width), [0, number]), View::new(panel, (depth, width)));
    });

    let threads = if is_large { rayon::current_num_threads() } else { 1 };
    let band_count = rows.div_ceil(BAND_ROWS).next_multiple_of(threads);
    let band_rows = rows.div_ceil(band_count).next_multiple_of(TILE_ROWS);
    // Loop 1: bands of rows, shared among threads.
    let bands = out.chunks_mut(band_rows * columns).enumerate().collect();
    for_each(bands, is_large, |(number, band)| {
        let a = a.tile((band_rows, depth), [number, 0]);
        multiply_band(level, View::new(band, (a.shape()[0], columns)), a, &b_panels);
    });
}

fn multiply_band<T: Lane>(level: Level, mut out: MatrixMut<T>, a: Matrix<T>, b_panels: &[T]) {
    let ([rows, depth], width) = (a.shape(), tile_columns::<T>(level));
    let height = rows.next_multiple_of(TILE_ROWS);
    let mut a_panels = vec![T::ZERO; height * DEPTH.min(depth)];
    // Loop 2: stretches of the shared axis.
    for stretch in 0..depth.div_ceil(DEPTH) {
        let a = a.tile((rows, DEPTH), [0, stretch]);
        let steps = a.shape()[1];
        let (a_panels, a_shape) = (&mut a_panels[..height * steps], (steps, Const::<TILE_ROWS>));
        for (row, panel) in a_panels.chunks_mut(TILE_ROWS * steps).enumerate() {
            pack(a.tile((TILE_ROWS, steps), [row, 0]).t(), View::new(panel, a_shape));
        }
        // Loop 3: panels of `b`, each of which is used for the whole band.
        for (column, b_panel) in b_panels.chunks(width * depth).enumerate() {
            let b_panel = View::new(b_panel, (depth, width)).tile((DEPTH, width), [stretch, 0]);
            // Loop 4: panels of `a`. Loop 5, along the stretch, is the microkernel's.
            for (row, a_panel) in a_panels.chunks(TILE_ROWS * steps).enumerate() {
                let tile = out.as_mut().tile((TILE_ROWS, width), [row, column]);
                add_tile(level, tile, View::new(a_panel, a_shape), b_panel);
            }
        }
    }
}

/// At an edge `block` is narrower than `panel`. The rest is left as it is, since its products are
/// never stored.
fn pack<T: Lane>(block: Matrix<T>, mut panel: MatrixMut<T, usize, impl Length>) {
    let [steps, width] = block.shape();
    for step in 0..steps {
        let slots = &mut panel.row_mut(step)[..width];
        if block.strides()[1] == 1 {
            slots.copy_from_slice(block.row(step));
        } else {
            for (place, slot) in slots.iter_mut().enumerate() {
                *slot = block[[step, place]];
            }
        }
    }
}

fn for_each<Job: Send>(jobs: Vec<Job>, share: bool, work: impl Fn(Job) + Send + Sync) {
    if share { jobs.into_par_iter().for_each(work) } else { jobs.into_iter().for_each(work) }
}
