//! Python's own functions, and those of `math`. The ones that only loop are in `library/builtins.py`.

use std::rc::Rc;

use stridewise_tensor::{Element, Error, Result, Scalar, Slice};

use super::Body::*;
use super::{Function, MATH, PYTHON, define};
use crate::call::Call;
use crate::definitions::Binding;
use crate::heap::TableKind;
use crate::machine::Machine;
use crate::value::{ListKind, Value};

pub const ALL: &[Function] = &[
    define(PYTHON, "print", "*objects, sep=None, end=None, flush=False", Any(print)),
    define(PYTHON, "len", "object", Any(length)),
    define(PYTHON, "float", "x", Any(|_, c| number(c, Value::Float, f64::from_scalar))),
    define(PYTHON, "int", "x", Any(|_, c| number(c, Value::Int, i64::from_scalar))),
    define(PYTHON, "bool", "x", Any(|machine, c| machine.truth(&c.value("x")?).map(Value::Bool))),
    define(
        PYTHON,
        "str",
        "x=''",
        Any(|machine, c| Ok(Value::text(&machine.shown(&c.value("x")?, false)?))),
    ),
    define(
        PYTHON,
        "repr",
        "x",
        Any(|machine, c| Ok(Value::text(&machine.shown(&c.value("x")?, true)?))),
    ),
    define(
        PYTHON,
        "format",
        "x, style=''",
        Any(|machine, c| {
            Ok(Value::text(&machine.formatted(&c.value("x")?, &c.get::<String>("style")?)?))
        }),
    ),
    define(PYTHON, "round", "x, ndigits=None", Any(|_, c| round(c))),
    define(PYTHON, "list", "items=''", Any(|machine, c| collect(machine, c, ListKind::List))),
    define(PYTHON, "tuple", "items=''", Any(|machine, c| collect(machine, c, ListKind::Tuple))),
    define(PYTHON, "set", "items=''", Any(|machine, c| collect(machine, c, ListKind::Set))),
    define(PYTHON, "iter", "items", Any(|machine, c| collect(machine, c, ListKind::Iterator))),
    define(PYTHON, "next", "items, *default", Any(|_, c| next(c))),
    define(
        PYTHON,
        "dict",
        "items='', **keywords",
        Any(|_, c| {
            Value::dict([c.value("items")?.pairs()?, c.value("keywords")?.pairs()?].concat())
        }),
    ),
    define(PYTHON, "range", "start, stop=None, step=1", Any(|_, c| range(c))),
    define(PYTHON, "slice", "*bounds", Any(|_, c| slice(c))),
    define(PYTHON, "type", "object", Any(|_, c| Ok(c.value("object")?.type_of()))),
    define(PYTHON, "id", "object", Any(|_, c| identity(c))),
    define(PYTHON, "isinstance", "object, kinds", Any(|_, c| is_instance(c))),
    define(PYTHON, "getattr", "object, name, *objects", Any(get_attribute)),
    define(
        PYTHON,
        "hasattr",
        "object, name",
        Any(|machine, c| {
            Ok(machine
                .try_attribute(&c.value("object")?, &c.get::<String>("name")?)?
                .is_some()
                .into())
        }),
    ),
    define(
        PYTHON,
        "setattr",
        "object, name, value",
        Any(|machine, c| {
            machine
                .set_attribute(&c.value("object")?, &c.get::<String>("name")?, &c.value("value")?)
                .map(|()| Value::None)
        }),
    ),
    define(PYTHON, "super", "*objects", Any(|machine, _| machine.parent())),
    define(PYTHON, "property", "function", Any(|_, c| rebound(c, Binding::Property))),
    define(PYTHON, "staticmethod", "function", Any(|_, c| rebound(c, Binding::Static))),
    define(PYTHON, "classmethod", "function", Any(|_, c| rebound(c, Binding::Class))),
    define(MATH, "sqrt", "x", Any(|_, c| real(c, f64::sqrt))),
    define(MATH, "exp", "x", Any(|_, c| real(c, f64::exp))),
    define(MATH, "log", "x", Any(|_, c| real(c, f64::ln))),
    define(MATH, "log2", "x", Any(|_, c| real(c, f64::log2))),
    define(MATH, "sin", "x", Any(|_, c| real(c, f64::sin))),
    define(MATH, "cos", "x", Any(|_, c| real(c, f64::cos))),
    define(MATH, "tanh", "x", Any(|_, c| real(c, f64::tanh))),
];

fn print(machine: &mut Machine, c: &Call) -> Result<Value> {
    let [between, end] = [("sep", " "), ("end", "\n")].map(|(name, usual)| {
        c.get::<Option<String>>(name).map(|given| given.unwrap_or(usual.to_owned()))
    });
    let between = between?;
    for (number, object) in c.value("objects")?.items()?.iter().enumerate() {
        let text = machine.shown(object, false)?;
        machine.print(if number > 0 { &between } else { "" })?;
        machine.print(&text)?;
    }
    machine.print(&end?).map(|()| Value::None)
}

