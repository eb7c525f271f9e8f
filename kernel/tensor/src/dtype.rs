//! The dtypes. A tensor knows its own at run time, which keeps `Tensor` free of generics; a kernel
//! learns it once per call and then runs on plain slices.
//!
//! Arithmetic is done in only three of them: `i64`, `f32` and `f64`. The others are for storage. An
//! op widens them, computes, and rounds its result once.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a tensor's elements. Mixing two in one op [promotes](DType::promote) them.
///
/// ```
/// # use stridewise_tensor::{DType, Tensor};
/// assert_eq!((Tensor::from([1, 2]) + Tensor::ones([2])).dtype(), DType::F32);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DType {
    /// True or false, as comparisons give.
    Bool,
    /// A byte, from 0 to 255.
    U8,
    /// An 8-bit integer, from -128 to 127.
    I8,
    /// A 16-bit integer.
    I16,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer, for indices and labels.
    I64,
    /// A 16-bit float, with 11 bits of precision. Its largest number is 65,504.
    F16,
    /// The upper half of an `f32`: the same range, with 8 bits of precision.
    BF16,
    /// A 32-bit float, the default.
    F32,
    /// A 64-bit float.
    F64,
}

use DType::*;

impl DType {
    /// Every dtype.
    pub const ALL: [DType; 10] = [Bool, U8, I8, I16, I32, I64, F16, BF16, F32, F64];

    /// The bytes that one element occupies.
    pub fn bytes(self) -> usize {
        match self {
            Bool | U8 | I8 => 1,
            I16 | F16 | BF16 => 2,
            I32 | F32 => 4,
            I64 | F64 => 8,
        }
    }

    /// Whether elements are floats. Only those have gradients.
    pub fn is_float(self) -> bool {
        match self {
            Bool | U8 | I8 | I16 | I32 | I64 => false,
            F16 | BF16 | F32 | F64 => true,
        }
    }

    /// Whether it is a float of 16 bits.
    pub fn is_half(self) -> bool {
        matches!(self, F16 | BF16)
    }

    /// The dtype in which two meet, by PyTorch's rules.
    ///
    /// ```
    /// # use stridewise_tensor::DType;
    /// assert_eq!(DType::I64.promote(DType::F16), DType::F16);
    /// assert_eq!(DType::U8.promote(DType::I8), DType::I16);
    /// ```
    pub fn promote(self, other: DType) -> DType {
        // The rows and the columns are in the order of `ALL`.
        const TABLE: [[DType; DType::ALL.len()]; DType::ALL.len()] = [
            [Bool, U8, I8, I16, I32, I64, F16, BF16, F32, F64],
            [U8, U8, I16, I16, I32, I64, F16, BF16, F32, F64],
            [I8, I16, I8, I16, I32, I64, F16, BF16, F32, F64],
            [I16, I16, I16, I16, I32, I64, F16, BF16, F32, F64],
            [I32, I32, I32, I32, I32, I64, F16, BF16, F32, F64],
            [I64, I64, I64, I64, I64, I64, F16, BF16, F32, F64],
            [F16, F16, F16, F16, F16, F16, F16, F32, F32, F64],
            [BF16, BF16, BF16, BF16, BF16, BF16, F32, BF16, F32, F64],
            [F32, F32, F32, F32, F32, F32, F32, F32, F32, F64],
            [F64, F64, F64, F64, F64, F64, F64, F64, F64, F64],
        ];
        TABLE[self as usize][other as usize]
    }

    /// The dtype in which kernels compute with this one.
    #[inline]
    pub fn for_arithmetic(self) -> DType {
        match self {
            Bool | U8 | I8 | I16 | I32 | I64 => I64,
            F16 | BF16 | F32 => F32,
            F64 => F64,
        }
    }

    /// Whether kernels compute in it, and do not only move and convert it.
    #[inline]
    pub fn has_arithmetic(self) -> bool {
        self == self.for_arithmetic()
    }

    /// The dtype of a sum or a product of many. Integers get 64 bits, so that they do not wrap.
    pub fn for_totals(self) -> DType {
        if self.is_float() { self } else { I64 }
    }

    /// The dtype of a result that may have a fraction, such as a quotient or a square root.
    pub fn for_fractions(self) -> DType {
        if self.is_float() { self } else { F32 }
    }

    /// Whether a result of `dtype` may be written into this one. It may lose precision, but a
    /// float does not go into an integer, nor a number into `bool`.
    pub fn can_hold(self, dtype: DType) -> bool {
        self.is_float() || (!dtype.is_float() && (self != Bool || dtype == Bool))
    }

    /// What XLA calls it.
    #[doc(hidden)]
    pub fn xla_name(self) -> String {
        match self {
            Bool => "pred".to_owned(),
            I8 | I16 | I32 | I64 => format!("s{}", 8 * self.bytes()),
            U8 | F16 | BF16 | F32 | F64 => self.to_string(),
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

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
