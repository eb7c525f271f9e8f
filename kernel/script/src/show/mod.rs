//! Values as text: `str`, `repr` and `format`, as Python writes them.

mod grad_fn;
mod number;
mod numpy;
mod rows;
mod torch;

use stridewise_tensor::{Result, Slice};

pub use self::number::{float_text, percent_fields};
use crate::heap::TableKind;
use crate::machine::Machine;
use crate::value::{ListKind, MAX_TEXT, Value, lone_number, torch_name};

/// Lists within lists are shown so far down.
const MAX_DEPTH: usize = 16;

impl Value {
    /// Its `str`, if that takes no more than a glance.
    pub fn brief(&self) -> String {
        match self {
            Value::None => "None".to_owned(),
            Value::Ellipsis => "Ellipsis".to_owned(),
            Value::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
            Value::Int(integer) => integer.to_string(),
            Value::Float(float) => float_text(*float),
            Value::Path(path) if crate::numpy::is_dtype_path(path) => path.replace("numpy.", ""),
            Value::Text(text) | Value::Path(text) => text.to_string(),
            Value::DType(dtype) => format!("torch.{}", torch_name(*dtype)),
            Value::Function(closure) => closure.name.to_string(),
            Value::Slice(Slice::Range { from, to, step }) => {
                let bounds = [*from, *to, Some(*step).filter(|&it| it != 1)];
                format!(
                    "slice({})",
                    bounds.map(|it| it.map_or(Value::None, Value::Int).brief()).join(", ")
                )
            }
            Value::Table(class) if class.kind == TableKind::Class => {
                let name = class.named("__name__").filter(|it| matches!(it, Value::Text(_)));
                name.map(|it| it.brief()).unwrap_or_default()
            }
            _ => format!("<{} object>", self.type_name()),
        }
    }

    /// Python's `type`.
    pub fn type_of(&self) -> Value {
        let name = match self {
            Value::Table(table) => match (table.kind, &table.base) {
                (TableKind::Object, Some(class)) => return Value::Table(class.clone()),
                (TableKind::Dict, _) => "dict",
                _ => "type",
            },
            Value::Tensor(object) => match &object.array {
                Some(array) if array.is_scalar => return crate::numpy::dtype_of(self),
                Some(_) => "numpy.ndarray",
                None if object.is_parameter => "torch.nn.Parameter",
                None => "torch.Tensor",
            },
            Value::List(list) => match list.kind {
                ListKind::List => "list",
                ListKind::Tuple | ListKind::Best(_) => "tuple",
                ListKind::Size => "torch.Size",
                ListKind::Set => "set",
                ListKind::Iterator => "generator",
            },
            Value::None => "NoneType",
            Value::Ellipsis => "ellipsis",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            Value::Text(_) => "str",
            Value::Slice(_) => "slice",
            Value::DType(_) => "torch.dtype",
            Value::Path(_) | Value::Function(_) | Value::Method(_) => "function",
        };
        Value::Path(name.into())
    }

    pub fn type_name(&self) -> String {
        self.type_of().brief()
    }
}

impl Machine {
    /// Its `str`, or its `repr`. A long one is cut off.
    pub fn shown(&mut self, value: &Value, is_repr: bool) -> Result<String> {
        let mut text = String::new();
        self.show(value, is_repr, 0, &mut text)?;
        if text.len() > MAX_TEXT {
            text.replace_range(text.floor_char_boundary(MAX_TEXT - 3).., "…");
        }
        self.spend(text.len() / 16).map(|()| text)
    }

    fn show(
        &mut self,
        value: &Value,
        is_repr: bool,
        depth: usize,
        text: &mut String,
    ) -> Result<()> {
        let (open, items, close) = match value {
            _ if depth > MAX_DEPTH => ("...", Vec::new(), ""),
            Value::List(list) => {
                let (open, close) = match list.kind {
                    ListKind::List | ListKind::Iterator => ("[", "]"),
                    ListKind::Size => ("torch.Size([", "])"),
                    ListKind::Set => ("{", "}"),
                    ListKind::Best(name) => {
                        *text += &format!("torch.return_types.{name}");
                        ("(\nvalues=", ")")
                    }
                    ListKind::Tuple => ("(", if list.len() == 1 { ",)" } else { ")" }),
                };
                (
                    open,
                    (0..list.len().min(MAX_TEXT / 2)).filter_map(|at| list.get(at)).collect(),
                    close,
                )
            }
            Value::Table(table) if table.kind == TableKind::Dict => {
                ("{", table.pairs().concat(), "}")
            }
            _ => return self.show_one(value, is_repr).map(|own| *text += &own),
        };
        *text += open;
        for (number, item) in items.iter().enumerate() {
            if text.len() > MAX_TEXT {
                break;
            }
            *text += match (number, open.ends_with('='), value.table(TableKind::Dict)) {
                (0, ..) => "",
                (_, true, _) => ",\nindices=",
                (.., Some(_)) if number % 2 == 1 => ": ",
                _ => ", ",
            };
            self.nested(|machine| machine.show(item, true, depth + 1, text))?;
        }
        *text += close;
        Ok(())
    }

    fn show_one(&mut self, value: &Value, is_repr: bool) -> Result<String> {
        for name in ["__str__", "__repr__"].into_iter().skip(is_repr.into()) {
            if let Some(text) = self.call_special(value, name, &[])? {
                return Ok(text.brief());
            }
        }
        const TYPES: &str =
            "bool int float str list tuple dict NoneType torch.Tensor torch.Size numpy.ndarray";
        Ok(match value {
            Value::Tensor(object) if object.array.is_some() => numpy::text(value, is_repr)?,
            Value::Tensor(object) => torch::text(object, value.grad_fn())?,
            Value::Text(text) if is_repr => {
                let quote = if text.contains('\'') && !text.contains('"') { "\"" } else { "'" };
                let escaped = text.replace('\\', "\\\\").replace('\n', "\\n").replace('\t', "\\t");
                format!("{quote}{}{quote}", escaped.replace(quote, &format!("\\{quote}")))
            }
            Value::Path(path) if is_repr && crate::numpy::is_dtype_path(path) => {
                format!("dtype('{}')", value.brief())
            }
            Value::Path(path) if TYPES.split(' ').any(|it| it == &**path) => {
                format!("<class '{path}'>")
            }
            _ => value.brief(),
        })
    }

    /// Python's `format`. A tensor with no axes is formatted as its number.
    pub fn formatted(&mut self, value: &Value, style: &str) -> Result<String> {
        let is_number = value
            .tensor()
            .is_some_and(|it| it.rank() == 0 && (value.array().is_none() || !style.is_empty()));
        let number = lone_number(value).filter(|_| is_number).map(Value::from);
        let value = number.as_ref().unwrap_or(value);
        let text = self.shown(value, false)?;
        if style.is_empty() { Ok(text) } else { number::styled(value, text, style) }
    }
}
