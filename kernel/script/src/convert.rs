//! Reads a Python value as the Rust type that a function needs, or says what it is instead.

use stridewise_tensor::{DType, Element, ErrorKind, Result, Scalar, Tensor};

use crate::value::{Value, numbers};

/// A Rust type that an argument can be read as.
pub trait FromValue: Sized {
    fn from_value(value: &Value) -> Result<Self>;
}

impl FromValue for Value {
    fn from_value(value: &Value) -> Result<Value> {
        Ok(value.clone())
    }
}

impl FromValue for Tensor {
    fn from_value(value: &Value) -> Result<Tensor> {
        value.tensor().ok_or_else(|| value.is_not("a tensor"))
    }
}

impl FromValue for Scalar {
    fn from_value(value: &Value) -> Result<Scalar> {
        let number = match value.tensor() {
            Some(tensor) if tensor.layout().count() == 1 => numbers(&tensor)?.remove(0),
            _ => value.clone(),
        };
        number.scalar().ok_or_else(|| value.is_not("one number"))
    }
}

impl FromValue for f64 {
    fn from_value(value: &Value) -> Result<f64> {
        Scalar::from_value(value).map(f64::from_scalar)
    }
}

impl FromValue for i64 {
    fn from_value(value: &Value) -> Result<i64> {
        match Scalar::from_value(value) {
            Ok(Scalar::Int(integer)) => Ok(integer),
            Err(error) if error.kind() == ErrorKind::Limit => Err(error),
            _ => Err(value.is_not("an integer")),
        }
    }
}

impl FromValue for usize {
    fn from_value(value: &Value) -> Result<usize> {
        i64::from_value(value)?.try_into().map_err(|_| value.is_not("a count"))
    }
}

impl FromValue for bool {
    fn from_value(value: &Value) -> Result<bool> {
        if let Value::Bool(truth) = value { Ok(*truth) } else { Err(value.is_not("True or False")) }
    }
}

impl FromValue for String {
    fn from_value(value: &Value) -> Result<String> {
        if let Value::Text(text) = value {
            Ok(text.to_string())
        } else {
            Err(value.is_not("a string"))
        }
    }
}

impl FromValue for DType {
    fn from_value(value: &Value) -> Result<DType> {
        match value {
            Value::DType(dtype) => Ok(*dtype),
            Value::Path(name) if &**name == "float" => Ok(DType::F64),
            Value::Path(name) if &**name == "int" => Ok(DType::I64),
            Value::Path(name) if &**name == "bool" => Ok(DType::Bool),
            _ => Err(value.is_not("a type such as torch.float32")),
        }
    }
}

/// A list, or one item alone.
impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: &Value) -> Result<Vec<T>> {
        match value {
            Value::List(list) => list.to_vec().iter().map(T::from_value).collect(),
            one => Ok(vec![T::from_value(one)?]),
        }
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: &Value) -> Result<Option<T>> {
        match value {
            Value::None => Ok(None),
            _ => T::from_value(value).map(Some),
        }
    }
}
