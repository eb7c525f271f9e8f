//! Square brackets on an array. Unlike PyTorch, NumPy has negative steps, and beside a list of
//! positions it takes a number for a list too.

use stridewise_tensor::{DType, Index, Result, Selection, Slice, Strided, Tensor};

use super::{Type, order};
use crate::Origin;
use crate::convert::FromValue;
use crate::index::entries;
use crate::machine::Machine;
use crate::value::Value;

impl Machine {
    /// The selection, and the indices that it was made from.
    fn array_selection(&mut self, index: &Value, x: &Tensor) -> Result<(Selection, Vec<Index>)> {
        let mut indices = Vec::new();
        for entry in entries(index) {
            indices.push(match &entry {
                Value::Slice(slice) => (*slice).into(),
                Value::None => Slice::NewAxis.into(),
                Value::Ellipsis => Slice::Ellipsis.into(),
                Value::List(_) | Value::Tensor(_) => {
                    let positions = Tensor::from_value(&self.array_of(&entry, None)?)?;
                    match positions.dtype() {
                        DType::Bool => Index::Tensor(positions),
                        _ if positions.rank() == 0 => Slice::At(i64::from_value(&entry)?).into(),
                        dtype if dtype.is_float() => Index::Tensor(positions),
                        _ => Index::Tensor(positions.long()),
                    }
                }
                position => Slice::At(i64::from_value(position)?).into(),
            });
        }
        if indices.iter().any(|it| matches!(it, Index::Tensor(it) if it.rank() > 0)) {
            for index in &mut indices {
                if let Index::Slice(Slice::At(position)) = *index {
                    *index = Index::Tensor(Tensor::full([1], position).to(x.device()));
                }
            }
        }
        Ok((Selection::new(x, indices.clone())?, indices))
    }

    pub fn array_item(&mut self, owner: &Value, index: &Value) -> Result<Value> {
        let x = Tensor::from_value(owner)?;
        let (selection, indices) = self.array_selection(index, &x)?;
        let mut result = selection.read(&x)?;
        if selection.has_positions() {
            stridewise_layout::so_far()?;
            let layout =
                picked_layout(selection.view(&x).layout(), &selection.axes(), result.shape())?;
            result = result.in_memory_order(layout);
            if !self.frame.is_within_op {
                "index".clone_into(&mut self.log.op);
            }
            self.log.made(
                &result,
                Origin::Copy,
                "no strides describe positions from an array or a list",
            );
        }
        let has_ellipsis = indices.iter().any(|it| matches!(it, Index::Slice(Slice::Ellipsis)));
        Ok(owner.part(result, !has_ellipsis))
    }

    pub fn set_array_item(&mut self, owner: &Value, index: &Value, value: &Value) -> Result<()> {
        owner.array().map_or(Ok(()), |array| array.check_writeable())?;
        let x = Tensor::from_value(owner)?;
        let (selection, _) = self.array_selection(index, &x)?;
        let (view, source) = (selection.view(&x), self.array_of(value, Some(Type::of(owner)?))?);
        // NumPy reads an overlapping source from a copy.
        let source = Tensor::from_value(&source)?.cast(x.dtype()).copy();
        self.write_to(&view, selection.has_positions(), || match value.scalar() {
            Some(number) if !selection.has_positions() => {
                view.fill_(number);
                Ok(())
            }
            _ => selection.write(&x, &source),
        })
    }
}

/// The axes that positions make are the slowest, wherever they stand. The others keep their order.
fn picked_layout(view: &Strided, picked: &[usize], shape: &[usize]) -> Result<Strided> {
    let kept = Vec::from_iter((0..view.rank()).filter(|axis| !picked.contains(axis)));
    let is_together = picked.windows(2).all(|pair| pair[1] == pair[0] + 1);
    let (first, made) = (if is_together { picked[0] } else { 0 }, shape.len() - kept.len());
    let lengths = Vec::from_iter(kept.iter().map(|&axis| view.shape()[axis]));
    let strides = Vec::from_iter(kept.iter().map(|&axis| view.strides()[axis].saturating_abs()));
    let rest = order::called("K", &Strided::new(&lengths, &strides, 0)?)?;
    let rest = rest.into_iter().map(|axis| if axis < first { axis } else { axis + made });
    order::dense(shape, &Vec::from_iter((first..first + made).chain(rest)))
}
