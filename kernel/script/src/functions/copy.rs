//! Functions that move or convert elements into new storage.

use stridewise_tensor::{DType, Error, Result, Scalar, Tensor};

use super::Body::*;
use super::rearrange::in_format;
use super::{BOTH, F, Function, IN_PLACE, METHOD, TORCH, define};
use crate::call::Call;
use crate::value::Value;

pub const ALL: &[Function] = &[
    define(
        BOTH,
        "clone",
        "input, *, memory_format=None",
        Copy(|c| in_format(c, c.input()?.try_copy()?)),
    ),
    define(METHOD, "float", "input", Copy(|c| c.input()?.try_cast(DType::F32))),
    define(METHOD, "double", "input", Copy(|c| c.input()?.try_cast(DType::F64))),
    define(METHOD, "long", "input", Copy(|c| c.input()?.try_cast(DType::I64))),
    define(METHOD, "bool", "input", Copy(|c| c.input()?.try_cast(DType::Bool))),
    define(
        METHOD,
        "to type type_as cpu",
        "input, other=None, dtype=None, *, device=None, memory_format=None",
        Copy(convert),
    ),
    define(
        TORCH,
        "cat concat concatenate",
        "tensors, dim=0",
        Copy(|c| Tensor::try_cat(parts(c)?, c.int("dim")?)),
    ),
    define(TORCH, "stack", "tensors, dim=0", Copy(|c| Tensor::try_stack(parts(c)?, c.int("dim")?))),
    define(BOTH, "flip", "input, *dims", Copy(|c| c.input()?.try_flip(c.ints("dims")?))),
    define(
        METHOD,
        "repeat",
        "input, *repeats",
        Copy(|c| c.input()?.try_repeat(c.ints("repeats")?)),
    ),
    define(F, "pad", "input, pad, mode='constant', value=None", Copy(pad)),
    define(
        BOTH,
        "gather",
        "input, dim, index",
        Copy(|c| c.input()?.try_gather(c.int("dim")?, &c.get("index")?)),
    ),
    define(
        BOTH,
        "index_select",
        "input, dim, index",
        Copy(|c| c.input()?.try_index_select(c.int("dim")?, &c.get("index")?)),
    ),
    define(
        BOTH | IN_PLACE,
        "scatter",
        "input, dim, index, src",
        Copy(|c| c.input()?.try_scatter(c.int("dim")?, &c.get("index")?, &c.value("src")?)),
    ),
    define(
        BOTH | IN_PLACE,
        "scatter_add",
        "input, dim, index, src",
        Compute(|c| c.input()?.try_scatter_add(c.int("dim")?, &c.get("index")?, &c.value("src")?)),
    ),
];

/// `to` takes a type, a tensor whose type is meant, or a device, of which there is only one here.
fn convert(c: &Call) -> Result<Tensor> {
    let (x, other) = (c.input()?, c.value("other")?);
    let dtype = match (&other, other.tensor()) {
        (_, Some(like)) => like.dtype(),
        (Value::None | Value::Text(_), _) => c.dtype_or(x.dtype())?,
        _ => c.get("other")?,
    };
    in_format(c, x.try_cast(dtype)?)
}

fn parts(c: &Call) -> Result<Vec<Tensor>> {
    match c.value("tensors")? {
        Value::List(_) => c.get("tensors"),
        other => Err(other.is_not("a list of tensors")),
    }
}

fn pad(c: &Call) -> Result<Tensor> {
    if c.get::<String>("mode")? != "constant" {
        return Err(Error::new("pad: the only mode that is supported is 'constant'"));
    }
    c.input()?.try_pad(c.ints("pad")?, c.get::<Option<Scalar>>("value")?.unwrap_or(0.into()))
}
