//! Arithmetic on plain rows. The compiler vectorizes these loops; our part is to give it one loop
//! for each op, and leave to `dispatch!` one copy for each instruction set.
//!
//! The plain loops are `map` and `zip` in `../reference.rs`.

use fearless_simd::{Level, dispatch};

use crate::backend::{MapOp, Number, ZipOp};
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
            Add, Sub, Mul, Div, Maximum, Minimum, NotEqual, LessEqual, Equal, Less, Gate, Keep
        } => $body)
    };
    ($level:expr, $op:ident: ReduceOp => $body:expr) => {
        specialize!($level, $op: ReduceOp { Sum, Prod, Max, Min } => $body)
    };
}
pub(super) use specialize;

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

/// Adds each row of `x` to one of `rows`, from the column `left` on.
pub fn add_to_rows<T: Number>(level: Level, rows: &mut [&mut [T]], left: usize, x: Matrix<T>) {
    dispatch!(level, _ => for (number, row) in rows.iter_mut().enumerate() {
        for (out, &x) in row[left..].iter_mut().zip(x.row(number)) {
            *out = out.plus(x);
        }
    })
}
