//! Operators, on tensors, on plain numbers and on lists.

use std::rc::Rc;

use stridewise_tensor::{Element, Error, Operand, Result, Scalar, Tensor, ZipOp};

use crate::Origin;
use crate::convert::FromValue;
use crate::machine::Machine;
use crate::value::Value;

/// The op for an operator. `>` and `>=` are those of their mirror images.
fn zip_op(operator: &str) -> ZipOp {
    match operator {
        "+" => ZipOp::Add,
        "-" => ZipOp::Sub,
        "*" => ZipOp::Mul,
        "/" => ZipOp::Div,
        "//" => ZipOp::FloorDivide,
        "%" => ZipOp::Remainder,
        "**" => ZipOp::Pow,
        "&" => ZipOp::Minimum,
        "|" => ZipOp::Maximum,
        "==" => ZipOp::Equal,
        "<" | ">" => ZipOp::Less,
        "<=" | ">=" => ZipOp::LessEqual,
        _ => ZipOp::NotEqual,
    }
}

impl Machine {
    pub(crate) fn binary(&mut self, operator: &str, left: &Value, right: &Value) -> Result<Value> {
        if let "is" | "is not" = operator {
            let is_same = match (left, right) {
                (Value::Tensor(a), Value::Tensor(b)) => Rc::ptr_eq(a, b),
                _ => are_equal(left, right),
            };
            return Ok((is_same == (operator == "is")).into());
        }
        let Some(tensor) = left.tensor().or(right.tensor()) else {
            return plain(operator, left, right);
        };
        let (a, b) = (left.promote(&tensor), right.promote(&tensor));
        check_power(zip_op(operator), &a, right)?;
        let result = match operator {
            "@" => a.matmul(&b),
            "**" if left.tensor().is_none() => a.pow(b).contiguous(),
            ">" => a.greater(b),
            ">=" => a.greater_equal(b),
            "&" | "|" | "^" => a.logic(zip_op(operator), b),
            _ => match (left.scalar(), right.scalar()) {
                (Some(number), _) => Tensor::number_first(number, zip_op(operator), &b),
                (_, Some(number)) => a.zip(zip_op(operator), number),
                (None, None) => a.zip(zip_op(operator), b),
            },
        };
        Ok(self.computed(result, operator))
    }

    pub(crate) fn binary_in_place(
        &mut self,
        operator: &str,
        left: &Value,
        right: &Value,
    ) -> Result<Value> {
        let Some(target) = left.tensor().filter(|_| operator != "@") else {
            return self.binary(operator, left, right);
        };
        check_power(zip_op(operator), &target, right)?;
        self.write_to(&target, false, || {
            match operator {
                "&" | "|" | "^" => target.assign(target.logic(zip_op(operator), right)),
                _ => _ = target.zip_(zip_op(operator), right),
            }
            Ok(())
        })?;
        Ok(left.clone())
    }

    pub(crate) fn prefix(&mut self, operator: &str, operand: &Value) -> Result<Value> {
        match (operator, operand.tensor(), operand) {
            ("+", ..) => Ok(operand.clone()),
            ("-", Some(x), _) => Ok(self.computed(-x, operator)),
            (_, Some(x), _) => Ok(self.computed(!x, operator)),
            ("-", _, Value::Float(float)) => Ok((-float).into()),
            ("-", ..) => plain("-", &0.into(), operand),
            _ => Ok((!i64::from_value(operand)?).into()),
        }
    }

    fn computed(&mut self, result: Tensor, operator: &str) -> Value {
        self.log.made(&result, Origin::New, format!("{operator} computes new values"));
        result.into()
    }
}

pub fn check_power(op: ZipOp, base: &Tensor, exponent: &Value) -> Result<()> {
    if op == ZipOp::Pow && !base.dtype().is_float() && matches!(exponent, Value::Int(..0)) {
        return Err(
            Error::new("an integer has no negative powers").note("convert it first, with float()")
        );
    }
    Ok(())
}

fn are_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::List(a), Value::List(b)) => {
            a.items.len() == b.items.len()
                && a.items.iter().zip(&b.items).all(|(a, b)| are_equal(a, b))
        }
        (Value::None, Value::None) => true,
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::Text(a), Value::Text(b)) => a == b,
        (Value::DType(a), Value::DType(b)) => a == b,
        _ => left
            .scalar()
            .zip(right.scalar())
            .is_some_and(|(a, b)| f64::from_scalar(a) == f64::from_scalar(b)),
    }
}

/// An operator on values of which neither is a tensor.
fn plain(operator: &str, left: &Value, right: &Value) -> Result<Value> {
    match (operator, left, right) {
        ("==" | "!=", ..) => Ok((are_equal(left, right) == (operator == "==")).into()),
        ("+", Value::List(a), Value::List(b)) => {
            Value::list(a.kind.of_part(), a.items.iter().chain(&b.items).cloned())
        }
        ("*", Value::List(list), &Value::Int(times))
        | ("*", &Value::Int(times), Value::List(list)) => {
            let count =
                list.items.len().saturating_mul(times.max(0).try_into().unwrap_or(usize::MAX));
            Value::list(list.kind.of_part(), list.items.iter().cycle().take(count).cloned())
        }
        ("+", Value::Text(a), Value::Text(b)) => Ok(Value::text(&format!("{a}{b}"))),
        ("*", Value::Text(text), &Value::Int(times)) if text.len() < 100 => {
            Ok(Value::text(&text.repeat(times.clamp(0, 200) as usize)))
        }
        ("&" | "|" | "^", &Value::Bool(a), &Value::Bool(b)) => {
            Ok((zip_op(operator).apply(i64::from(a), b.into()) == 1).into())
        }
        ("&" | "|" | "^" | "@", ..) => Err(left.is_not("a tensor").during(operator)),
        (">" | ">=", ..) => {
            arithmetic(zip_op(operator), Scalar::from_value(right)?, Scalar::from_value(left)?)
        }
        _ => arithmetic(zip_op(operator), Scalar::from_value(left)?, Scalar::from_value(right)?),
    }
}

fn arithmetic(op: ZipOp, a: Scalar, b: Scalar) -> Result<Value> {
    let right = f64::from_scalar(b);
    let approximate = op.apply(f64::from_scalar(a), right);
    let has_float = a.dtype().is_float() || b.dtype().is_float();
    match op {
        ZipOp::Div | ZipOp::FloorDivide | ZipOp::Remainder if right == 0.0 => {
            Err(Error::new("division by zero"))
        }
        ZipOp::Less | ZipOp::LessEqual => Ok((approximate == 1.0).into()),
        _ if has_float || op == ZipOp::Div || (op == ZipOp::Pow && right < 0.0) => {
            Ok(approximate.into())
        }
        _ if approximate.abs() >= i64::MAX as f64 => {
            Err(Error::limit("an integer is past the limit of 2⁶³"))
        }
        _ => Ok(op.apply(i64::from_scalar(a), i64::from_scalar(b)).into()),
    }
}
