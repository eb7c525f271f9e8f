//! Three ways to compute `out = xᵀ`. All take contiguous matrices, with no length of 0.

use stridewise_trace::Probe;

use super::level;
use crate::backend::cpu::walk;
use crate::typed::{Matrix, MatrixMut};
use crate::{OrPanic, Strided};

/// Each read lands on a new cache line. By the time the next column wants that line again, a whole
/// column of others may have pushed it out.
pub fn naive(probe: impl Probe, mut out: MatrixMut<f32>, x: Matrix<f32>) {
    let [rows, columns] = out.shape();
    for i in 0..rows {
        for j in 0..columns {
            *probe.write(&mut out[[i, j]]) = *probe.read(&x[[j, i]]);
        }
    }
}

/// The same on one small tile after another, so that a column is short enough to stay.
pub fn tiled(probe: impl Probe, mut out: MatrixMut<f32>, x: Matrix<f32>, tile: usize) {
    let [rows, columns] = out.shape();
    for i in 0..rows.div_ceil(tile) {
        for j in 0..columns.div_ceil(tile) {
            let out = out.as_mut().tile((tile, tile), [i, j]);
            naive(probe.in_tile([i, j]), out, x.tile((tile, tile), [j, i]));
        }
    }
}

/// Within a tile, a square is loaded as vectors, turned in registers and stored as vectors. This is
/// the kernel of `x.t().contiguous()`, on one thread. Its source is `backend/cpu/copy.rs`.
pub fn in_registers(probe: impl Probe, mut out: MatrixMut<f32>, x: Matrix<f32>) {
    let [to, from] =
        [Strided::row_major, Strided::column_major].map(|order| order(&out.shape()).or_panic());
    walk::copy_all(level(probe), probe, 1, (out.elements_mut(), &to), (x.elements(), &from));
}
