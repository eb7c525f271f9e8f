//! A plain number beside a tensor.

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

use crate::DType;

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
                Scalar::$variant(value.into())
            }
        }
    )*};
}
scalar_types!(bool => Bool, u8 => Int, i8 => Int, i16 => Int, i32 => Int, i64 => Int);
scalar_types!(f16 => Float, bf16 => Float, f32 => Float, f64 => Float);

impl From<usize> for Scalar {
    #[inline]
    fn from(value: usize) -> Scalar {
        Scalar::Int(value as i64)
    }
}
