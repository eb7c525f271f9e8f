//! NumPy's dtypes, and its promotion, which keeps more precision than PyTorch's.

use stridewise_tensor::{DType, Error, Result, Scalar};

use crate::convert::FromValue;
use crate::value::{Value, torch_name};

/// Each dtype, with all that it is called.
const NAMES: [(&str, DType); 10] = [
    ("bool bool_ ?", DType::Bool),
    ("uint8 u1", DType::U8),
    ("int8 i1", DType::I8),
    ("int16 i2", DType::I16),
    ("int32 i4", DType::I32),
    ("int64 i8 int int_ intp", DType::I64),
    ("uint64 u8", DType::I64),
    ("float16 f2 half", DType::F16),
    ("float32 f4 single f", DType::F32),
    ("float64 f8 double d float", DType::F64),
];

/// A dtype of ours, and whether it stands for `uint64`.
#[derive(Clone, Copy, PartialEq)]
pub struct Type(pub DType, pub bool);

impl Type {
    fn called(name: &str) -> Option<Type> {
        let (names, dtype) =
            NAMES.iter().find(|(names, _)| names.split(' ').any(|it| it == name))?;
        Some(Type(*dtype, names.starts_with("uint64")))
    }

    pub fn name(self) -> &'static str {
        if self.1 { "uint64" } else { torch_name(self.0) }
    }

    /// An array's, or that of a number if it were one.
    pub fn of(value: &Value) -> Result<Type> {
        Ok(match (value.tensor(), value.scalar()) {
            (Some(x), _) => Type(x.dtype(), value.array().is_some_and(|it| it.is_unsigned)),
            (_, Some(Scalar::Float(_))) => Type(DType::F64, false),
            (_, Some(number)) => Type(number.dtype(), false),
            _ if matches!(value, Value::Text(_)) => {
                return Err(Error::unsupported("an array of strings is not supported"));
            }
            _ => return Err(value.is_not("an array or a number")),
        })
    }

    /// The smallest float that holds each of its values well.
    pub fn for_fractions(self) -> Type {
        let float = match self.0.bytes() {
            _ if self.0.is_float() => self.0,
            1 => DType::F16,
            2 => DType::F32,
            _ => DType::F64,
        };
        Type(float, false)
    }

    pub fn promote(self, other: Type) -> Type {
        let is_signed = |it: Type| !it.1 && !matches!(it.0, DType::Bool | DType::U8);
        if self.0.is_float() || other.0.is_float() {
            Type(self.for_fractions().0.promote(other.for_fractions().0), false)
        } else if (self.1 && is_signed(other)) || (other.1 && is_signed(self)) {
            Type(DType::F64, false)
        } else {
            Type(self.0.promote(other.0), self.1 || other.1)
        }
    }

    /// The common type of `operands`. Python's own numbers count only if they are of a higher kind.
    pub fn common(operands: &[Value]) -> Result<Type> {
        let kind = |it: Type| u8::from(it.0 != DType::Bool) + u8::from(it.0.is_float());
        let (mut arrays, mut numbers) = (Type(DType::Bool, false), Type(DType::Bool, false));
        for operand in operands {
            let side = if operand.scalar().is_some() { &mut numbers } else { &mut arrays };
            *side = side.promote(Type::of(operand)?);
        }
        Ok(if kind(numbers) > kind(arrays) { numbers } else { arrays })
    }
}

impl FromValue for Type {
    fn from_value(value: &Value) -> Result<Type> {
        let name = value.brief();
        let found = Type::called(name.trim_start_matches(['<', '=', '|']));
        found.filter(|_| matches!(value, Value::Path(_) | Value::Text(_))).ok_or_else(
            || match value {
                Value::Text(_) | Value::List(_) => {
                    Error::unsupported(format!("the dtype '{name:.40}' is not supported"))
                }
                _ => value.is_not("a dtype such as np.float32"),
            },
        )
    }
}

impl From<Type> for Value {
    fn from(dtype: Type) -> Value {
        Value::Path(format!("numpy.{}", dtype.name()).into())
    }
}

/// Whether NumPy has a dtype as its member `name`. It no longer has `int` and `float`.
pub fn is_dtype(name: &str) -> bool {
    name.len() > 3 && name != "float" && Type::called(name).is_some()
}

pub fn is_dtype_path(path: &str) -> bool {
    path.strip_prefix("numpy.").is_some_and(is_dtype)
}

pub fn dtype_called(name: &str) -> Value {
    Type::called(name).map_or(Value::None, Value::from)
}

pub fn dtype_of(array: &Value) -> Value {
    Type::of(array).map_or(Value::None, Value::from)
}

/// What follows the dot after a dtype.
pub fn dtype_fact(dtype: &Value, name: &str) -> Option<Value> {
    let dtype = Type::from_value(dtype).ok()?;
    match name {
        "itemsize" => Some(dtype.0.bytes().into()),
        "name" => Some(Value::text(dtype.name())),
        "kind" => Some(Value::text(&dtype.name()[..1])),
        "_torch" => Some(Value::DType(dtype.0)),
        _ => None,
    }
}
