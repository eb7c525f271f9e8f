//! The Rust type behind each dtype, and macros that choose one at run time.

use half::{bf16, f16};

use crate::{DType, Scalar};

/// A Rust type that a tensor can hold.
#[diagnostic::on_unimplemented(
    message = "a tensor holds bool, u8, i8, i16, i32, i64, f16, bf16, f32 or f64, not `{Self}`"
)]
pub trait Element:
    Sealed + Copy + Default + PartialOrd + Into<Scalar> + Send + Sync + 'static
{
    /// The name of this type at run time.
    const DTYPE: DType;

    /// Converts as PyTorch does. A float becomes an integer by dropping its fraction, an integer
    /// wraps around, a float rounds to the nearest, and any number but zero is true.
    fn from_scalar(value: Scalar) -> Self;
}

/// No other crate can name this trait, so none can add an element type. Its methods see the same
/// memory as another type, which `bool` cannot allow: most bytes are no `bool`.
pub trait Sealed: Sized {
    fn as_bytes(_: &[Self]) -> Option<&[u8]> {
        None
    }

    fn as_bytes_mut(_: &mut [Self]) -> Option<&mut [u8]> {
        None
    }

    fn of_bytes(_: &[u8]) -> Option<&[Self]> {
        None
    }

    fn of_bytes_mut(_: &mut [u8]) -> Option<&mut [Self]> {
        None
    }
}

impl Sealed for bool {}

impl Element for bool {
    const DTYPE: DType = DType::Bool;

    #[inline]
    fn from_scalar(value: Scalar) -> bool {
        value != Scalar::Bool(false) && value != Scalar::Int(0) && value != Scalar::Float(0.0)
    }
}

macro_rules! number_types {
    ($($type:ty => $dtype:ident, $wide:ty, $narrow:expr;)*) => {$(
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;

            #[inline]
            fn from_scalar(value: Scalar) -> $type {
                $narrow(match value {
                    Scalar::Bool(truth) => truth.into(),
                    Scalar::Int(integer) => integer as $wide,
                    Scalar::Float(float) => float as $wide,
                })
            }
        }

        impl Sealed for $type {
            fn as_bytes(values: &[$type]) -> Option<&[u8]> {
                Some(bytemuck::cast_slice(values))
            }

            fn as_bytes_mut(values: &mut [$type]) -> Option<&mut [u8]> {
                Some(bytemuck::cast_slice_mut(values))
            }

            fn of_bytes(bytes: &[u8]) -> Option<&[$type]> {
                match bytes.len() / size_of::<$type>() {
                    0 => Some(&[]),
                    count => bytemuck::try_cast_slice(&bytes[..count * size_of::<$type>()]).ok(),
                }
            }

            fn of_bytes_mut(bytes: &mut [u8]) -> Option<&mut [$type]> {
                match bytes.len() / size_of::<$type>() {
                    0 => Some(&mut []),
                    count => {
                        bytemuck::try_cast_slice_mut(&mut bytes[..count * size_of::<$type>()]).ok()
                    }
                }
            }
        }
    )*};
}
number_types! {
    u8 => U8, i64, |wide: i64| wide as u8;
    i8 => I8, i64, |wide: i64| wide as i8;
    i16 => I16, i64, |wide: i64| wide as i16;
    i32 => I32, i64, |wide: i64| wide as i32;
    i64 => I64, i64, std::convert::identity;
    f16 => F16, f32, f16::from_f32;
    bf16 => BF16, f32, bf16::from_f32;
    f32 => F32, f32, std::convert::identity;
    f64 => F64, f64, std::convert::identity;
}

/// Evaluates `$body` with `$T` standing for the type beside whichever of the listed dtypes it is.
macro_rules! with_one_of {
    ($dtype:expr, $T:ident => $body:expr; $($($name:ident)|+ => $type:ty),* $(; $($other:ident)|+)?) => {
        match $dtype {
            $($($crate::DType::$name)|+ => {
                type $T = $type;
                $body
            })*
            $(other @ ($($crate::DType::$other)|+) => unreachable!("no op gives this kernel {other}"),)?
        }
    };
}

/// Evaluates `$body` with `$T` standing for the Rust type that `$dtype` names.
macro_rules! with_element {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::element::with_one_of!($dtype, $T => $body;
            Bool => bool, U8 => u8, I8 => i8, I16 => i16, I32 => i32, I64 => i64,
            F16 => half::f16, BF16 => half::bf16, F32 => f32, F64 => f64)
    };
}

/// The same for arithmetic, which sees only three dtypes.
macro_rules! with_number {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::element::with_one_of!($dtype, $T => $body;
            I64 => i64, F32 => f32, F64 => f64; Bool | U8 | I8 | I16 | I32 | F16 | BF16)
    };
}

/// The same for a kernel that only floats have.
macro_rules! with_float {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::element::with_one_of!($dtype, $T => $body;
            F32 => f32, F64 => f64; Bool | U8 | I8 | I16 | I32 | I64 | F16 | BF16)
    };
}

/// The same for a kernel that only moves elements, so that dtypes of one width share its code.
macro_rules! with_width {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::element::with_one_of!($dtype, $T => $body;
            Bool => bool, U8 | I8 => u8, I16 | F16 | BF16 => i16, I32 | F32 => f32, I64 | F64 => f64)
    };
}
pub(crate) use {with_element, with_float, with_number, with_one_of, with_width};
