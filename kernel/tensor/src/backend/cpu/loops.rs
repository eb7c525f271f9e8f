//! Arithmetic on plain slices. The compiler vectorizes these loops; our part is to give it one
//! loop for each op, and leave to `dispatch!` one copy for each instruction set.

use fearless_simd::{Level, dispatch};

use crate::backend::{MapOp, Number, ReduceOp, ZipOp};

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
}

pub fn map<T: Number>(level: Level, op: MapOp, out: &mut [T], x: &[T]) {
    specialize!(level, op: MapOp { Neg, Relu, Abs, Exp, Log, Sqrt, Tanh, Sigmoid } => {
        for (out, &x) in out.iter_mut().zip(x) {
            *out = op.apply(x);
        }
    })
}

pub fn zip<T: Number>(level: Level, op: ZipOp, out: &mut [T], a: &[T], b: &[T]) {
    specialize!(level, op: ZipOp => {
        for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
            *out = op.apply(a, b);
        }
    })
}

pub fn zip_assign<T: Number>(level: Level, op: ZipOp, out: &mut [T], b: &[T]) {
    specialize!(level, op: ZipOp => {
        for (out, &b) in out.iter_mut().zip(b) {
            *out = op.apply(*out, b);
        }
    })
}

/// Float addition is not associative, so the compiler may not reorder one running total. Many
/// totals side by side are something it can vectorize, and they round less too.
pub fn fold<T: Number>(level: Level, op: ReduceOp, x: &[T]) -> T {
    const TOTALS: usize = 32;
    let (blocks, rest) = x.as_chunks::<TOTALS>();
    specialize!(level, op: ReduceOp { Sum, Prod, Max, Min } => {
        let step = |total, &next: &T| op.step().apply(total, next);
        let mut totals = [op.identity(); TOTALS];
        for block in blocks {
            for (total, next) in totals.iter_mut().zip(block) {
                *total = step(*total, next);
            }
        }
        let used = if blocks.is_empty() { 0 } else { TOTALS };
        totals[..used].iter().chain(rest).fold(op.identity(), step)
    })
}
