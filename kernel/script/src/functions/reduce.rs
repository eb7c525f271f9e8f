//! Functions that work along axes.

use stridewise_tensor::{Axes, DType, Error, ReduceOp, Result, Tensor, keepdim};

use super::Body::*;
use super::{BOTH, F, Function, define};
use crate::Origin;
use crate::call::Call;
use crate::machine::Machine;
use crate::value::Value;

const ALONG: &str = "input, dim=None, keepdim=False";
const ALONG_AS: &str = "input, dim=None, keepdim=False, *, dtype=None";
const SPREAD: &str = "input, dim=None, unbiased=None, keepdim=False, *, correction=1";

pub const ALL: &[Function] = &[
    define(BOTH, "sum", ALONG_AS, Compute(|c| as_asked(c, typed(c)?.sum_over(c.axes()?)))),
    define(BOTH, "prod", ALONG_AS, Compute(|c| as_asked(c, typed(c)?.prod_over(c.axes()?)))),
    define(BOTH, "mean", ALONG_AS, Compute(|c| Ok(typed(c)?.mean_over(c.axes()?)))),
    define(BOTH, "amax", ALONG, Compute(|c| Ok(c.input()?.max_over(c.axes()?)))),
    define(BOTH, "amin", ALONG, Compute(|c| Ok(c.input()?.min_over(c.axes()?)))),
    define(BOTH, "argmax", ALONG, Compute(|c| Ok(c.input()?.argmax(c.axes()?)))),
    define(BOTH, "argmin", ALONG, Compute(|c| Ok(c.input()?.argmin(c.axes()?)))),
    define(BOTH, "max", ALONG, Any(|machine, c| best(machine, c, ReduceOp::Max))),
    define(BOTH, "min", ALONG, Any(|machine, c| best(machine, c, ReduceOp::Min))),
    define(BOTH, "any", ALONG, Compute(|c| as_truth(c, c.input()?.any_over(c.axes()?)))),
    define(BOTH, "all", ALONG, Compute(|c| as_truth(c, c.input()?.all_over(c.axes()?)))),
    define(BOTH, "logsumexp", ALONG, Compute(|c| Ok(c.input()?.logsumexp(c.axes()?)))),
    define(BOTH, "var", SPREAD, Compute(|c| Ok(c.input()?.var_over(c.axes()?, correction(c)?)))),
    define(BOTH, "std", SPREAD, Compute(|c| Ok(c.input()?.std_over(c.axes()?, correction(c)?)))),
    define(BOTH, "norm", "input, p=2, dim=None, keepdim=False", Compute(|c| norm(c, c.axes()?))),
    define(
        BOTH,
        "cumsum",
        "input, dim, *, dtype=None",
        Compute(|c| as_asked(c, typed(c)?.cumsum(c.int("dim")?))),
    ),
    define(
        BOTH | F,
        "softmax",
        "input, dim, dtype=None",
        Compute(|c| Ok(typed(c)?.softmax(c.int("dim")?))),
    ),
    define(
        BOTH | F,
        "log_softmax",
        "input, dim, dtype=None",
        Compute(|c| Ok(typed(c)?.log_softmax(c.int("dim")?))),
    ),
    define(F, "normalize", "input, p=2.0, dim=1, eps=1e-12", Compute(normalize)),
    define(BOTH, "trace", "input", Compute(|c| Ok(c.input()?.trace()))),
];

fn typed(c: &Call) -> Result<Tensor> {
    let x = c.input()?;
    Ok(x.cast(c.dtype_or(x.dtype())?))
}

/// A total of narrow integers is `i64`, unless another dtype is asked for.
fn as_asked(c: &Call, total: Tensor) -> Result<Tensor> {
    Ok(total.cast(c.dtype_or(total.dtype())?))
}

/// PyTorch answers for bytes in bytes.
fn as_truth(c: &Call, truth: Tensor) -> Result<Tensor> {
    Ok(if c.input()?.dtype() == DType::U8 { truth.cast(DType::U8) } else { truth })
}

fn normalize(c: &Call) -> Result<Tensor> {
    let (x, axes) = (c.input()?, keepdim(c.ints("dim")?));
    Ok(&x / norm(c, axes)?.clamp_min(c.get::<f64>("eps")?))
}

fn correction(c: &Call) -> Result<f64> {
    c.get::<Option<bool>>("unbiased")?.map_or(c.get("correction"), |unbiased| Ok(unbiased.into()))
}

fn norm(c: &Call, axes: Axes) -> Result<Tensor> {
    match c.get::<f64>("p")? {
        1.0 => Ok(c.input()?.abs().sum_over(axes)),
        2.0 => Ok(c.input()?.norm_over(axes)),
        _ => Err(Error::unsupported("norm: only p=1 and p=2 are supported")),
    }
}

/// `max` is three functions: of all elements, of two tensors, and along an axis with positions.
fn best(machine: &mut Machine, c: &Call, op: ReduceOp) -> Result<Value> {
    let x = c.input()?;
    let mut made = |result| {
        machine.result(c, result, Origin::New, format!("{} computes new values", op.name()))
    };
    match c.value("dim")? {
        Value::None => Ok(made(x.reduce_by(op, Axes::ALL))),
        other @ Value::Tensor(_) => Ok(made(x.zip(op.step(), &other))),
        _ => {
            let axis = c.int("dim")?;
            let line = if x.rank() == 0 { x.unsqueeze(0) } else { x.clone() };
            let positions = if op == ReduceOp::Max {
                line.argmax(keepdim(axis))
            } else {
                line.argmin(keepdim(axis))
            };
            let mut pair = [line.gather(axis, &positions), positions];
            if !c.get::<bool>("keepdim")? || x.rank() == 0 {
                for part in &mut pair {
                    *part = part.squeeze(axis);
                }
            }
            machine.values_and_indices(c, op.name(), pair.into())
        }
    }
}
