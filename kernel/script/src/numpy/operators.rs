//! Arithmetic on arrays: PyTorch's kernels, between NumPy's promotion and NumPy's order.

use stridewise_layout::so_far;
use stridewise_tensor::{DType, Error, Result, Scalar, Slice, Tensor};

use super::{Array, Type, order};
use crate::Origin;
use crate::convert::FromValue;
use crate::functions::check_fits;
use crate::machine::Machine;
use crate::value::Value;

impl Machine {
    /// Calls `op` on the operands as tensors of their common dtype, after `widen` has had its say.
    pub fn ufunc(
        &mut self,
        name: &str,
        operands: &[Value],
        widen: fn(Type) -> Type,
        op: &mut dyn FnMut(&mut Machine, Vec<Value>) -> Result<Value>,
    ) -> Result<Value> {
        let mut arrays = Vec::new();
        for operand in operands {
            arrays.push(if let Value::List(_) = operand {
                self.array_of(operand, None)?
            } else {
                operand.clone()
            });
        }
        let common = widen(Type::common(&arrays)?);
        let tensor = |operand: &Value| match operand.scalar() {
            Some(number @ Scalar::Int(..0)) if common.0 == DType::U8 || common.1 => Err(
                Error::dtype(format!("{} does not fit in {}", String::from(number), common.name())),
            ),
            Some(number) => check_fits(number, common.0)
                .map(|()| Tensor::full_as([0; 0], number, common.0).to(&self.device)),
            None => Tensor::from_value(operand).map(|it| it.cast(common.0)),
        };
        let tensors = arrays.iter().map(|it| tensor(it).map(Value::from)).collect::<Result<_>>()?;
        so_far()?;
        let result = Tensor::from_value(&op(self, tensors)?)?;
        so_far()?;
        // Of a matrix product, only the batch axes follow the operands.
        let (rank, is_product) = (result.rank(), name == "@");
        let inner = arrays
            .iter()
            .filter(|it| is_product && it.tensor().is_some_and(|it| it.rank() > 1))
            .count();
        let stretch = |operand: &Value| {
            let x = operand.tensor()?;
            let matrix = vec![Slice::At(0); if is_product { x.rank().min(2) } else { 0 }];
            let outer = x.layout().slice(&[&[Slice::Ellipsis], &matrix[..]].concat()).ok()?;
            outer.broadcast_to(&result.shape()[..rank - inner]).ok()
        };
        let mut order =
            order::of_iterator(&Vec::from_iter(&Vec::from_iter(arrays.iter().filter_map(stretch))));
        order.extend(order.len()..rank);
        let result = result.in_memory_order(order::dense(result.shape(), &order)?);
        self.log.made(&result, Origin::New, format!("{name} computes new values"));
        let (is_unsigned, is_scalar) =
            (common.1 && result.dtype() == DType::I64, result.rank() == 0);
        Ok(Array { is_unsigned, is_scalar, ..Array::default() }.around(result))
    }

    pub fn array_binary(&mut self, operator: &str, left: &Value, right: &Value) -> Result<Value> {
        let widen: fn(Type) -> Type = match operator {
            "/" => |it| if it.0.is_float() { it } else { Type(DType::F64, false) },
            "**" if right.is(&2.into()) && Type::of(left)?.0 == DType::Bool => {
                |_| Type(DType::I8, false)
            }
            // A number that is out of an integer's range can still be compared with it.
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {
                |it| if it.0.is_float() { it } else { Type(DType::I64, false) }
            }
            _ => |it| it,
        };
        let (a, b) = (Type::of(left), Type::of(right));
        if operator == "**"
            && a.is_ok_and(|it| !it.0.is_float())
            && matches!(right, Value::Int(..0))
        {
            return Err(Error::new("an integer has no negative powers"));
        }
        if b.is_err() && right.is(&Value::None) && matches!(operator, "==" | "!=") {
            return Err(Error::unsupported("comparing each element with None is not supported")
                .note("`is None` asks about the array"));
        }
        let operands = [left.clone(), right.clone()];
        self.ufunc(operator, &operands, widen, &mut |machine, it| {
            machine.binary(operator, &it[0], &it[1])
        })
    }

    /// NumPy computes the result first, so a write never races. It may lose precision, but not change its kind.
    pub fn array_in_place(&mut self, operator: &str, left: &Value, right: &Value) -> Result<Value> {
        let result = self.array_binary(operator, left, right)?;
        let (Some(array), Some(target)) = (left.array().filter(|it| !it.is_scalar), left.tensor())
        else {
            return Ok(result);
        };
        array.check_writeable()?;
        let (from, to) = (Type::of(&result)?, Type::of(left)?);
        let kind = |it: Type| "buif".find(&it.name()[..1]);
        if kind(from) > kind(to) {
            return Err(Error::dtype(format!(
                "the result is {}, but the destination is {}",
                from.name(),
                to.name()
            ))
            .note(format!(
                "make a new array instead: write x = x {operator} y for x {operator}= y"
            )));
        }
        let result = Tensor::from_value(&result)?;
        if result.shape() != target.shape() {
            return Err(Error::shape(format!(
                "the result has shape {:?}, but the destination has {:?}",
                result.shape(),
                target.shape()
            )));
        }
        self.write_to(&target, false, || {
            target.assign(&result);
            Ok(())
        })?;
        Ok(left.clone())
    }
}
