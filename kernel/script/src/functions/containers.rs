//! The methods of lists, dicts and strings that `library/builtins.py` builds the others from.

use std::rc::Rc;

use stridewise_tensor::{Error, Result};

use super::Body::*;
use super::{DICT, Function, LIST, TEXT, define};
use crate::call::Call;
use crate::expressions::check_text;
use crate::heap::{List, TableKind, check_length};
use crate::machine::Machine;
use crate::value::{ListKind, Value};

pub const ALL: &[Function] = &[
    define(LIST, "append", "self, item", Any(|_, c| insert(c, i64::MAX))),
    define(LIST, "insert", "self, index, item", Any(|_, c| insert(c, c.int("index")?))),
    define(LIST, "pop", "self, index=-1", Any(|_, c| pop(c))),
    define(
        DICT,
        "items",
        "self",
        Any(|_, c| {
            Value::list(ListKind::List, c.value("self")?.pairs()?.iter().map(|it| Value::tuple(it)))
        }),
    ),
    define(DICT, "pop", "self, key, *objects", Any(|_, c| remove(c))),
    define(TEXT, "join", "self, items", Any(join)),
    define(TEXT, "split", "self, sep=None", Any(|_, c| split(c))),
    define(TEXT, "strip", "self", Any(|_, c| Ok(Value::text(c.get::<String>("self")?.trim())))),
    define(
        TEXT,
        "upper",
        "self",
        Any(|_, c| Ok(Value::text(&c.get::<String>("self")?.to_uppercase()))),
    ),
    define(
        TEXT,
        "lower",
        "self",
        Any(|_, c| Ok(Value::text(&c.get::<String>("self")?.to_lowercase()))),
    ),
];

impl Value {
    pub fn changeable_list(&self) -> Result<&Rc<List>> {
        match self {
            Value::List(list) if list.kind == ListKind::List => Ok(list),
            other => Err(Error::new(format!("a {} cannot be changed", other.type_name()))),
        }
    }
}

/// A position in a list, where -1 is the last.
pub fn position(index: i64, length: usize) -> Result<usize> {
    let at = usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
    at.filter(|&at| at < length)
        .ok_or_else(|| Error::index(format!("IndexError: there is no item {index} among {length}")))
}

fn insert(c: &Call, index: i64) -> Result<Value> {
    let (owner, item) = (c.value("self")?, c.value("item")?);
    let list = owner.changeable_list()?;
    let length = list.len() as i64;
    check_length(list.len() + 1)?;
    let at = if index < 0 { index + length } else { index }.clamp(0, length);
    list.change(|items| items.insert(at as usize, item));
    Ok(Value::None)
}

fn pop(c: &Call) -> Result<Value> {
    let owner = c.value("self")?;
    let list = owner.changeable_list()?;
    position(c.int("index")?, list.len()).map(|at| list.change(|items| items.remove(at)))
}

fn remove(c: &Call) -> Result<Value> {
    let (owner, key) = (c.value("self")?, c.value("key")?);
    let removed = owner.table(TableKind::Dict).and_then(|table| table.remove(&key));
    removed.or(c.value("objects")?.items()?.pop()).ok_or_else(|| no_key(&key))
}

pub fn no_key(key: &Value) -> Error {
    Error::index(format!("KeyError: {:.40}", key.brief()))
}

fn join(machine: &mut Machine, c: &Call) -> Result<Value> {
    let items = Value::tuple(&machine.items(&c.value("items")?)?);
    let (parts, between): (Vec<String>, String) =
        (crate::convert::FromValue::from_value(&items)?, c.get("self")?);
    check_text(parts.iter().map(|it| it.len() + between.len()).fold(0, usize::saturating_add))?;
    Ok(Value::text(&parts.join(&between)))
}

fn split(c: &Call) -> Result<Value> {
    let text: String = c.get("self")?;
    let parts = match c.get::<Option<String>>("sep")? {
        Some(between) => Vec::from_iter(text.split(&*between)),
        None => text.split_whitespace().collect(),
    };
    Value::list(ListKind::List, parts.into_iter().map(Value::text))
}
