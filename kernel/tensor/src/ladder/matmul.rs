//! Six ways to compute `out = a · b`, and a seventh that needs hardware. All take contiguous
//! matrices that fit one another, with no length of 0.

use stridewise_trace::Probe;

use super::level;
use crate::backend::cpu::{matmul, threads};
use crate::typed::{Matrix, MatrixMut, View};

/// The definition. The inner loop walks down a column of `b`, and so uses 4 bytes of each cache
/// line that it fetches.
pub fn naive(probe: impl Probe, mut out: MatrixMut<f32>, a: Matrix<f32>, b: Matrix<f32>) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    for i in 0..rows {
        for j in 0..columns {
            let mut sum = 0.0;
            for k in 0..depth {
                sum += probe.read(&a[[i, k]]) * probe.read(&b[[k, j]]);
                probe.multiply_add([1, 1, 1]);
            }
            *probe.write(&mut out[[i, j]]) = sum;
        }
    }
}

/// Swaps the two inner loops, so that every walk is along a row.
pub fn loop_order(probe: impl Probe, mut out: MatrixMut<f32>, a: Matrix<f32>, b: Matrix<f32>) {
    clear(probe, out.as_mut());
    add_product(probe, out, a, b);
}

fn clear(probe: impl Probe, mut out: MatrixMut<f32>) {
    for i in 0..out.shape()[0] {
        out.row_mut(i).iter_mut().for_each(|slot| *probe.write(slot) = 0.0);
    }
}

fn add_product(probe: impl Probe, mut out: MatrixMut<f32>, a: Matrix<f32>, b: Matrix<f32>) {
    for i in 0..a.shape()[0] {
        let totals = out.row_mut(i);
        for (k, from_a) in a.row(i).iter().enumerate() {
            let from_a = *probe.read(from_a);
            for (total, from_b) in totals.iter_mut().zip(b.row(k)) {
                let product = from_a * probe.read(from_b);
                probe.multiply_add([1, 1, 1]);
                *probe.update(total) += product;
            }
        }
    }
}

/// Each row of `a` needed all of `b`, which may not fit the cache. This takes `b` one block at a
/// time, and lets every row of `a` use that block.
pub fn blocked(
    probe: impl Probe,
    mut out: MatrixMut<f32>,
    a: Matrix<f32>,
    b: Matrix<f32>,
    tile: usize,
) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    clear(probe, out.as_mut());
    for k in 0..depth.div_ceil(tile) {
        for j in 0..columns.div_ceil(tile) {
            let (probe, block) = (probe.in_tile([k, j]), b.tile((tile, tile), [k, j]));
            let out = out.as_mut().tile((rows, tile), [0, j]);
            add_product(probe, out, a.tile((rows, tile), [0, k]), block);
        }
    }
}

/// A block's rows are a whole row of `b` apart, and may all compete for the same few cache sets.
/// A copy of the block has no gaps, so it spreads evenly over all of them.
pub fn packed(
    probe: impl Probe,
    mut out: MatrixMut<f32>,
    a: Matrix<f32>,
    b: Matrix<f32>,
    tile: usize,
) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    let mut room = vec![0.0; tile.min(depth) * tile.min(columns)];
    probe.name("packed b", &room, tile.min(columns));
    clear(probe, out.as_mut());
    for k in 0..depth.div_ceil(tile) {
        for j in 0..columns.div_ceil(tile) {
            let (probe, block) = (probe.in_tile([k, j]), b.tile((tile, tile), [k, j]));
            let block = pack(probe, &mut room, block);
            let out = out.as_mut().tile((rows, tile), [0, j]);
            add_product(probe, out, a.tile((rows, tile), [0, k]), block);
        }
    }
}

fn pack<'a>(probe: impl Probe, room: &'a mut [f32], block: Matrix<f32>) -> Matrix<'a, f32> {
    let [height, width] = block.shape();
    for (k, row) in room.chunks_mut(width).take(height).enumerate() {
        for (slot, value) in row.iter_mut().zip(block.row(k)) {
            *probe.write(slot) = *probe.read(value);
        }
    }
    View::new(&room[..height * width], (height, width))
}

/// Each multiply-add still loaded and stored its total. This is the library's kernel on one
/// thread: it packs too, but keeps a tile of totals in vector registers until the block is done.
/// Its source is `backend/cpu/microkernel.rs`.
pub fn microkernel(probe: impl Probe, mut out: MatrixMut<f32>, a: Matrix<f32>, b: Matrix<f32>) {
    matmul::multiply(level(probe), probe, 1, out.elements_mut(), [a, b], None);
}

/// The same kernel, with the result cut into a rectangle for each thread. This is `Tensor::matmul`.
pub fn threaded<P: Probe>(probe: P, mut out: MatrixMut<f32>, a: Matrix<f32>, b: Matrix<f32>) {
    let work = matmul::work([a.shape()[0], a.shape()[1], b.shape()[1]]);
    let jobs = if P::IS_ON { 2 } else { threads::jobs_for(work, matmul::WORTH_SHARING) };
    matmul::multiply(level(probe), probe, jobs, out.elements_mut(), [a, b], None);
}

/// What tensor cores and matrix extensions do: a register holds a whole tile, and one instruction
/// multiplies two tiles and adds the product to a third. Here that instruction is a plain loop, so
/// it is the trace that is of interest, and not the time.
pub fn matrix_instruction(
    probe: impl Probe,
    mut out: MatrixMut<f32>,
    a: Matrix<f32>,
    b: Matrix<f32>,
    tile: usize,
) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    for i in 0..rows.div_ceil(tile) {
        for j in 0..columns.div_ceil(tile) {
            let (probe, mut out) = (probe.in_tile([i, j]), out.as_mut().tile((tile, tile), [i, j]));
            let [height, width] = out.shape();
            let mut totals = vec![0.0; height * width];
            for k in 0..depth.div_ceil(tile) {
                let (a, b) = (a.tile((tile, tile), [i, k]), b.tile((tile, tile), [k, j]));
                for operand in [a, b] {
                    (0..operand.shape()[0]).for_each(|row| _ = probe.read(operand.row(row)));
                }
                add_product(stridewise_trace::Off, View::new(&mut totals, (height, width)), a, b);
                probe.multiply_add([height, width, a.shape()[1]]);
            }
            for (row, totals) in totals.chunks(width).enumerate() {
                probe.write(out.row_mut(row)).copy_from_slice(totals);
            }
        }
    }
}
