//! Square brackets. Numbers and slices give a view. Tensors and lists pick elements, which copies.

use stridewise_tensor::{Error, Index, Operand, Result, Selection, Slice, Strided, Tensor};

use crate::Origin;
use crate::convert::FromValue;
use crate::functions::from_data;
use crate::machine::Machine;
use crate::value::{ListKind, Value};

impl Machine {
    pub(crate) fn get_item(&mut self, owner: &Value, index: &Value) -> Result<Value> {
        if let Value::List(list) = owner {
            let slice = if let Value::Slice(slice) = index {
                *slice
            } else {
                Slice::At(i64::from_value(index)?)
            };
            let part = Strided::row_major(&[list.items.len()])?.slice(&[slice])?;
            let items = Vec::from_iter(part.offsets().map(|at| list.items[at as usize].clone()));
            return if part.rank() == 0 {
                Ok(items[0].clone())
            } else {
                Value::list(list.kind.of_part(), items)
            };
        }
        let x = Tensor::from_value(owner)?;
        let selection = selection(index, &x)?;
        let result = selection.read(&x)?;
        if selection.has_positions() {
            "index".clone_into(&mut self.log.op);
            let reason = "no strides describe positions from a tensor or a list";
            self.log.made(&result, Origin::Copy, reason);
        }
        Ok(result.into())
    }

    pub(crate) fn set_item(&mut self, owner: &Value, index: &Value, value: &Value) -> Result<()> {
        let x = Tensor::from_value(owner)?;
        let selection = selection(index, &x)?;
        let view = selection.view(&x);
        let source = match value {
            Value::List(_) => from_data(value, Some(x.dtype()))?.to(x.device()),
            _ => value.promote(&x),
        };
        self.write_to(&view, selection.has_positions(), || match value.scalar() {
            Some(number) if !selection.has_positions() => {
                view.fill_(number);
                Ok(())
            }
            _ => selection.write(&x, &source),
        })
    }
}

fn selection(index: &Value, x: &Tensor) -> Result<Selection> {
    let entries = match index {
        Value::List(list) if list.kind != ListKind::List => &list.items[..],
        one => std::slice::from_ref(one),
    };
    let index_of = |entry: &Value| match entry {
        Value::List(_) => from_data(entry, None).map(Index::Tensor),
        Value::Tensor(tensor)
            if tensor.borrow().rank() > 0 || !tensor.borrow().dtype().is_float() =>
        {
            Ok(Index::Tensor(tensor.borrow().clone()))
        }
        Value::Slice(Slice::Range { step: ..0, .. }) => {
            Err(Error::new("PyTorch has no negative steps")
                .note("its flip copies; NumPy's a[::-1] is a view"))
        }
        Value::Slice(slice) => Ok((*slice).into()),
        Value::None => Ok(Slice::NewAxis.into()),
        Value::Ellipsis => Ok(Slice::Ellipsis.into()),
        position => Ok(Slice::At(i64::from_value(position)?).into()),
    };
    Selection::new(x, entries.iter().map(index_of).collect::<Result<_>>()?)
}
