//! Functions that name axes by letters: `einsum`, and those of the einops package.

use stridewise_tensor::{Result, Tensor, attempt, einops, einsum};

use super::Body::*;
use super::{EINOPS, Function, TORCH, define};
use crate::Origin;
use crate::call::Call;
use crate::convert::FromValue;
use crate::machine::Machine;
use crate::value::Value;

const PATTERN: &str = "input, pattern, **lengths";

pub const ALL: &[Function] = &[
    define(TORCH, "einsum", "equation, *operands", Any(contract)),
    define(EINOPS, "rearrange", PATTERN, Any(|machine, c| arrange(machine, c, einops::rearrange))),
    define(EINOPS, "repeat", PATTERN, Any(|machine, c| arrange(machine, c, einops::repeat))),
    define(EINOPS, "reduce", "input, pattern, reduction, **lengths", Compute(reduce)),
];

type Lengths<'a> = &'a [(&'a str, usize)];

fn contract(machine: &mut Machine, c: &Call) -> Result<Value> {
    let operands: Vec<Tensor> = c.get("operands")?;
    let result = einsum(&c.get::<String>("equation")?, &operands);
    // With one operand and no sum, it is a view.
    if operands.iter().all(|operand| !operand.shares_storage(&result)) {
        machine.log.made(&result, Origin::New, "einsum computes new values");
    }
    Ok(result.into())
}

fn with_lengths<T>(c: &Call, work: impl FnOnce(Lengths) -> T) -> Result<T> {
    let pair =
        |pair: &Vec<Value>| Ok((String::from_value(&pair[0])?, usize::from_value(&pair[1])?));
    let owned =
        c.get::<Vec<Vec<Value>>>("keywords")?.iter().map(pair).collect::<Result<Vec<_>>>()?;
    attempt(|| work(&Vec::from_iter(owned.iter().map(|(name, length)| (name.as_str(), *length)))))
}

fn arrange(
    machine: &mut Machine,
    c: &Call,
    op: fn(&Tensor, &str, Lengths) -> Tensor,
) -> Result<Value> {
    // A list of tensors is stacked first.
    let (x, stacking) = match c.value("input")? {
        Value::List(_) => (
            attempt(|| c.get::<Vec<Tensor>>("input").map(|parts| Tensor::stack(parts, 0)))??,
            Some("the list is stacked".to_owned()),
        ),
        _ => (c.input()?, None),
    };
    let pattern = c.get::<String>("pattern")?;
    let result = with_lengths(c, |lengths| op(&x, &pattern, lengths))?;
    match with_lengths(c, |lengths| einops::why_copy(&x, &pattern, lengths))?.or(stacking) {
        Some(reason) => machine.log.made(&result, Origin::Copy, reason),
        None => machine.log.spared = Some("strides alone can give the pattern".to_owned()),
    }
    Ok(result.into())
}

fn reduce(c: &Call) -> Result<Tensor> {
    let (x, pattern, how) =
        (c.input()?, c.get::<String>("pattern")?, c.get::<String>("reduction")?);
    with_lengths(c, |lengths| einops::reduce(&x, &pattern, &how, lengths))
}
