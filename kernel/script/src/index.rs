//! Square brackets. Numbers and slices give a view. Tensors and lists pick elements, which copies.

use stridewise_tensor::{Error, Index, Operand, Result, Selection, Slice, Strided, Tensor};

use crate::Origin;
use crate::convert::FromValue;
use crate::functions::{from_data, no_key, position};
use crate::heap::{TableKind, check_length};
use crate::machine::Machine;
use crate::value::{ListKind, Value};

impl Machine {
    pub(crate) fn get_item(&mut self, owner: &Value, index: &Value) -> Result<Value> {
        if let Some(item) = self.call_special(owner, "__getitem__", std::slice::from_ref(index))? {
            return Ok(item);
        }
        match (owner, index) {
            (Value::List(list), Value::Slice(slice)) => {
                let part = Strided::row_major(&[list.len()])?.slice(&[*slice])?;
                Value::list(
                    list.kind.of_part(),
                    part.offsets().filter_map(|at| list.get(at as usize)),
                )
            }
            (Value::List(list), _) => {
                Ok(list.get(position(i64::from_value(index)?, list.len())?).unwrap_or(Value::None))
            }
            (Value::Text(_), _) => {
                let letters = Value::tuple(&self.items(owner)?);
                Ok(Value::text(
                    &Vec::<String>::from_value(&self.get_item(&letters, index)?)?.concat(),
                ))
            }
            (Value::Table(table), _) if table.kind == TableKind::Dict => {
                table.get(index).ok_or_else(|| no_key(index))
            }
            _ if owner.array().is_some() => self.array_item(owner, index),
            _ => {
                let x = Tensor::from_value(owner)?;
                let selection = selection(index, &x)?;
                let result = selection.read(&x)?;
                if selection.has_positions() {
                    if !self.frame.is_within_op {
                        "index".clone_into(&mut self.log.op);
                    }
                    let reason = "no strides describe positions from a tensor or a list";
                    self.log.made(&result, Origin::Copy, reason);
                }
                Ok(result.into())
            }
        }
    }

    pub(crate) fn set_item(&mut self, owner: &Value, index: &Value, value: &Value) -> Result<()> {
        if self.call_special(owner, "__setitem__", &[index.clone(), value.clone()])?.is_some() {
            return Ok(());
        }
        match owner {
            Value::List(_) => self.set_in_list(owner, index, value),
            Value::Table(table) if table.kind == TableKind::Dict => {
                self.spend(table.len() / 8).map(|()| table.set(index.clone(), value.clone()))
            }
            _ if owner.array().is_some() => self.set_array_item(owner, index, value),
            _ => self.set_in_tensor(&Tensor::from_value(owner)?, index, value),
        }
    }

    fn set_in_list(&mut self, owner: &Value, index: &Value, value: &Value) -> Result<()> {
        let list = owner.changeable_list()?;
        let (new, length) = match index {
            Value::Slice(_) => (self.items(value)?, list.len()),
            _ => (vec![value.clone()], list.len()),
        };
        let bound =
            |at: i64| if at < 0 { at + length as i64 } else { at }.clamp(0, length as i64) as usize;
        let (start, end) = match *index {
            Value::Slice(Slice::Range { from, to, step: 1 }) => {
                (from.map_or(0, bound), to.map_or(length, bound))
            }
            Value::Slice(_) => {
                return Err(Error::unsupported(
                    "assigning to a list's slice with a step is not supported",
                ));
            }
            _ => position(i64::from_value(index)?, length).map(|at| (at, at + 1))?,
        };
        list.change(|items| _ = items.splice(start..end.max(start), new));
        check_length(list.len())
    }

    fn set_in_tensor(&mut self, x: &Tensor, index: &Value, value: &Value) -> Result<()> {
        let selection = selection(index, x)?;
        let view = selection.view(x);
        let source = match value {
            Value::List(_) => from_data(value, Some(x.dtype()))?.to(x.device()),
            _ => value.promote(x),
        };
        self.write_to(&view, selection.has_positions(), || match value.scalar() {
            Some(number) if !selection.has_positions() => {
                view.fill_(number);
                Ok(())
            }
            _ => selection.write(x, &source),
        })
    }
}

/// What stands between the commas of an index.
pub fn entries(index: &Value) -> Vec<Value> {
    match index {
        Value::List(list) if list.kind != ListKind::List => list.to_vec(),
        one => vec![one.clone()],
    }
}

fn selection(index: &Value, x: &Tensor) -> Result<Selection> {
    let index_of = |entry: &Value| match (entry, entry.tensor()) {
        (Value::List(_), _) => from_data(entry, None).map(Index::Tensor),
        (_, Some(tensor)) if tensor.rank() > 0 || !tensor.dtype().is_float() => {
            Ok(Index::Tensor(tensor))
        }
        (Value::Slice(Slice::Range { step: ..0, .. }), _) => {
            Err(Error::new("PyTorch has no negative steps")
                .note("its flip copies; NumPy's a[::-1] is a view"))
        }
        (Value::Slice(slice), _) => Ok((*slice).into()),
        (Value::None, _) => Ok(Slice::NewAxis.into()),
        (Value::Ellipsis, _) => Ok(Slice::Ellipsis.into()),
        (position, _) => Ok(Slice::At(i64::from_value(position)?).into()),
    };
    Selection::new(x, entries(index).iter().map(index_of).collect::<Result<_>>()?)
}
