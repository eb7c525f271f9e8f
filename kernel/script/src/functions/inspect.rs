//! Methods that tell something about a tensor, overwrite it, or drive autograd.

use stridewise_layout::resolve_axis;
use stridewise_tensor::{DType, Error, Result, Tensor, attempt, is_grad_enabled};

use super::Body::*;
use super::rearrange::format_of;
use super::{ARRAY, BOTH, Function, METHOD, TORCH, define};
use crate::Backward;
use crate::call::Call;
use crate::machine::Machine;
use crate::value::{ListKind, Value, numbers};

pub const ALL: &[Function] = &[
    define(
        METHOD,
        "size",
        "input, dim=None",
        Any(|_, c| per_axis(c, ListKind::Size, |x, axis| x.shape()[axis].into())),
    ),
    define(
        METHOD,
        "stride",
        "input, dim=None",
        Any(|_, c| per_axis(c, ListKind::Tuple, |x, axis| x.strides()[axis].into())),
    ),
    define(METHOD, "storage_offset", "input", Any(|_, c| Ok(c.input()?.storage_offset().into()))),
    define(METHOD, "dim", "input", Any(|_, c| Ok(c.input()?.rank().into()))),
    define(BOTH, "numel", "input", Any(|_, c| Ok((c.input()?.layout().count() as i64).into()))),
    define(METHOD, "element_size", "input", Any(|_, c| Ok(c.input()?.dtype().bytes().into()))),
    define(
        METHOD,
        "is_contiguous",
        "input, *, memory_format=None",
        Any(|_, c| is_contiguous(c).map(Value::from)),
    ),
    define(METHOD, "data_ptr", "input", Any(|_, c| Ok(address(&c.input()?).into()))),
    define(
        METHOD | ARRAY,
        "item",
        "input",
        Any(|_, c| c.get::<stridewise_tensor::Scalar>("input").map(Value::from)),
    ),
    define(METHOD | ARRAY, "tolist", "input", Any(|_, c| to_list(&c.input()?))),
    define(TORCH, "Size", "*size", Any(|_, c| Value::list(ListKind::Size, c.ints("size")?))),
    define(BOTH, "equal", "input, other", Any(|_, c| are_equal(c).map(Value::from))),
    define(
        BOTH,
        "allclose",
        "input, other, rtol=1e-5, atol=1e-8",
        Any(|_, c| are_close(c).map(Value::from)),
    ),
    define(
        METHOD,
        "copy_",
        "input, src",
        Any(|machine, c| overwrite(machine, c, |x| c.value("src").map(|source| x.assign(&source)))),
    ),
    define(METHOD, "fill_", "input, value", Any(|machine, c| fill(machine, c, c.value("value")?))),
    define(METHOD, "zero_", "input", Any(|machine, c| fill(machine, c, 0.into()))),
    define(
        METHOD,
        "cuda",
        "input, device=None, non_blocking=False",
        Any(|machine, c| {
            machine.stay_here(&Value::text("cuda"));
            c.value("input")
        }),
    ),
    define(TORCH, "is_grad_enabled", "", Any(|_, _| Ok(is_grad_enabled().into()))),
    define(METHOD, "requires_grad_", "input, requires_grad=True", Any(requires_grad)),
    define(
        METHOD,
        "backward",
        "input, gradient=None, retain_graph=None",
        Any(|machine, c| backward(machine, c).map(|()| Value::None)),
    ),
];

fn per_axis(c: &Call, kind: ListKind, fact: fn(&Tensor, usize) -> Value) -> Result<Value> {
    let x = c.input()?;
    match c.get("dim")? {
        Some(axis) => Ok(fact(&x, resolve_axis(axis, x.shape())?)),
        None => Value::list(kind, (0..x.rank()).map(|axis| fact(&x, axis))),
    }
}

fn is_contiguous(c: &Call) -> Result<bool> {
    let x = c.input()?;
    Ok(match format_of(c, x.shape())? {
        Some(order) => order.moving_axes().all(|axis| order.strides()[axis] == x.strides()[axis]),
        None => x.is_contiguous(),
    })
}

/// A made-up address, which is right in what it is used for: comparing and subtracting.
fn address(x: &Tensor) -> i64 {
    let base = (x.storage_id() as i64 & 0xffff_ffff) << 30;
    base.wrapping_add(x.storage_offset().wrapping_mul(x.dtype().bytes() as i64))
}

fn to_list(x: &Tensor) -> Result<Value> {
    let mut level = numbers(x)?;
    for (axis, &length) in x.shape().iter().enumerate().rev() {
        let count =
            x.shape()[..axis].iter().fold(1_usize, |count, &length| count.saturating_mul(length));
        let lists = (0..count).map(|number| {
            Value::list(ListKind::List, level[number * length..][..length].iter().cloned())
        });
        level = lists.take(crate::value::MAX_ITEMS + 1).collect::<Result<_>>()?;
        if level.len() < count {
            return Err(Error::limit("the list is past the limit"));
        }
    }
    Ok(level.remove(0))
}

fn is_everywhere(mask: Tensor) -> Result<bool> {
    attempt(|| mask.all().item() == 1.0)
}

fn are_equal(c: &Call) -> Result<bool> {
    let (a, b): (Tensor, Tensor) = (c.input()?, c.get("other")?);
    Ok(a.shape() == b.shape() && is_everywhere(a.equal(b))?)
}

fn are_close(c: &Call) -> Result<bool> {
    let (a, b): (Tensor, Tensor) = (c.input()?, c.get("other")?);
    let common = a.dtype().promote(b.dtype());
    // Integers are subtracted first, since a float may not tell two large ones apart.
    let gap = if common == DType::Bool { a.not_equal(&b) } else { &a - &b };
    let size = |x: &Tensor| x.cast(common.for_fractions()).abs();
    let slack = size(&b) * c.get::<f64>("rtol")? + c.get::<f64>("atol")?;
    is_everywhere((size(&gap) - slack).less_equal(0) | a.equal(b))
}

fn overwrite(
    machine: &mut Machine,
    c: &Call,
    write: impl FnOnce(&Tensor) -> Result<()>,
) -> Result<Value> {
    let x = c.input()?;
    machine.write_to(&x, false, || write(&x))?;
    c.value("input")
}

fn fill(machine: &mut Machine, c: &Call, value: Value) -> Result<Value> {
    overwrite(machine, c, |x| match value.tensor().filter(|value| value.rank() == 0) {
        Some(value) => attempt(|| x.assign(value.copy())),
        None => value
            .scalar()
            .map(|number| _ = x.fill_(number))
            .ok_or_else(|| value.is_not("one number")),
    })
}

fn requires_grad(machine: &mut Machine, c: &Call) -> Result<Value> {
    let x = c.value("input")?;
    machine.set_attribute(&x, "requires_grad", &c.value("requires_grad")?).map(|()| x)
}

fn backward(machine: &mut Machine, c: &Call) -> Result<()> {
    let result = c.input()?;
    let gradient = match c.get::<Option<Tensor>>("gradient")? {
        Some(gradient) => gradient,
        None if result.layout().count() == 1 => result.ones_like(),
        None => {
            let shape = result.shape();
            return Err(Error::new(format!("backward() needs one number, not shape {shape:?}"))
                .note("reduce it first, with sum() or mean()"));
        }
    };
    result.try_backward(&gradient)?;
    // Only the first is drawn, and each that is kept holds a whole graph.
    if machine.backward.len() < 2 {
        machine.backward.push(Backward { statement: machine.statements_run, result, gradient });
    }
    Ok(())
}
