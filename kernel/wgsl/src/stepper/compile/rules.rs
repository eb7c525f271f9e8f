//! What WGSL's operators do to single words. Integers wrap round, and dividing one by 0 is no
//! error: the quotient is the dividend, and the remainder is 0.

use naga::{AtomicFunction, BinaryOperator, UnaryOperator};
use stridewise_tensor::f16;

use crate::stepper::program::{AtomicKind, Rule};
use crate::types::Number;

pub trait Word {
    fn from_word(word: u32) -> Self;
    fn into_word(self) -> u32;
}

macro_rules! words {
    ($($type:ty: $from:expr, $into:expr;)*) => {$(
        impl Word for $type {
            fn from_word(word: u32) -> $type {
                $from(word)
            }

            fn into_word(self) -> u32 {
                $into(self)
            }
        }
    )*};
}

words! {
    f32: f32::from_bits, f32::to_bits;
    i32: u32::cast_signed, i32::cast_unsigned;
    u32: u32::from, u32::from;
    bool: |word| word != 0, u32::from;
}

/// A [`Rule`] whose operands are of one type: `rule!(f32: |a, b| a + b)`.
macro_rules! rule {
    ($type:ty: |$($name:ident),*| $body:expr) => {
        (|words: [u32; 4]| {
            use $crate::stepper::compile::rules::Word;
            let [$($name,)* ..] = words.map(<$type>::from_word);
            Word::into_word($body)
        }) as $crate::stepper::program::Rule
    };
}

/// The same for both kinds of integer.
macro_rules! integer_rule {
    ($number:expr, $($closure:tt)*) => {
        if $number == Number::I32 { rule!(i32: $($closure)*) } else { rule!(u32: $($closure)*) }
    };
}

/// The same for floats too.
macro_rules! any_rule {
    ($number:expr, $($closure:tt)*) => {
        if $number == Number::F32 { rule!(f32: $($closure)*) } else { integer_rule!($number, $($closure)*) }
    };
}
pub(super) use {any_rule, integer_rule, rule};

pub const ROUND_TO_F16: Rule = rule!(f32: |a| rounded_to_f16(a));

pub fn rounded_to_f16(x: f32) -> f32 {
    f16::from_f32(x).to_f32()
}

pub fn unary(op: UnaryOperator, number: Number) -> Rule {
    match op {
        UnaryOperator::Negate if number == Number::F32 => rule!(f32: |a| -a),
        UnaryOperator::Negate => rule!(i32: |a| a.wrapping_neg()),
        UnaryOperator::LogicalNot => rule!(bool: |a| !a),
        UnaryOperator::BitwiseNot => rule!(u32: |a| !a),
    }
}

pub fn binary(op: BinaryOperator, number: Number) -> Rule {
    use BinaryOperator::*;
    match (op, number) {
        (Add, Number::F32) => rule!(f32: |a, b| a + b),
        (Subtract, Number::F32) => rule!(f32: |a, b| a - b),
        (Multiply, Number::F32) => rule!(f32: |a, b| a * b),
        (Divide, Number::F32) => rule!(f32: |a, b| a / b),
        (Modulo, Number::F32) => rule!(f32: |a, b| a - b * (a / b).trunc()),
        (Add, _) => rule!(u32: |a, b| a.wrapping_add(b)),
        (Subtract, _) => rule!(u32: |a, b| a.wrapping_sub(b)),
        (Multiply, _) => rule!(u32: |a, b| a.wrapping_mul(b)),
        (Divide, _) => integer_rule!(number, |a, b| a.checked_div(b).unwrap_or(a)),
        (Modulo, _) => integer_rule!(number, |a, b| a.checked_rem(b).unwrap_or(0)),
        (Equal, _) => any_rule!(number, |a, b| a == b),
        (NotEqual, _) => any_rule!(number, |a, b| a != b),
        (Less, _) => any_rule!(number, |a, b| a < b),
        (LessEqual, _) => any_rule!(number, |a, b| a <= b),
        (Greater, _) => any_rule!(number, |a, b| a > b),
        (GreaterEqual, _) => any_rule!(number, |a, b| a >= b),
        (And | LogicalAnd, _) => rule!(u32: |a, b| a & b),
        (InclusiveOr | LogicalOr, _) => rule!(u32: |a, b| a | b),
        (ExclusiveOr, _) => rule!(u32: |a, b| a ^ b),
        (ShiftLeft, _) => rule!(u32: |a, by| a.wrapping_shl(by)),
        (ShiftRight, _) => integer_rule!(number, |a, by| a.wrapping_shr(by.into_word())),
    }
}

pub fn conversion(from: Number, to: Number) -> Rule {
    match (from, to) {
        (Number::F32, Number::Bool) => rule!(f32: |a| a != 0.0),
        // A float that is too large gives the largest integer that is also a float.
        (Number::F32, Number::I32) => rule!(f32: |a| (a as i32).min(i32::MAX - 127)),
        (Number::F32, Number::U32) => rule!(f32: |a| (a as u32).min(u32::MAX - 255)),
        (Number::I32, Number::F32) => rule!(i32: |a| a as f32),
        (Number::U32 | Number::Bool, Number::F32) => rule!(u32: |a| a as f32),
        (_, Number::Bool) => rule!(u32: |a| a != 0),
        _ => rule!(u32: |a| a),
    }
}

/// The new word, from the old one, the operand, and what a compare-and-exchange expects.
pub fn atomic(function: AtomicFunction, number: Number) -> Rule {
    match function {
        AtomicFunction::Add => binary(BinaryOperator::Add, number),
        AtomicFunction::Subtract => binary(BinaryOperator::Subtract, number),
        AtomicFunction::And => binary(BinaryOperator::And, number),
        AtomicFunction::InclusiveOr => binary(BinaryOperator::InclusiveOr, number),
        AtomicFunction::ExclusiveOr => binary(BinaryOperator::ExclusiveOr, number),
        AtomicFunction::Min => any_rule!(number, |old, new| old.min(new)),
        AtomicFunction::Max => any_rule!(number, |old, new| old.max(new)),
        AtomicFunction::Exchange { compare: None } => rule!(u32: |_old, new| new),
        AtomicFunction::Exchange { .. } => {
            rule!(u32: |old, new, expected| if old == expected { new } else { old })
        }
    }
}

pub fn atomic_kind(function: AtomicFunction) -> AtomicKind {
    match function {
        AtomicFunction::Add | AtomicFunction::Subtract => AtomicKind::Add,
        AtomicFunction::And => AtomicKind::And,
        AtomicFunction::InclusiveOr => AtomicKind::Or,
        AtomicFunction::ExclusiveOr => AtomicKind::Xor,
        AtomicFunction::Min => AtomicKind::Min,
        AtomicFunction::Max => AtomicKind::Max,
        AtomicFunction::Exchange { .. } => AtomicKind::Exchange,
    }
}
