//! The arithmetic that `f32`, `f64` and `i64` have in common, so that a kernel is written once.

use crate::Element;

/// A dtype with arithmetic. Integers wrap around on overflow, as PyTorch's do.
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
    /// Rust's `self % other`, which has the sign of `self`.
    fn rest(self, other: Self) -> Self;
    /// `self` to the power of `exponent`
    fn power(self, exponent: Self) -> Self;
    /// Applies whichever function has this type's precision. An integer stays as it is.
    fn float(self, single: impl Fn(f32) -> f32, double: impl Fn(f64) -> f64) -> Self;
}

macro_rules! float_type {
    ($type:ty, $choose:expr) => {
        impl Number for $type {
            const ZERO: $type = 0.0;
            const ONE: $type = 1.0;

            #[inline(always)]
            fn negated(self) -> $type {
                -self
            }

            #[inline(always)]
            fn plus(self, other: $type) -> $type {
                self + other
            }

            #[inline(always)]
            fn times(self, other: $type) -> $type {
                self * other
            }

            #[inline(always)]
            fn over(self, other: $type) -> $type {
                self / other
            }

            #[inline(always)]
            fn rest(self, other: $type) -> $type {
                self % other
            }

            #[inline(always)]
            fn power(self, exponent: $type) -> $type {
                if exponent == 2.0 { self * self } else { self.powf(exponent) }
            }

            #[inline(always)]
            fn float(self, single: impl Fn(f32) -> f32, double: impl Fn(f64) -> f64) -> $type {
                $choose(single, double)(self)
            }
        }
    };
}
float_type!(f32, |single, _| single);
float_type!(f64, |_, double| double);

/// Ops refuse a divisor of 0 before any kernel runs, so what that gives here does not matter.
impl Number for i64 {
    const ZERO: i64 = 0;
    const ONE: i64 = 1;

    #[inline(always)]
    fn negated(self) -> i64 {
        self.wrapping_neg()
    }

    #[inline(always)]
    fn plus(self, other: i64) -> i64 {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn times(self, other: i64) -> i64 {
        self.wrapping_mul(other)
    }

    #[inline(always)]
    fn over(self, other: i64) -> i64 {
        self.checked_div(other).unwrap_or(self)
    }

    #[inline(always)]
    fn rest(self, other: i64) -> i64 {
        self.checked_rem(other).unwrap_or(0)
    }

    /// By repeated squaring. A negative power is a fraction, which rounds to 0.
    fn power(self, exponent: i64) -> i64 {
        let (mut result, mut square, mut bits) = (1, self, exponent.unsigned_abs());
        while bits > 0 {
            result = if bits % 2 == 1 { result.times(square) } else { result };
            (square, bits) = (square.times(square), bits / 2);
        }
        if exponent < 0 && self.unsigned_abs() != 1 { 0 } else { result }
    }

    #[inline(always)]
    fn float(self, _: impl Fn(f32) -> f32, _: impl Fn(f64) -> f64) -> i64 {
        self
    }
}
