//! The four dtypes. A tensor knows its own at run time, which keeps `Tensor` free of
//! generics; a kernel learns it once per call and then runs on plain slices.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a tensor's elements. Mixing two in one op [promotes](DType::promote) them.
///
/// ```
/// # use stridewise_tensor::{DType, Tensor};
/// assert_eq!((Tensor::from([1, 2]) + Tensor::ones([2])).dtype(), DType::F32);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DType {
    /// True or false, as comparisons give.
    Bool,
    /// A 64-bit integer, for indices and labels.
    I64,
    /// A 32-bit float, the default.
    F32,
    /// A 64-bit float.
    F64,
}

impl DType {
    /// Every dtype.
    pub const ALL: [DType; 4] = [DType::Bool, DType::I64, DType::F32, DType::F64];

    /// The bytes that one element occupies.
    pub fn bytes(self) -> usize {
        match self {
            DType::Bool => 1,
            DType::F32 => 4,
            DType::I64 | DType::F64 => 8,
        }
    }

    /// Whether elements are floats. Only those have gradients.
    pub fn is_float(self) -> bool {
        match self {
            DType::Bool | DType::I64 => false,
            DType::F32 | DType::F64 => true,
        }
    }

    /// The dtype in which two meet, by PyTorch's rules.
    ///
    /// ```
    /// # use stridewise_tensor::DType;
    /// assert_eq!(DType::I64.promote(DType::F32), DType::F32);
    /// ```
    pub fn promote(self, other: DType) -> DType {
        use DType::*;
        // The rows and the columns are in the order of the enum.
        const TABLE: [[DType; DType::ALL.len()]; DType::ALL.len()] = [
            [Bool, I64, F32, F64], // Bool
            [I64, I64, F32, F64],  // I64
            [F32, F32, F32, F64],  // F32
            [F64, F64, F64, F64],  // F64
        ];
        TABLE[self as usize][other as usize]
    }

    /// The dtype in which kernels compute with this one, since they do no arithmetic on `bool`.
    pub fn for_arithmetic(self) -> DType {
        match self {
            DType::Bool => DType::I64,
            DType::I64 | DType::F32 | DType::F64 => self,
        }
    }

    /// The dtype of a result that may have a fraction, such as a quotient or a square root.
    pub fn for_fractions(self) -> DType {
        if self.is_float() { self } else { DType::F32 }
    }

    /// Whether a result of `dtype` may be written into this one. It may lose precision, but a
    /// float does not go into an integer, nor a number into `bool`.
    pub fn can_hold(self, dtype: DType) -> bool {
        self.is_float() || (!dtype.is_float() && (self != DType::Bool || dtype == DType::Bool))
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One number, of no particular width: the `2.0` in `&x * 2.0`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Scalar {
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A float.
    Float(f64),
}

impl Scalar {
    /// The type of a tensor made from this number alone. As in PyTorch, a float gives `f32`.
    pub fn dtype(self) -> DType {
        match self {
            Scalar::Bool(_) => DType::Bool,
            Scalar::Int(_) => DType::I64,
            Scalar::Float(_) => DType::F32,
        }
    }
}

/// It is stored as text, because JSON has no infinity.
impl From<Scalar> for String {
    fn from(scalar: Scalar) -> String {
        match scalar {
            Scalar::Bool(truth) => truth.to_string(),
            Scalar::Int(integer) => integer.to_string(),
            Scalar::Float(float) => format!("{float:?}"),
        }
    }
}

impl TryFrom<String> for Scalar {
    type Error = std::num::ParseFloatError;

    fn try_from(text: String) -> Result<Scalar, Self::Error> {
        let exact = text.parse().map(Scalar::Bool).or_else(|_| text.parse().map(Scalar::Int));
        exact.or_else(|_| text.parse().map(Scalar::Float))
    }
}

macro_rules! scalar_types {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Scalar {
            #[inline]
            fn from(value: $type) -> Scalar {
                Scalar::$variant(value as _)
            }
        }
    )*};
}
scalar_types!(bool => Bool, i32 => Int, i64 => Int, usize => Int, f32 => Float, f64 => Float);

/// A Rust type that a tensor can hold: `bool`, `i64`, `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "a tensor holds f32, f64, i64 or bool, not `{Self}`")]
pub trait Element:
    Sealed + Copy + Default + PartialOrd + Into<Scalar> + Send + Sync + 'static
{
    /// The name of this type at run time.
    const DTYPE: DType;

    /// Converts as Rust's `as` does. Any number but zero is true.
    fn from_scalar(value: Scalar) -> Self;
}

/// Kernels know only these four. No other crate can name this trait, so none can add a fifth.
pub trait Sealed {}
impl Sealed for bool {}
impl Sealed for i64 {}
impl Sealed for f32 {}
impl Sealed for f64 {}

impl Element for bool {
    const DTYPE: DType = DType::Bool;

    #[inline]
    fn from_scalar(value: Scalar) -> bool {
        value != Scalar::Bool(false) && value != Scalar::Int(0) && value != Scalar::Float(0.0)
    }
}

macro_rules! number_types {
    ($($type:ty => $dtype:ident),*) => {$(
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;

            #[inline]
            fn from_scalar(value: Scalar) -> $type {
                match value {
                    Scalar::Bool(truth) => truth.into(),
                    Scalar::Int(integer) => integer as $type,
                    Scalar::Float(float) => float as $type,
                }
            }
        }
    )*};
}
number_types!(i64 => I64, f32 => F32, f64 => F64);

/// Evaluates `$body` with `$T` standing for the Rust type that `$dtype` names.
macro_rules! with_element {
    ($dtype:expr, $T:ident => $body:expr) => {
        match $dtype {
            $crate::DType::Bool => {
                type $T = bool;
                $body
            }
            number @ ($crate::DType::I64 | $crate::DType::F32 | $crate::DType::F64) => {
                $crate::dtype::with_number!(number, $T => $body)
            }
        }
    };
}

/// Like `with_element!`, for arithmetic, which never sees `bool`.
macro_rules! with_number {
    ($dtype:expr, $T:ident => $body:expr) => {
        match $dtype {
            $crate::DType::Bool => unreachable!("ops widen bool before they do arithmetic"),
            $crate::DType::I64 => {
                type $T = i64;
                $body
            }
            $crate::DType::F32 => {
                type $T = f32;
                $body
            }
            $crate::DType::F64 => {
                type $T = f64;
                $body
            }
        }
    };
}
pub(crate) use {with_element, with_number};

impl DType {
    /// Few who have an `f64` among `dtypes` asked for one, so `error` says where it comes from.
    #[doc(hidden)]
    pub fn explain_f64(
        error: crate::Error,
        dtypes: impl IntoIterator<Item = DType>,
    ) -> crate::Error {
        if !dtypes.into_iter().any(|dtype| dtype == DType::F64) {
            return error;
        }
        error
            .advice("an f64 often comes from Tensor::new(vec![1.0], ..), since Rust takes a bare 1.0 as f64", "")
            .advice("write vec![1.0_f32] there; Tensor::from([1.0]) gives f32 by itself", "")
    }
}
