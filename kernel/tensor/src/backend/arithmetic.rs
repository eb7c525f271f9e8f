//! What each op does to single numbers. Ops are data rather than closures, so that a backend can
//! turn one into a SIMD loop or a line of a shader.

use serde::{Deserialize, Serialize};

use super::Number;
use crate::Scalar;

/// A function of one number.
///
/// ```
/// # use stridewise_tensor::backend::MapOp;
/// assert_eq!(MapOp::Relu.apply(-2.0_f32), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MapOp {
    /// `-x`
    Neg,
    /// `max(x, 0)`
    Relu,
    /// `|x|`
    Abs,
    /// The next whole number down.
    Floor,
    /// The next whole number up.
    Ceil,
    /// The nearest whole number, or the even one of two.
    Round,
    /// `eˣ`
    Exp,
    /// `ln x`
    Log,
    /// `ln(1 + x)`, accurate for tiny `x` too.
    Log1p,
    /// `sin x`
    Sin,
    /// `cos x`
    Cos,
    /// The error function.
    Erf,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// The smaller, or NaN if either is.
    Minimum,
    /// `aᵇ`
    Pow,
    /// Python's `a // b`, which rounds down.
    FloorDivide,
    /// Python's `a % b`, which has the sign of `b`.
    Remainder,
    /// `a ≠ b`
    NotEqual,
    /// `a ≤ b`
    LessEqual,
    /// `a = b`
    Equal,
    /// `a < b`
    Less,
    /// 0 where `b ≤ 0`, and `a` elsewhere: how a gradient passes back through ReLU.
    Gate,
    /// Like `Gate`, but it gives -0, the one number whose sum with any other is that other.
    Keep,
}

/// A way to reduce many numbers to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReduceOp {
    /// Their total.
    Sum,
    /// Their product.
    Prod,
    /// The largest, or NaN if any is.
    Max,
    /// The smallest, or NaN if any is.
    Min,
}

impl MapOp {
    /// Every op of this kind.
    pub const ALL: &[MapOp] = {
        use MapOp::*;
        &[Neg, Relu, Abs, Floor, Ceil, Round, Exp, Log, Log1p, Sin, Cos, Erf, Sqrt, Tanh, Sigmoid]
    };

    /// The op's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            MapOp::Neg => "neg",
            MapOp::Relu => "relu",
            MapOp::Abs => "abs",
            MapOp::Floor => "floor",
            MapOp::Ceil => "ceil",
            MapOp::Round => "round",
            MapOp::Exp => "exp",
            MapOp::Log => "log",
            MapOp::Log1p => "log1p",
            MapOp::Sin => "sin",
            MapOp::Cos => "cos",
            MapOp::Erf => "erf",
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
            MapOp::Abs => {
                if x > T::ZERO {
                    x
                } else {
                    T::ZERO.plus(x.negated())
                }
            }
            MapOp::Floor => x.float(f32::floor, f64::floor),
            MapOp::Ceil => x.float(f32::ceil, f64::ceil),
            MapOp::Round => x.float(f32::round_ties_even, f64::round_ties_even),
            MapOp::Exp => x.float(f32::exp, f64::exp),
            MapOp::Log => x.float(f32::ln, f64::ln),
            MapOp::Log1p => x.float(f32::ln_1p, f64::ln_1p),
            MapOp::Sin => x.float(f32::sin, f64::sin),
            MapOp::Cos => x.float(f32::cos, f64::cos),
            MapOp::Erf => x.float(libm::erff, libm::erf),
            MapOp::Sqrt => x.float(f32::sqrt, f64::sqrt),
            MapOp::Tanh => x.float(f32::tanh, f64::tanh),
            MapOp::Sigmoid => T::ONE.over(T::ONE.plus(x.negated().float(f32::exp, f64::exp))),
        }
    }
}

