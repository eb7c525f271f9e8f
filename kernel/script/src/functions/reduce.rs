//! Functions that work along axes.

use stridewise_tensor::{Axes, Error, MapOp, ReduceOp, Result, Tensor, ViewOp, keepdim};

use super::Body::*;
use super::{BOTH, F, Function, define};
use crate::Origin;
use crate::call::Call;
use crate::machine::Machine;
use crate::value::{ListKind, Value};

const ALONG: &str = "input, dim=None, keepdim=False";
const ALONG_AS: &str = "input, dim=None, keepdim=False, *, dtype=None";
const SPREAD: &str = "input, dim=None, unbiased=None, keepdim=False, *, correction=1";

pub const ALL: &[Function] = &[
    define(BOTH, "sum", ALONG_AS, Compute(|c| typed(c)?.try_reduce(ReduceOp::Sum, c.axes()?))),
    define(BOTH, "prod", ALONG_AS, Compute(|c| typed(c)?.try_reduce(ReduceOp::Prod, c.axes()?))),
    define(BOTH, "mean", ALONG_AS, Compute(|c| typed(c)?.try_mean(c.axes()?))),
    define(BOTH, "amax", ALONG, Compute(|c| c.input()?.try_reduce(ReduceOp::Max, c.axes()?))),
    define(BOTH, "amin", ALONG, Compute(|c| c.input()?.try_reduce(ReduceOp::Min, c.axes()?))),
    define(BOTH, "argmax", ALONG, Compute(|c| c.input()?.try_argmax(c.axes()?))),
    define(BOTH, "argmin", ALONG, Compute(|c| c.input()?.try_argmin(c.axes()?))),
    define(BOTH, "max", ALONG, Any(|machine, c| best(machine, c, ReduceOp::Max))),
    define(BOTH, "min", ALONG, Any(|machine, c| best(machine, c, ReduceOp::Min))),
    define(BOTH, "any", ALONG, Compute(|c| c.input()?.try_any(c.axes()?))),
    define(BOTH, "all", ALONG, Compute(|c| c.input()?.try_all(c.axes()?))),
    define(BOTH, "logsumexp", ALONG, Compute(|c| c.input()?.try_logsumexp(c.axes()?))),
    define(BOTH, "var", SPREAD, Compute(|c| c.input()?.try_var(c.axes()?, correction(c)?))),
    define(BOTH, "std", SPREAD, Compute(|c| c.input()?.try_std(c.axes()?, correction(c)?))),
    define(BOTH, "norm", "input, p=2, dim=None, keepdim=False", Compute(norm)),
    define(
        BOTH,
        "cumsum",
        "input, dim, *, dtype=None",
        Compute(|c| typed(c)?.try_cumsum(c.int("dim")?)),
    ),
    define(
        BOTH | F,
        "softmax",
        "input, dim, dtype=None",
        Compute(|c| typed(c)?.try_softmax(c.int("dim")?)),
    ),
    define(
        BOTH | F,
        "log_softmax",
        "input, dim, dtype=None",
        Compute(|c| typed(c)?.try_log_softmax(c.int("dim")?)),
    ),
    define(
        BOTH,
        "trace",
        "input",
        Compute(|c| {
            c.input()?
                .try_rearrange(ViewOp::Diagonal(0, 0, 1))?
                .try_reduce(ReduceOp::Sum, Axes::ALL)
        }),
    ),
];

fn typed(c: &Call) -> Result<Tensor> {
    let x = c.input()?;
    x.try_cast(c.dtype_or(x.dtype())?)
}

fn correction(c: &Call) -> Result<f64> {
    c.get::<Option<bool>>("unbiased")?.map_or(c.get("correction"), |unbiased| Ok(unbiased.into()))
}

fn norm(c: &Call) -> Result<Tensor> {
    match c.get::<f64>("p")? {
        1.0 => c.input()?.try_map(MapOp::Abs)?.try_reduce(ReduceOp::Sum, c.axes()?),
        2.0 => c.input()?.try_norm(c.axes()?),
        _ => Err(Error::new("norm: only p=1 and p=2 are supported")),
    }
}

/// `max` is three functions: of all elements, of two tensors, and along an axis with positions.
fn best(machine: &mut Machine, c: &Call, op: ReduceOp) -> Result<Value> {
    let x = c.input()?;
    let mut made = |result| {
        machine.result(c, result, Origin::New, format!("{} computes new values", op.name()))
    };
    match c.value("dim")? {
        Value::None => Ok(made(x.try_reduce(op, Axes::ALL)?)),
        other @ Value::Tensor(_) => Ok(made(x.try_zip(op.step(), &other)?)),
        _ => {
            let axis = c.int("dim")?;
            let line =
                if x.rank() == 0 { x.try_rearrange(ViewOp::Unsqueeze(0))? } else { x.clone() };
            let positions = if op == ReduceOp::Max {
                line.try_argmax(keepdim(axis))
            } else {
                line.try_argmin(keepdim(axis))
            }?;
            let mut pair = [line.try_gather(axis, &positions)?, positions];
            if !c.get::<bool>("keepdim")? || x.rank() == 0 {
                for part in &mut pair {
                    *part = part.try_rearrange(ViewOp::Squeeze(axis))?;
                }
            }
            Value::list(ListKind::Best, pair.map(made))
        }
    }
}
