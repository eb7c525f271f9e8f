//! NumPy's arrays: our tensors, under NumPy's rules for dtypes, for order in memory and for indexing.
//!
//! What is only a line or two of other functions is in `library/numpy_ops.py`.

mod dtype;
mod functions;
mod index;
mod operators;
mod order;

use std::cell::Cell;
use std::rc::Rc;

use stridewise_tensor::{Error, Result, Tensor, attempt};

pub use self::dtype::{Type, dtype_called, dtype_fact, dtype_of, is_dtype, is_dtype_path};
pub use self::functions::ALL;
use crate::convert::FromValue;
use crate::value::{ListKind, Object, Value};

/// What an array has that a tensor has not.
#[derive(Default)]
pub struct Array {
    /// Whether it is a `uint64`, which is kept as an `i64`.
    pub is_unsigned: bool,
    /// Whether it is one number such as `x[0, 0]`, which never shares memory and cannot change.
    pub is_scalar: bool,
    pub is_read_only: Cell<bool>,
    /// The array that owns its memory.
    pub base: Option<Value>,
}

impl Array {
    pub fn around(self, tensor: Tensor) -> Value {
        Value::Tensor(Rc::new(Object { array: Some(self), ..Object::new(tensor) }))
    }

    pub fn check_writeable(&self) -> Result<()> {
        match self.is_read_only.get() || self.is_scalar {
            true => Err(Error::new("the destination is read-only").note(
                "broadcast_to, diagonal and sliding_window_view give such views: write to a copy()",
            )),
            false => Ok(()),
        }
    }
}

impl Value {
    /// A tensor that comes from this one, as an array if this is one. With no axes, it `may_be_scalar`.
    pub fn part(&self, tensor: Tensor, may_be_scalar: bool) -> Value {
        let (Some(array), Some(whole)) = (self.array(), self.tensor()) else {
            return tensor.into();
        };
        let new = Array {
            is_unsigned: array.is_unsigned && tensor.dtype() == whole.dtype(),
            ..Array::default()
        };
        if tensor.rank() == 0 && (may_be_scalar || array.is_scalar) {
            return Array { is_scalar: true, ..new }.around(tensor.copy());
        }
        if !tensor.shares_storage(&whole) {
            return new.around(tensor);
        }
        let base = Some(array.base.clone().unwrap_or(self.clone()));
        Array { base, is_read_only: array.is_read_only.clone(), ..new }.around(tensor)
    }
}

pub fn property(owner: &Value, name: &str) -> Result<Option<Value>> {
    let (Some(array), Some(x)) = (owner.array(), owner.tensor()) else { return Ok(None) };
    let width = x.dtype().bytes() as i64;
    Ok(Some(match name {
        "dtype" => dtype_of(owner),
        "strides" => {
            Value::list(ListKind::Tuple, x.strides().iter().map(|it| it.saturating_mul(width)))?
        }
        "base" => array.base.clone().unwrap_or(Value::None),
        "_is_writeable" => (!array.is_read_only.get()).into(),
        _ => return Ok(None),
    }))
}

pub fn set_property(object: &Object, name: &str, value: &Value) -> Result<()> {
    match (name, &object.array) {
        ("shape", _) => {
            let (x, shape) = (object.tensor.borrow().clone(), Vec::<i64>::from_value(value)?);
            *object.tensor.borrow_mut() = attempt(|| x.view(shape))?;
        }
        ("_is_writeable", Some(array)) => array.is_read_only.set(!bool::from_value(value)?),
        _ => return Err(Error::unsupported("of an array, only `.shape` can be assigned to")),
    }
    Ok(())
}
