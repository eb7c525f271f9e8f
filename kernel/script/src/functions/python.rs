//! The few of Python's own functions that turn up beside tensors.

use stridewise_tensor::{Element, Error, Result, Scalar};

use super::Body::*;
use super::{Function, MATH, PYTHON, define};
use crate::call::Call;
use crate::machine::Machine;
use crate::value::{ListKind, Value};

pub const ALL: &[Function] = &[
    define(PYTHON, "print", "*objects, sep=None, end=None", Any(print)),
    define(PYTHON, "len", "object", Any(|_, c| length(c))),
    define(PYTHON, "float", "x", Any(|_, c| float(c))),
    define(PYTHON, "int", "x", Any(|_, c| Ok(i64::from_scalar(c.get("x")?).into()))),
    define(PYTHON, "bool", "x", Any(|_, c| Ok(bool::from_scalar(c.get("x")?).into()))),
    define(PYTHON, "abs", "input", Any(magnitude)),
    define(
        PYTHON,
        "list",
        "items",
        Any(|_, c| Value::list(ListKind::List, c.value("items")?.items()?)),
    ),
    define(
        PYTHON,
        "tuple",
        "items",
        Any(|_, c| Value::list(ListKind::Tuple, c.value("items")?.items()?)),
    ),
    define(PYTHON, "range", "start, stop=None, step=1", Any(|_, c| range(c))),
    define(MATH, "sqrt", "x", Any(|_, c| Ok(c.get::<f64>("x")?.sqrt().into()))),
    define(MATH, "exp", "x", Any(|_, c| Ok(c.get::<f64>("x")?.exp().into()))),
    define(MATH, "log", "x", Any(|_, c| Ok(c.get::<f64>("x")?.ln().into()))),
];

fn print(machine: &mut Machine, c: &Call) -> Result<Value> {
    let [between, end] = [("sep", " "), ("end", "\n")].map(|(name, usual)| {
        c.get::<Option<String>>(name).map(|given| given.unwrap_or(usual.to_owned()))
    });
    let between = between?;
    for (number, object) in c.value("objects")?.items()?.iter().enumerate() {
        machine.print(if number > 0 { &between } else { "" })?;
        machine.print(&object.shown(None))?;
    }
    machine.print(&end?).map(|()| Value::None)
}

fn length(c: &Call) -> Result<Value> {
    let object = c.value("object")?;
    match object.tensor().and_then(|x| x.shape().first().copied()) {
        Some(length) => Ok(length.into()),
        None => Ok(object.items()?.len().into()),
    }
}

fn float(c: &Call) -> Result<Value> {
    match c.value("x")? {
        Value::Text(text) => text
            .trim()
            .parse()
            .map(Value::Float)
            .map_err(|_| Error::new(format!("'{text:.40}' is no number"))),
        _ => c.get("x").map(Value::Float),
    }
}

fn magnitude(machine: &mut Machine, c: &Call) -> Result<Value> {
    if let Ok(x) = c.input() {
        return Ok(machine.result(
            c,
            x.abs(),
            crate::Origin::New,
            "abs computes new values".to_owned(),
        ));
    }
    Ok(match c.get("input")? {
        Scalar::Float(float) => float.abs().into(),
        whole => i64::from_scalar(whole).saturating_abs().into(),
    })
}

fn range(c: &Call) -> Result<Value> {
    let (first, step) = (c.int("start")?, c.int("step")?);
    let (start, stop) = c.get::<Option<i64>>("stop")?.map_or((0, first), |stop| (first, stop));
    if step == 0 {
        return Err(Error::new("range: a step cannot be 0"));
    }
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    Value::list(
        ListKind::List,
        numbers.take_while(|&number| if step > 0 { number < stop } else { number > stop }),
    )
}
