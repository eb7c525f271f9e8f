//! What each op does to single numbers. Ops are data rather than closures, so that a backend can
//! turn one into a SIMD loop or a line of a shader.

use std::ops::{Add, Mul, Neg};

use crate::{Element, Scalar};

/// A function of one number.
///
/// ```
/// # use stridewise_tensor::backend::MapOp;
/// assert_eq!(MapOp::Relu.apply(-2.0_f32), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapOp {
    /// `-x`
    Neg,
    /// `max(x, 0)`
    Relu,
    /// `eˣ`
    Exp,
    /// `ln x`
    Log,
    /// `√x`
    Sqrt,
    /// `tanh x`
    Tanh,
    /// `1 / (1 + e⁻ˣ)`
    Sigmoid,
}

/// A function of two numbers. A comparison gives 1 or 0.
///
/// ```
/// # use stridewise_tensor::backend::ZipOp;
/// assert_eq!(ZipOp::Less.apply(1_i64, 2), 1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZipOp {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a · b`
    Mul,
    /// `a / b`
    Div,
    /// The larger, or NaN if either is.
    Maximum,
    /// `a = b`
    Equal,
    /// `a < b`
    Less,
    /// 0 where `b ≤ 0`, and `a` elsewhere: how a gradient passes back through ReLU.
    Gate,
}

/// A way to fold many numbers into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReduceOp {
    /// Their total.
    Sum,
    /// The largest, or NaN if any is.
    Max,
}

impl MapOp {
    /// The op's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            MapOp::Neg => "neg",
            MapOp::Relu => "relu",
            MapOp::Exp => "exp",
            MapOp::Log => "log",
            MapOp::Sqrt => "sqrt",
            MapOp::Tanh => "tanh",
            MapOp::Sigmoid => "sigmoid",
        }
    }

    /// The op on one number.
    #[inline(always)]
    pub fn apply<T: Number>(self, x: T) -> T {
        match self {
            MapOp::Neg => x.negated(),
            MapOp::Relu => ZipOp::Gate.apply(x, x),
            MapOp::Exp => x.float(f32::exp, f64::exp),
            MapOp::Log => x.float(f32::ln, f64::ln),
            MapOp::Sqrt => x.float(f32::sqrt, f64::sqrt),
            MapOp::Tanh => x.float(f32::tanh, f64::tanh),
            MapOp::Sigmoid => T::ONE.over(T::ONE.plus(x.negated().float(f32::exp, f64::exp))),
        }
    }
}

impl ZipOp {
    /// The op's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            ZipOp::Add => "add",
            ZipOp::Sub => "sub",
            ZipOp::Mul => "mul",
            ZipOp::Div => "div",
            ZipOp::Maximum => "maximum",
            ZipOp::Equal => "equal",
            ZipOp::Less => "less",
            ZipOp::Gate => "gate",
        }
    }

    /// The op on two numbers.
    #[inline(always)]
    pub fn apply<T: Number>(self, a: T, b: T) -> T {
        let choose = |condition, yes, no| if condition { yes } else { no };
        match self {
            ZipOp::Add => a.plus(b),
            ZipOp::Sub => a.plus(b.negated()),
            ZipOp::Mul => a.times(b),
            ZipOp::Div => a.over(b),
            ZipOp::Maximum => choose((a > b) | a.partial_cmp(&a).is_none(), a, b),
            ZipOp::Equal => choose(a == b, T::ONE, T::ZERO),
            ZipOp::Less => choose(a < b, T::ONE, T::ZERO),
            ZipOp::Gate => choose(b <= T::ZERO, T::ZERO, a),
        }
    }
}

impl ReduceOp {
    /// The op's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            ReduceOp::Sum => "sum",
            ReduceOp::Max => "max",
        }
    }

    /// The op that takes in one more number.
    #[inline(always)]
    pub fn step(self) -> ZipOp {
        match self {
            ReduceOp::Sum => ZipOp::Add,
            ReduceOp::Max => ZipOp::Maximum,
        }
    }

    /// The result for no numbers at all, from which a fold starts.
    #[inline(always)]
    pub fn identity<T: Number>(self) -> T {
        match self {
            ReduceOp::Sum => T::ZERO,
            ReduceOp::Max => T::from_scalar(Scalar::Float(f64::NEG_INFINITY)),
        }
    }
}

/// An element type with arithmetic. Integers wrap around on overflow, as PyTorch's do.
pub trait Number: Element {
    /// 0
    const ZERO: Self;
    /// 1
    const ONE: Self;
    /// `-self`
    fn negated(self) -> Self;
    /// `self + other`
    fn plus(self, other: Self) -> Self;
    /// `self · other`
    fn times(self, other: Self) -> Self;
    /// `self / other`
    fn over(self, other: Self) -> Self;
    /// Applies whichever of the two functions has this type's precision.
    fn float(self, single: impl Fn(f32) -> f32, double: impl Fn(f64) -> f64) -> Self;
}

macro_rules! number {
    ($type:ty, $neg:ident, $add:ident, $mul:ident, |$x:ident, $single:pat_param, $double:pat_param| $float:expr) => {
        impl Number for $type {
            const ZERO: $type = 0 as $type;
            const ONE: $type = 1 as $type;

            #[inline(always)]
            fn negated(self) -> $type {
                self.$neg()
            }

            #[inline(always)]
            fn plus(self, other: $type) -> $type {
                self.$add(other)
            }

            #[inline(always)]
            fn times(self, other: $type) -> $type {
                self.$mul(other)
            }

            #[inline(always)]
            fn over(self, other: $type) -> $type {
                self / other
            }

            #[inline(always)]
            fn float(self, $single: impl Fn(f32) -> f32, $double: impl Fn(f64) -> f64) -> $type {
                let $x = self;
                $float
            }
        }
    };
}
number!(f32, neg, add, mul, |x, single, _| single(x));
number!(f64, neg, add, mul, |x, _, double| double(x));
number!(i64, wrapping_neg, wrapping_add, wrapping_mul, |x, _, double| double(x as f64) as i64);
