//! Lets a call take `-1` as readily as a `usize` that came from `shape()`, with no casts.

use crate::PerAxis;

/// Any of the integer types that an axis, an index or a length is likely to have.
#[diagnostic::on_unimplemented(message = "an axis or an index is an integer, not `{Self}`")]
pub trait Integer: Copy {
    /// The value in 64 bits. One too large becomes `i64::MAX`, which later checks refuse.
    fn widen(self) -> i64;
}

/// A list of integers: an array, a slice, a `Vec`, or one integer alone.
///
/// ```
/// # use stridewise_layout::Integers;
/// assert_eq!([2, -1].widen_all()[..], [2, -1]);
/// assert_eq!(7_usize.widen_all()[..], [7]);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected integers in square brackets, such as `[2, 3]`, not `{Self}`"
)]
pub trait Integers {
    /// Each value in 64 bits.
    fn widen_all(&self) -> PerAxis<i64>;
}

macro_rules! integer_types {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            fn widen(self) -> i64 {
                i64::try_from(self).unwrap_or(i64::MAX)
            }
        }

        impl Integers for $type {
            fn widen_all(&self) -> PerAxis<i64> {
                [*self].widen_all()
            }
        }
    )*};
}
integer_types!(i32, i64, isize, usize);

impl<T: Integer> Integers for [T] {
    fn widen_all(&self) -> PerAxis<i64> {
        self.iter().map(|value| value.widen()).collect()
    }
}

impl<T: Integer, const N: usize> Integers for [T; N] {
    fn widen_all(&self) -> PerAxis<i64> {
        self[..].widen_all()
    }
}

impl<T: Integer> Integers for Vec<T> {
    fn widen_all(&self) -> PerAxis<i64> {
        self[..].widen_all()
    }
}

impl<L: Integers + ?Sized> Integers for &L {
    fn widen_all(&self) -> PerAxis<i64> {
        (**self).widen_all()
    }
}