impl ZipOp {
    /// Every op of this kind.
    pub const ALL: &[ZipOp] = {
        use ZipOp::*;
        &[
            Add,
            Sub,
            Mul,
            Div,
            Maximum,
            Minimum,
            Pow,
            FloorDivide,
            Remainder,
            NotEqual,
            LessEqual,
            Equal,
            Less,
            Gate,
            Keep,
        ]
    };

    /// The op's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            ZipOp::Add => "add",
            ZipOp::Sub => "sub",
            ZipOp::Mul => "mul",
            ZipOp::Div => "div",
            ZipOp::Maximum => "maximum",
            ZipOp::Minimum => "minimum",
            ZipOp::Pow => "pow",
            ZipOp::FloorDivide => "floor_divide",
            ZipOp::Remainder => "remainder",
            ZipOp::NotEqual => "not_equal",
            ZipOp::LessEqual => "less_equal",
            ZipOp::Equal => "equal",
            ZipOp::Less => "less",
            ZipOp::Gate => "gate",
            ZipOp::Keep => "keep",
        }
    }

    /// The op on two numbers.
    #[inline(always)]
    pub fn apply<T: Number>(self, a: T, b: T) -> T {
        let choose = |condition, yes, no| if condition { yes } else { no };
        // Rust's division rounds towards 0. This tells where that is one step above rounding down.
        let rounds_up = || a.rest(b) != T::ZERO && (a.rest(b) < T::ZERO) != (b < T::ZERO);
        match self {
            ZipOp::Add => a.plus(b),
            ZipOp::Sub => a.plus(b.negated()),
            ZipOp::Mul => a.times(b),
            ZipOp::Div => a.over(b),
            ZipOp::Maximum => choose((a > b) | a.partial_cmp(&a).is_none(), a, b),
            ZipOp::Minimum => choose((a < b) | a.partial_cmp(&a).is_none(), a, b),
            ZipOp::Pow => a.power(b),
            ZipOp::FloorDivide if b == T::ZERO => a.over(b),
            ZipOp::FloorDivide => {
                let quotient = MapOp::Round.apply(a.plus(a.rest(b).negated()).over(b));
                choose(rounds_up(), quotient.plus(T::ONE.negated()), quotient)
            }
            ZipOp::Remainder => choose(rounds_up(), a.rest(b).plus(b), a.rest(b)),
            ZipOp::NotEqual => choose(a != b, T::ONE, T::ZERO),
            ZipOp::LessEqual => choose(a <= b, T::ONE, T::ZERO),
            ZipOp::Equal => choose(a == b, T::ONE, T::ZERO),
            ZipOp::Less => choose(a < b, T::ONE, T::ZERO),
            ZipOp::Gate => choose(b <= T::ZERO, T::ZERO, a),
            ZipOp::Keep => choose(b <= T::ZERO, T::ZERO.negated(), a),
        }
    }
}

impl ReduceOp {
    /// The op's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            ReduceOp::Sum => "sum",
            ReduceOp::Prod => "prod",
            ReduceOp::Max => "max",
            ReduceOp::Min => "min",
        }
    }

    /// The op that takes in one more number.
    #[inline(always)]
    pub fn step(self) -> ZipOp {
        match self {
            ReduceOp::Sum => ZipOp::Add,
            ReduceOp::Prod => ZipOp::Mul,
            ReduceOp::Max => ZipOp::Maximum,
            ReduceOp::Min => ZipOp::Minimum,
        }
    }

    /// The result for no numbers at all, from which a reduction starts.
    #[inline(always)]
    pub fn identity<T: Number>(self) -> T {
        match self {
            ReduceOp::Sum => T::ZERO,
            ReduceOp::Prod => T::ONE,
            ReduceOp::Max => T::from_scalar(Scalar::Float(f64::NEG_INFINITY)),
            ReduceOp::Min => T::from_scalar(Scalar::Float(f64::INFINITY)),
        }
    }
}