fn length(machine: &mut Machine, c: &Call) -> Result<Value> {
    let object = c.value("object")?;
    match (&object, object.tensor().and_then(|x| x.shape().first().copied())) {
        (_, Some(length)) => Ok(length.into()),
        (Value::List(list), _) => Ok(list.len().into()),
        _ => machine
            .call_special(&object, "__len__", &[])?
            .map_or_else(|| Ok(object.items()?.len().into()), Ok),
    }
}

fn number<T: std::str::FromStr>(
    c: &Call,
    wrap: fn(T) -> Value,
    convert: fn(Scalar) -> T,
) -> Result<Value> {
    match c.value("x")? {
        Value::Text(text) => text
            .trim()
            .parse()
            .map(wrap)
            .map_err(|_| Error::new(format!("'{text:.40}' is no number"))),
        _ => c.get("x").map(convert).map(wrap),
    }
}

fn round(c: &Call) -> Result<Value> {
    let x: f64 = c.get("x")?;
    Ok(match (c.value("x")?, c.get::<Option<usize>>("ndigits")?) {
        (whole @ Value::Int(_), _) => whole,
        (_, None) => (x.round_ties_even() as i64).into(),
        (_, Some(digits)) => format!("{x:.*}", digits.min(100)).parse().unwrap_or(x).into(),
    })
}

fn real(c: &Call, function: fn(f64) -> f64) -> Result<Value> {
    let x: f64 = c.get("x")?;
    match function(x) {
        result if x.is_finite() && !result.is_finite() => {
            Err(Error::new(format!("ValueError: {x} is out of its domain")))
        }
        result => Ok(result.into()),
    }
}

fn collect(machine: &mut Machine, c: &Call, kind: ListKind) -> Result<Value> {
    Value::list(kind, machine.items(&c.value("items")?)?)
}

fn next(c: &Call) -> Result<Value> {
    match c.value("items")? {
        Value::List(list) if list.kind == ListKind::Iterator => {
            let first = list.change(|items| (!items.is_empty()).then(|| items.remove(0)));
            first
                .or(c.get::<Vec<Value>>("default")?.pop())
                .ok_or_else(|| Error::new("there is no next item"))
        }
        other => Err(other.is_not("an iterator")),
    }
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

fn slice(c: &Call) -> Result<Value> {
    let (from, to, step) = match c.get::<Vec<Option<i64>>>("bounds")?[..] {
        [to] => (None, to, None),
        [from, to] => (from, to, None),
        [from, to, step] => (from, to, step),
        _ => return Err(Error::new("a slice has one to three bounds")),
    };
    Ok(Value::Slice(Slice::Range { from, to, step: step.unwrap_or(1) }))
}

fn identity(c: &Call) -> Result<Value> {
    match c.value("object")? {
        Value::Tensor(it) => Ok(Rc::as_ptr(&it).addr().into()),
        Value::List(it) => Ok(Rc::as_ptr(&it).addr().into()),
        Value::Table(it) => Ok(Rc::as_ptr(&it).addr().into()),
        _ => Err(Error::unsupported("id is only for tensors, lists and objects")),
    }
}

fn is_instance(c: &Call) -> Result<Value> {
    const BASES: [[&str; 2]; 3] =
        [["bool", "int"], ["torch.Size", "tuple"], ["torch.nn.Parameter", "torch.Tensor"]];
    let own = c.value("object")?.type_of();
    let is_one = |kind: &Value| match (own.table(TableKind::Class), kind) {
        (Some(class), Value::Table(kind)) => class.lineage().any(|it| Rc::ptr_eq(it, kind)),
        _ => own.is(kind) || BASES.contains(&[&own.brief(), &kind.brief()]),
    };
    Ok(c.get::<Vec<Value>>("kinds")?.iter().any(is_one).into())
}

fn get_attribute(machine: &mut Machine, c: &Call) -> Result<Value> {
    let (object, name) = (c.value("object")?, c.get::<String>("name")?);
    match c.value("objects")?.items()?.pop() {
        Some(default) => Ok(machine.try_attribute(&object, &name)?.unwrap_or(default)),
        None => machine.attribute(&object, &name),
    }
}

fn rebound(c: &Call, binding: Binding) -> Result<Value> {
    match c.value("function")? {
        Value::Function(closure) => {
            let mut closure = Rc::unwrap_or_clone(closure);
            closure.binding = binding;
            Ok(Value::Function(Rc::new(closure)))
        }
        other => Err(other.is_not("a function")),
    }
}
