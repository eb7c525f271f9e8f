//! What follows a dot: a module's members, and a tensor's properties and methods.

use std::f64::consts::{E, PI};

use stridewise_tensor::{DType, Error, Result, Tensor, attempt};

use crate::convert::FromValue;
use crate::functions::{METHOD, names_in, place_of};
use crate::machine::Machine;
use crate::suggest::unknown;
use crate::value::{ListKind, Value};

const PROPERTIES: [&str; 10] =
    ["T", "mT", "shape", "ndim", "dtype", "device", "grad", "data", "requires_grad", "is_leaf"];
const CONSTANTS: [(&str, f64); 4] =
    [("pi", PI), ("e", E), ("inf", f64::INFINITY), ("nan", f64::NAN)];
const TYPES: [(&str, DType); 16] = [
    ("float16", DType::F16),
    ("half", DType::F16),
    ("bfloat16", DType::BF16),
    ("uint8", DType::U8),
    ("int8", DType::I8),
    ("int16", DType::I16),
    ("short", DType::I16),
    ("int32", DType::I32),
    ("int", DType::I32),
    ("float32", DType::F32),
    ("float", DType::F32),
    ("float64", DType::F64),
    ("double", DType::F64),
    ("int64", DType::I64),
    ("long", DType::I64),
    ("bool", DType::Bool),
];
/// Names that only stand for themselves.
const PLAIN: [&str; 5] =
    ["nn", "functional", "contiguous_format", "channels_last", "preserve_format"];

impl Machine {
    pub(crate) fn attribute(&mut self, owner: &Value, name: &str) -> Result<Value> {
        match owner {
            Value::Path(module) => member(module, name),
            Value::Tensor(object) if names_in(METHOD).any(|known| known == name) => {
                Ok(Value::Method(object.clone(), name.into()))
            }
            Value::Tensor(object) => self.property(&object.borrow(), name),
            Value::List(list)
                if list.kind == ListKind::Best && matches!(name, "values" | "indices") =>
            {
                Ok(list.items[usize::from(name == "indices")].clone())
            }
            _ => Err(owner.is_not("a tensor").during(format!(".{name:.40}"))),
        }
    }

    fn property(&mut self, x: &Tensor, name: &str) -> Result<Value> {
        Ok(match name {
            "T" => x.permute(Vec::from_iter((0..x.rank()).rev())).into(),
            "mT" if x.rank() == 0 => x.clone().into(),
            "mT" => x.transpose(-2, -1).into(),
            "shape" => Value::list(ListKind::Size, x.shape().iter().copied())?,
            "ndim" => x.rank().into(),
            "dtype" => Value::DType(x.dtype()),
            "device" => Value::text(x.device().name()),
            "grad" => x.try_grad().map_or(Value::None, Value::from),
            "data" => x.detach().into(),
            "requires_grad" => x.is_tracked().into(),
            "is_leaf" => (x.is_leaf() || !x.is_tracked()).into(),
            _ => {
                let known = names_in(METHOD).chain(PROPERTIES.map(str::to_owned));
                return Err(unknown(
                    format!("a tensor's `{name:.40}` is not supported"),
                    name,
                    known,
                ));
            }
        })
    }
}

fn member(module: &str, name: &str) -> Result<Value> {
    let (path, is_torch) = (format!("{module:.40}.{name:.40}"), module.starts_with("torch"));
    let Some(place) = place_of(module) else {
        return Err(Error::unsupported(format!("`{path}` is not supported"))
            .note("only torch, torch.nn.functional and einops are"));
    };
    if let Some(&(_, constant)) = CONSTANTS.iter().find(|(known, _)| *known == name) {
        return Ok(constant.into());
    }
    if let Some(&(_, dtype)) = TYPES.iter().find(|(known, _)| is_torch && *known == name) {
        return Ok(Value::DType(dtype));
    }
    if (is_torch && PLAIN.contains(&name))
        || (module != "torch.nn" && names_in(place).any(|known| known == name))
    {
        return Ok(Value::Path(path.into()));
    }
    let types = TYPES.iter().filter(|_| module == "torch").map(|(name, _)| name.to_string());
    let error = unknown(format!("`{path}` is not supported"), name, names_in(place).chain(types));
    Err(if module == "torch.nn" {
        error.note("in place of a layer, call its function in F")
    } else {
        error
    })
}

impl Value {
    pub fn set_attribute(&self, name: &str, value: &Value) -> Result<()> {
        let Value::Tensor(object) = self else { return Err(self.is_not("a tensor")) };
        let x = object.borrow().clone();
        match (name, value) {
            ("grad", Value::None) => x.zero_grad(),
            ("requires_grad", _) if bool::from_value(value)? => {
                *object.borrow_mut() = attempt(|| x.requires_grad())?
            }
            ("requires_grad", _) if x.is_leaf() => *object.borrow_mut() = x.detach(),
            ("requires_grad", _) if x.is_tracked() => {
                return Err(Error::new("only a leaf can stop requiring grad").note("use detach()"));
            }
            ("requires_grad", _) => {}
            _ => {
                return Err(Error::unsupported(
                    "only `.requires_grad = ..` and `.grad = None` are supported",
                ));
            }
        }
        Ok(())
    }
}
