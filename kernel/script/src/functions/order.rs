//! Functions that give positions: by size, by truth or by chance.

use stridewise_tensor::{Result, Tensor};

use super::Body::*;
use super::{BOTH, Function, define};
use crate::Origin;
use crate::call::Call;
use crate::machine::Machine;
use crate::value::{ListKind, Value};

const SORT: &str = "input, dim=-1, descending=False, *, stable=False";

pub const ALL: &[Function] = &[
    define(
        BOTH,
        "sort",
        SORT,
        Any(|machine, c| {
            machine.values_and_indices(
                c,
                "sort",
                c.input()?.sort(c.int("dim")?, c.get("descending")?),
            )
        }),
    ),
    define(
        BOTH,
        "argsort",
        SORT,
        Compute(|c| Ok(c.input()?.argsort(c.int("dim")?, c.get("descending")?))),
    ),
    define(BOTH, "topk", "input, k, dim=-1, largest=True, sorted=True", Any(topk)),
    define(BOTH, "nonzero", "input, *, as_tuple=False", Any(nonzero)),
    define(BOTH, "multinomial", "input, num_samples, replacement=False", Any(multinomial)),
];

fn topk(machine: &mut Machine, c: &Call) -> Result<Value> {
    let pick = if c.get("largest")? { Tensor::topk } else { Tensor::bottomk };
    machine.values_and_indices(c, "topk", pick(&c.input()?, c.get("k")?, c.int("dim")?))
}

fn nonzero(machine: &mut Machine, c: &Call) -> Result<Value> {
    let x = c.input()?;
    let rows = if x.rank() == 0 && c.get("as_tuple")? { x.unsqueeze(0) } else { x }.nonzero();
    let whole =
        machine.result(c, rows.clone(), Origin::New, "nonzero computes new values".to_owned());
    if c.get("as_tuple")? { Value::list(ListKind::Tuple, rows.unbind(1)) } else { Ok(whole) }
}

fn multinomial(machine: &mut Machine, c: &Call) -> Result<Value> {
    let drawn =
        machine.generator.multinomial(&c.input()?, c.get("num_samples")?, c.get("replacement")?);
    Ok(machine.result(c, drawn, Origin::New, "multinomial computes new values".to_owned()))
}
