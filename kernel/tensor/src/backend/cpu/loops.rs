//! Arithmetic on plain rows. The compiler vectorizes these loops; our part is to give it one loop
//! for each op, and leave to `dispatch!` one copy for each instruction set.

use fearless_simd::{Level, dispatch};

use crate::backend::{MapOp, Number, ReduceOp, ZipOp};
use crate::typed::{Matrix, MatrixMut};

/// Repeats `$body` for each variant, with `$op` a constant in it: a `match` that stayed inside
/// the loop would keep it from being vectorized. The variants that are not listed gain nothing by
/// that, and share one loop.
macro_rules! specialize {
    ($level:expr, $op:ident: $type:ident { $($variant:ident),* } => $body:expr) => {
        dispatch!($level, _ => match $op {
            $($type::$variant => {
                let $op = $type::$variant;
                $body
            })*
            #[allow(unreachable_patterns)]
            _ => $body,
        })
    };
    ($level:expr, $op:ident: ZipOp => $body:expr) => {
        specialize!($level, $op: ZipOp {
            Add, Sub, Mul, Div, Maximum, Minimum, NotEqual, LessEqual, Equal, Less, Gate
        } => $body)
    };
    ($level:expr, $op:ident: ReduceOp => $body:expr) => {
        specialize!($level, $op: ReduceOp { Sum, Prod, Max, Min } => $body)
    };
}

pub fn map<T: Number>(level: Level, op: MapOp, mut out: MatrixMut<T>, x: Matrix<T>) {
    specialize!(level, op: MapOp { Neg, Relu, Abs, Floor, Ceil, Round, Sqrt } => {
        for row in 0..x.shape()[0] {
            for (out, &x) in out.row_mut(row).iter_mut().zip(x.row(row)) {
                *out = op.apply(x);
            }
        }
    })
}

pub fn zip<T: Number>(level: Level, op: ZipOp, mut out: MatrixMut<T>, a: Matrix<T>, b: Matrix<T>) {
    specialize!(level, op: ZipOp => {
        for row in 0..b.shape()[0] {
            for ((out, &a), &b) in out.row_mut(row).iter_mut().zip(a.row(row)).zip(b.row(row)) {
                *out = op.apply(a, b);
            }
        }
    })
}

pub fn zip_assign<T: Number>(level: Level, op: ZipOp, mut out: MatrixMut<T>, b: Matrix<T>) {
    specialize!(level, op: ZipOp => {
        for row in 0..b.shape()[0] {
            for (out, &b) in out.row_mut(row).iter_mut().zip(b.row(row)) {
                *out = op.apply(*out, b);
            }
        }
    })
}

pub fn add_scaled<T: Number>(level: Level, factor: T, mut out: MatrixMut<T>, x: Matrix<T>) {
    dispatch!(level, _ => {
        for row in 0..x.shape()[0] {
            for (out, &x) in out.row_mut(row).iter_mut().zip(x.row(row)) {
                *out = out.plus(factor.times(x));
            }
        }
    })
}

/// Folds each row of `x` into the first element of that row of `totals`.
pub fn fold_along<T: Number>(level: Level, op: ReduceOp, mut totals: MatrixMut<T>, x: Matrix<T>) {
    // Long sums are pairwise, so rounding error grows with the logarithm of the length.
    const LONGEST: usize = 1 << 13;
    let [rows, columns] = x.shape();
    if columns > LONGEST {
        let half = columns.next_power_of_two() / 2;
        for row in 0..rows {
            let mut both = [op.identity(); 2];
            for (total, part) in both.chunks_mut(1).zip(x.row(row).chunks(half)) {
                fold_along(
                    level,
                    op,
                    MatrixMut::new(total, (1, 1)),
                    Matrix::new(part, (1, part.len())),
                );
            }
            totals[[row, 0]] = op.step().apply(totals[[row, 0]], op.step().apply(both[0], both[1]));
        }
        return;
    }
    specialize!(level, op: ReduceOp => {
        for row in 0..rows {
            totals[[row, 0]] = op.step().apply(totals[[row, 0]], fold(op, x.row(row)));
        }
    })
}

/// Float addition is not associative, so the compiler may not reorder one running total. Many
/// totals side by side are something it can vectorize, and they round less too.
#[inline(always)]
pub fn fold<T: Number>(op: ReduceOp, x: &[T]) -> T {
    #[inline(always)]
    fn side_by_side<T: Number, const N: usize>(op: ReduceOp, totals: &mut [T; N], x: &[[T; N]]) {
        for block in x {
            for (total, &next) in totals.iter_mut().zip(block) {
                *total = op.step().apply(*total, next);
            }
        }
    }
    let (mut many, mut few) = ([op.identity(); 64], [op.identity(); 8]);
    let (long, rest) = x.as_chunks();
    let (short, rest) = rest.as_chunks();
    if !long.is_empty() {
        side_by_side(op, &mut many, long);
        side_by_side(op, &mut few, many.as_chunks().0);
    }
    side_by_side(op, &mut few, short);
    let used = if x.len() < few.len() { 0 } else { few.len() };
    let mut total = op.identity();
    for &next in &few[..used] {
        total = op.step().apply(total, next);
    }
    for &next in rest {
        total = op.step().apply(total, next);
    }
    total
}

/// Folds all the rows of `x` into `totals`. Taking eight at a time saves loads and stores of the
/// totals, and rounds less.
pub fn fold_across<T: Number>(level: Level, op: ReduceOp, totals: &mut [T], x: Matrix<T>) {
    let (rows, columns) = (x.shape()[0], totals.len());
    specialize!(level, op: ReduceOp => {
        let step = |a, b| op.step().apply(a, b);
        for top in (0..rows / 8 * 8).step_by(8) {
            let row = |number: usize| &x.row(top + number)[..columns];
            let eight = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
            for at in 0..columns {
                let pair = |first: usize| step(eight[first][at], eight[first + 1][at]);
                totals[at] = step(totals[at], step(step(pair(0), pair(2)), step(pair(4), pair(6))));
            }
        }
        for row in rows / 8 * 8..rows {
            for (total, &next) in totals.iter_mut().zip(x.row(row)) {
                *total = step(*total, next);
            }
        }
    })
}
