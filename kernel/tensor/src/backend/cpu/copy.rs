//! Copying one small matrix to another with other strides. Every kernel that meets an awkward
//! operand comes here, and then works on plain rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use stridewise_trace::Probe;

use crate::Element;
use crate::typed::{Matrix, MatrixMut};

/// An element that can be copied.
pub trait Movable: Element {
    /// `out = x`, where the rows of `out` and the columns of `x` have stride 1.
    fn turn(_: Level, probe: impl Probe, out: MatrixMut<Self>, x: Matrix<Self>) {
        one_by_one(probe, out, x);
    }
}

impl Movable for bool {}

macro_rules! movable_in_vectors {
    ($($type:ty => $vector:ident),*) => {$(
        impl Movable for $type {
            fn turn(level: Level, probe: impl Probe, out: MatrixMut<$type>, x: Matrix<$type>) {
                #[inline(always)]
                fn with<S: Simd>(simd: S, probe: impl Probe, out: MatrixMut<$type>, x: Matrix<$type>) {
                    turn_with::<S, S::$vector, $type>(simd, probe, out, x)
                }
                dispatch!(level, simd => with(simd, probe, out, x))
            }
        }
    )*};
}
movable_in_vectors!(f32 => f32s, f64 => f64s, i64 => i64s);

/// `out = x`, for any strides.
pub fn copy<T: Movable>(level: Level, probe: impl Probe, mut out: MatrixMut<T>, x: Matrix<T>) {
    let rows = 0..x.shape()[0];
    match (out.strides(), x.strides()) {
        ([_, 1], [_, 1]) => rows.for_each(|row| {
            let from = probe.read(x.row(row));
            probe.write(out.row_mut(row)).copy_from_slice(from);
        }),
        ([_, 1], [_, 0]) => rows.for_each(|row| {
            let value = *probe.read(&x[[row, 0]]);
            probe.write(out.row_mut(row)).fill(value);
        }),
        ([_, 1], [1, _]) => T::turn(level, probe, out, x),
        _ => one_by_one(probe, out, x),
    }
}

fn one_by_one<T: Element>(probe: impl Probe, mut out: MatrixMut<T>, x: Matrix<T>) {
    let [rows, columns] = x.shape();
    for row in 0..rows {
        for column in 0..columns {
            *probe.write(&mut out[[row, column]]) = *probe.read(&x[[row, column]]);
        }
    }
}

/// Uses the widest vectors of which a square fits.
#[inline(always)]
fn turn_with<S: Simd, V: SimdBase<S, Element = T>, T: Element>(
    simd: S,
    probe: impl Probe,
    out: MatrixMut<T>,
    x: Matrix<T>,
) {
    match x.shape()[0].min(x.shape()[1]) {
        side if side >= V::LEN => turn_squares::<S, V, T>(simd, probe, out, x),
        side if side >= V::Block::LEN => turn_squares::<S, V::Block, T>(simd, probe, out, x),
        _ => one_by_one(probe, out, x),
    }
}

/// Loads a square as columns, transposes it in registers, and stores it as rows. So memory sees
/// only whole vectors. At an edge the last square overlaps the one before.
#[inline(always)]
fn turn_squares<S: Simd, V: SimdBase<S, Element = T>, T: Element>(
    simd: S,
    probe: impl Probe,
    mut out: MatrixMut<T>,
    x: Matrix<T>,
) {
    let ([rows, columns], x) = (x.shape(), x.t());
    let corners =
        |length: usize| (0..length).step_by(V::LEN).map(move |at| at.min(length - V::LEN));
    for top in corners(rows) {
        for left in corners(columns) {
            let mut square = [V::splat(simd, T::default()); 16];
            for (step, vector) in square[..V::LEN].iter_mut().enumerate() {
                *vector = V::from_slice(simd, probe.read(x.piece([left + step, top], V::LEN)));
            }
            // Riffling the two halves rotates the bits of each element's position by one place.
            // After log₂ n rounds, the bits of its row and of its column have changed places.
            for _ in 0..V::LEN.ilog2() {
                let before = square;
                for pair in 0..V::LEN / 2 {
                    (square[2 * pair], square[2 * pair + 1]) =
                        before[pair].interleave(before[pair + V::LEN / 2]);
                }
            }
            for (step, vector) in square[..V::LEN].iter().enumerate() {
                vector.store_slice(probe.write(out.piece_mut([top + step, left], V::LEN)));
            }
        }
    }
}
