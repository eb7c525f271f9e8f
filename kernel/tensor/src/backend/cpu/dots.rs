//! The other way to use vectors in a product: along the shared axis, as dot products.
//!
//! Each total must then be added up across its lanes, which is slow. But nothing is packed, and no
//! lane is wasted on a result that is thin. So it wins where sums are long and few.
//!
//! The plain loop is `naive` in `ladder/matmul.rs`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::microkernel::Float;

/// Gives row number `n` of a factor. All rows have one length.
pub type Rows<'a, T> = &'a dyn Fn(usize) -> &'a [T];

/// `out[i][j] += a(i) · b(j)`.
pub fn add<'a, T: Float>(level: Level, out: &mut [&mut [T]], a: Rows<'a, T>, b: Rows<'a, T>) {
    dispatch!(level, simd => match out.len() {
        1 => tiles::<T, _, 1, 4>(simd, out, a, b),
        _ => tiles::<T, _, 4, 3>(simd, out, a, b),
    })
}

#[inline(always)]
fn tiles<'a, T: Float, S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    out: &mut [&mut [T]],
    a: Rows<'a, T>,
    b: Rows<'a, T>,
) {
    let (rows, columns) = (out.len(), out[0].len());
    for top in (0..rows).step_by(ROWS) {
        // At an edge the last row stands in for those that are missing.
        let a: [_; ROWS] = std::array::from_fn(|row| a((top + row).min(rows - 1)));
        for left in (0..columns).step_by(COLUMNS) {
            let b: [_; COLUMNS] = std::array::from_fn(|column| b((left + column).min(columns - 1)));
            for (row, totals) in out[top..].iter_mut().zip(tile(simd, a, b)) {
                for (slot, total) in row[left..].iter_mut().zip(totals) {
                    *slot += total;
                }
            }
        }
    }
}

#[inline(always)]
fn tile<T: Float, S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    mut a: [&[T]; ROWS],
    mut b: [&[T]; COLUMNS],
) -> [[T; COLUMNS]; ROWS] {
    let (lanes, length) = (T::Native::<S>::LEN, a[0].len());
    a.iter_mut().for_each(|row| *row = &row[..length]);
    b.iter_mut().for_each(|row| *row = &row[..length]);
    let mut totals = [[T::Native::<S>::splat(simd, T::ZERO); COLUMNS]; ROWS];
    let mut done = 0;
    while lanes <= length - done {
        for row in 0..ROWS {
            let from_a = T::Native::<S>::from_slice(simd, &a[row][done..][..lanes]);
            for column in 0..COLUMNS {
                let from_b = T::Native::<S>::from_slice(simd, &b[column][done..][..lanes]);
                totals[row][column] = from_a.mul_add(from_b, totals[row][column]);
            }
        }
        done += lanes;
    }
    let mut sums = [[T::ZERO; COLUMNS]; ROWS];
    for row in 0..ROWS {
        for column in 0..COLUMNS {
            sums[row][column] = totals[row][column].reduce_sum();
        }
    }
    for step in done..length {
        for row in 0..ROWS {
            for column in 0..COLUMNS {
                sums[row][column] += a[row][step] * b[column][step];
            }
        }
    }
    sums
}
