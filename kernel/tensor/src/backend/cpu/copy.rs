//! Copying one small matrix to another with other strides. Every kernel that meets an awkward
//! operand comes here, and then works on plain rows.
//!
//! The plain loop is `copy` in `../reference.rs`, and `ladder/transpose.rs` climbs from it to here.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use stridewise_trace::Probe;

use crate::Element;
use crate::backend::Number;
use crate::typed::{Matrix, MatrixMut};

/// An element that can be copied.
pub trait Movable: Element {
    /// `out = x`, where the rows of `out` and the columns of `x` have stride 1.
    fn turn(_: Level, probe: impl Probe, out: MatrixMut<Self>, x: Matrix<Self>) {
        one_by_one(probe, out, x);
    }
}

impl Movable for bool {}
impl Movable for u8 {}
impl Movable for i16 {}

/// A number with a SIMD vector as wide as each instruction set allows.
pub trait Lane: Number {
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
}

impl Lane for f32 {
    type Vector<S: Simd> = S::f32s;
}

impl Lane for f64 {
    type Vector<S: Simd> = S::f64s;
}

impl Lane for i64 {
    type Vector<S: Simd> = S::i64s;
}

impl<T: Lane> Movable for T {
    fn turn(level: Level, probe: impl Probe, out: MatrixMut<T>, x: Matrix<T>) {
        dispatch!(level, simd => turn_with(simd, probe, out, x))
    }
}

/// `out = x`, for any strides.
pub fn copy<T: Movable>(level: Level, probe: impl Probe, mut out: MatrixMut<T>, x: Matrix<T>) {
    let [rows, columns] = x.shape();
    match (out.strides(), x.strides()) {
        ([_, 1], [_, 1]) => dispatch!(level, _ => for row in 0..rows {
            let from = probe.read(x.piece([row, 0], columns));
            copy_run(probe.write(out.piece_mut([row, 0], columns)), from);
        }),
        ([_, 1], [_, 0]) => dispatch!(level, _ => for row in 0..rows {
            let value = *probe.read(&x[[row, 0]]);
            probe.write(out.piece_mut([row, 0], columns)).fill(value);
        }),
        ([_, 1], [1, _]) => T::turn(level, probe, out, x),
        _ => one_by_one(probe, out, x),
    }
}

/// Fills `out` from the start of `x`. A call to `memcpy` costs more than a short run does, so that
/// goes as two overlapping pieces whose size the compiler knows.
#[inline(always)]
pub fn copy_run<T: Copy>(out: &mut [T], x: &[T]) {
    #[inline(always)]
    fn both_ends<T: Copy, const N: usize>(out: &mut [T], x: &[T]) {
        let last = out.len() - N;
        out[..N].copy_from_slice(&x[..N]);
        out[last..][..N].copy_from_slice(&x[last..][..N]);
    }
    let x = &x[..out.len()];
    match out.len() {
        0 => {}
        1..=2 => both_ends::<T, 1>(out, x),
        3..=4 => both_ends::<T, 2>(out, x),
        5..=8 => both_ends::<T, 4>(out, x),
        9..=16 => both_ends::<T, 8>(out, x),
        17..=32 => both_ends::<T, 16>(out, x),
        33..=64 => both_ends::<T, 32>(out, x),
        _ => out.copy_from_slice(x),
    }
}

fn one_by_one<T: Element>(probe: impl Probe, mut out: MatrixMut<T>, mut x: Matrix<T>) {
    // The inner loop should be the long one.
    if x.shape()[1] < x.shape()[0].min(8) {
        (out, x) = (out.t(), x.t());
    }
    let ([rows, columns], to, from) = (x.shape(), out.strides()[1], x.strides()[1]);
    for row in 0..rows {
        let ((slots, mut to_offset), (values, mut from_offset)) =
            (out.locate_mut([row, 0]), x.locate([row, 0]));
        for _ in 0..columns {
            *probe.write(&mut slots[to_offset]) = *probe.read(&values[from_offset]);
            to_offset = to_offset.wrapping_add_signed(to);
            from_offset = from_offset.wrapping_add_signed(from);
        }
    }
}

/// Uses the widest vectors of which a square fits.
#[inline(always)]
fn turn_with<S: Simd, T: Lane>(simd: S, probe: impl Probe, out: MatrixMut<T>, x: Matrix<T>) {
    type Narrow<S, T> = <<T as Lane>::Vector<S> as SimdBase<S>>::Block;
    match x.shape()[0].min(x.shape()[1]) {
        side if side >= T::Vector::<S>::LEN => {
            turn_squares::<S, T::Vector<S>, T>(simd, probe, out, x)
        }
        // Two narrow squares that mostly overlap are no faster than a plain loop.
        side if side >= 2 * Narrow::<S, T>::LEN || side == Narrow::<S, T>::LEN => {
            turn_squares::<S, Narrow<S, T>, T>(simd, probe, out, x)
        }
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
    for left in corners(columns) {
        // Slices of one length need only one check between them.
        let mut sources: [&[T]; 16] = [&[]; 16];
        for (step, source) in sources[..V::LEN].iter_mut().enumerate() {
            *source = x.piece([left + step, 0], rows);
        }
        for top in corners(rows) {
            let mut square = [V::splat(simd, T::default()); 16];
            for (step, vector) in square[..V::LEN].iter_mut().enumerate() {
                *vector = V::from_slice(simd, probe.read(&sources[step][top..][..V::LEN]));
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
