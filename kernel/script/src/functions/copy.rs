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
        Copy(|c| in_format(c, c.input()?.copy())),
    ),
    define(METHOD, "float", "input", Copy(|c| Ok(c.input()?.float()))),
    define(METHOD, "double", "input", Copy(|c| Ok(c.input()?.double()))),
    define(METHOD, "half", "input", Copy(|c| Ok(c.input()?.cast(DType::F16)))),
    define(METHOD, "bfloat16", "input", Copy(|c| Ok(c.input()?.cast(DType::BF16)))),
    define(METHOD, "byte", "input", Copy(|c| Ok(c.input()?.cast(DType::U8)))),
    define(METHOD, "char", "input", Copy(|c| Ok(c.input()?.cast(DType::I8)))),
    define(METHOD, "short", "input", Copy(|c| Ok(c.input()?.cast(DType::I16)))),
    define(METHOD, "int", "input", Copy(|c| Ok(c.input()?.cast(DType::I32)))),
    define(METHOD, "long", "input", Copy(|c| Ok(c.input()?.long()))),
    define(METHOD, "bool", "input", Copy(|c| Ok(c.input()?.bool()))),
    define(
        METHOD,
        "to type type_as cpu",
        "input, other=None, dtype=None, *, device=None, memory_format=None, non_blocking=False",
        Copy(convert),
    ),
    define(
        TORCH,
        "cat concat concatenate",
        "tensors, dim=0",
        Copy(|c| Ok(Tensor::cat(parts(c)?, c.int("dim")?))),
    ),
    define(TORCH, "stack", "tensors, dim=0", Copy(|c| Ok(Tensor::stack(parts(c)?, c.int("dim")?)))),
    define(BOTH, "flip", "input, *dims", Copy(|c| Ok(c.input()?.flip(c.ints("dims")?)))),
    define(
        METHOD,
        "repeat",
        "input, *repeats",
        Copy(|c| Ok(c.input()?.repeat(c.ints("repeats")?))),
    ),
    define(BOTH, "roll", "input, shifts, dims=None", Copy(roll)),
    define(
        BOTH,
        "repeat_interleave",
        "input, repeats=None, dim=None, *, output_size=None",
        Copy(repeat_interleave),
    ),
    define(F, "pad", "input, pad, mode='constant', value=None", Copy(pad)),
    define(
        BOTH,
        "gather",
        "input, dim, index",
        Copy(|c| Ok(c.input()?.gather(c.int("dim")?, &c.get("index")?))),
    ),
    define(
        BOTH,
        "index_select",
        "input, dim, index",
        Copy(|c| Ok(c.input()?.index_select(c.int("dim")?, &c.get("index")?))),
    ),
    define(
        BOTH | IN_PLACE,
        "scatter",
        "input, dim, index, src=None, *, value=None, reduce=None",
        Copy(scatter),
    ),
    define(
        BOTH | IN_PLACE,
        "scatter_add",
        "input, dim, index, src",
        Compute(|c| Ok(c.input()?.scatter_add(c.int("dim")?, &c.get("index")?, &c.value("src")?))),
    ),
];

/// `to` takes a type, a tensor whose type is meant, or a device, of which there is only one here.
fn convert(c: &Call) -> Result<Tensor> {
    let (x, other) = (c.input()?, c.value("other")?);
    let dtype = match (&other, other.tensor()) {
        (_, Some(like)) => like.dtype(),
        (Value::None | Value::Text(_) | Value::Table(_), _) => c.dtype_or(x.dtype())?,
        _ => c.get("other")?,
    };
    in_format(c, x.cast(dtype))
}

fn scatter(c: &Call) -> Result<Tensor> {
    let (x, axis, index) = (c.input()?, c.int("dim")?, &c.get("index")?);
    let source = &c.get::<Option<Value>>("src")?.unwrap_or(c.value("value")?);
    match c.get::<Option<String>>("reduce")?.as_deref() {
        None => Ok(x.scatter(axis, index, source)),
        Some("add") => Ok(x.scatter_add(axis, index, source)),
        Some(_) if source.scalar().is_some() && c.get::<String>("reduce")? == "multiply" => {
            let times = x.zeros_like().scatter_add(axis, index, 1);
            Ok(&x * x.full_like(c.get::<Scalar>("src").or(c.get("value"))?).pow(times))
        }
        Some(_) => Err(Error::unsupported("reduce is 'add', or for one number 'multiply'")),
    }
}

fn parts(c: &Call) -> Result<Vec<Tensor>> {
    match c.value("tensors")? {
        Value::List(_) => c.get("tensors"),
        other => Err(other.is_not("a list of tensors")),
    }
}

fn pad(c: &Call) -> Result<Tensor> {
    if c.get::<String>("mode")? != "constant" {
        return Err(Error::unsupported("pad: the only mode that is supported is 'constant'"));
    }
    Ok(c.input()?.pad(c.ints("pad")?, c.get::<Option<Scalar>>("value")?.unwrap_or(0.into())))
}

fn roll(c: &Call) -> Result<Tensor> {
    let (x, shifts) = (c.input()?, c.ints("shifts")?);
    Ok(match c.get::<Option<Vec<i64>>>("dims")? {
        Some(axes) => x.roll(shifts, axes),
        None => x.flatten(0, -1).roll(shifts, 0).view(x.shape()),
    })
}

fn repeat_interleave(c: &Call) -> Result<Tensor> {
    let (x, times) = match c.value("repeats")? {
        // Alone, the tensor says how often each position comes.
        Value::None => {
            (Tensor::arange(c.input()?.numel()).to(c.input()?.device()), &c.value("input")?)
        }
        _ => (c.input()?, &c.value("repeats")?),
    };
    Ok(match c.get::<Option<i64>>("dim")? {
        Some(axis) => x.repeat_interleave(times, axis),
        None => x.flatten(0, -1).repeat_interleave(times, 0),
    })
}
