//! Operators, on tensors, on plain numbers and on lists.

use stridewise_tensor::{DType, Element, Error, Operand, Result, Scalar, Tensor, ZipOp};

use crate::Origin;
use crate::convert::FromValue;
use crate::expressions::check_text;
use crate::heap::{TableKind, check_length};
use crate::machine::Machine;
use crate::show::percent_fields;
use crate::value::{ListKind, Value};

/// The methods with which an object takes each operator.
const METHODS: &str = "+add -sub *mul /truediv @matmul ==eq";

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
        let is_torch = |it: &Value| it.tensor().is_some() && it.array().is_none();
        let tensor = match (operator, left, left.tensor().or(right.tensor())) {
            ("is" | "is not", ..) => return Ok((left.is(right) == (operator == "is")).into()),
            ("in" | "not in", ..) => {
                return Ok((self.contains(right, left)? == (operator == "in")).into());
            }
            ("%", Value::Text(text), _) => return self.percent(text, right),
            _ if [left, right].iter().any(|it| it.table(TableKind::Object).is_some()) => {
                return self.on_object(operator, left, right);
            }
            (.., None) => return plain(operator, left, right),
            ("<<" | ">>", ..) => {
                return Err(Error::unsupported("shifting a tensor's bits is not supported"));
            }
            _ if !is_torch(left) && !is_torch(right) => {
                return self.array_binary(operator, left, right);
            }
            ("==" | "!=", ..) if right.is(&Value::None) => return plain(operator, left, right),
            (.., Some(tensor)) => tensor,
        };
        let (a, b) = (left.promote(&tensor), right.promote(&tensor));
        check_power(zip_op(operator), &a, right)?;
        if matches!(operator, "&" | "|" | "^") && !a.dtype().is_float() && a.dtype() != DType::Bool
        {
            return Err(Error::unsupported(format!(
                "{operator} is supported for masks, but not for the bits of integers"
            ))
            .note("to join two comparisons, put each in parentheses"));
        }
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
        if left.array().is_some() {
            return self.array_in_place(operator, left, right);
        }
        if let ("+", Ok(list)) = (operator, left.changeable_list()) {
            let more = self.items(right)?;
            check_length(list.len() + more.len())?;
            list.change(|items| items.extend(more));
            return Ok(left.clone());
        }
        let Some(target) = left.tensor().filter(|_| !matches!(operator, "@" | "<<" | ">>")) else {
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
            _ if operand.array().is_some() => {
                let operands = std::slice::from_ref(operand);
                self.ufunc(operator, operands, |it| it, &mut |machine, it| {
                    machine.prefix(operator, &it[0])
                })
            }
            ("-", Some(x), _) => Ok(self.computed(-x, operator)),
            (_, Some(x), _) => Ok(self.computed(!x, operator)),
            ("-", _, Value::Float(float)) => Ok((-float).into()),
            ("-", ..) => plain("-", &0.into(), operand),
            _ => Ok((!i64::from_value(operand)?).into()),
        }
    }

    fn contains(&mut self, all: &Value, one: &Value) -> Result<bool> {
        if let Some(answer) = self.call_special(all, "__contains__", std::slice::from_ref(one))? {
            return self.truth(&answer);
        }
        match (all, one) {
            (Value::Text(text), Value::Text(part)) => Ok(text.contains(&**part)),
            (Value::Table(table), _) if table.kind == TableKind::Dict => {
                Ok(table.get(one).is_some())
            }
            (Value::Tensor(_), _) => {
                let matches = Tensor::from_value(&self.binary("==", all, one)?)?;
                self.truth(&matches.any().into())
            }
            _ => Ok(self.items(all)?.iter().any(|item| item.equals(one))),
        }
    }

    fn on_object(&mut self, operator: &str, left: &Value, right: &Value) -> Result<Value> {
        let asked = if operator == "!=" { "==" } else { operator };
        let name = METHODS.split(' ').find_map(|it| it.strip_prefix(asked)).unwrap_or_default();
        let mirrored = if asked == "==" { "" } else { "r" };
        for (owner, other, side) in [(left, right, ""), (right, left, mirrored)] {
            let method = format!("__{side}{name}__");
            if let Some(result) = self.call_special(owner, &method, std::slice::from_ref(other))? {
                return if asked == operator {
                    Ok(result)
                } else {
                    self.truth(&result).map(|it| (!it).into())
                };
            }
        }
        match asked {
            "==" => plain(operator, left, right),
            _ => Err(Error::unsupported(format!(
                "{} {operator} {} is not supported",
                left.type_name(),
                right.type_name()
            ))),
        }
    }

    /// `'%.2f' % x`
    fn percent(&mut self, format: &str, values: &Value) -> Result<Value> {
        let mut values = match values {
            Value::List(list) if list.kind == ListKind::Tuple => list.to_vec(),
            one => vec![one.clone()],
        }
        .into_iter();
        let mut text = String::new();
        for (plain, field) in percent_fields(format) {
            text += plain;
            let Some((style, kind)) = field else { break };
            let mut next = || {
                values.next().ok_or_else(|| Error::new("the format has more fields than values"))
            };
            text += &match kind {
                '%' => "%".to_owned(),
                's' | 'r' => {
                    let shown = Value::text(&self.shown(&next()?, kind == 'r')?);
                    self.formatted(
                        &shown,
                        &format!("{}{style}", if style.starts_with('<') { "" } else { ">" }),
                    )?
                }
                'd' | 'i' => {
                    self.formatted(&i64::from_scalar(Scalar::from_value(&next()?)?).into(), &style)?
                }
                _ => self
                    .formatted(&Scalar::from_value(&next()?)?.into(), &format!("{style}{kind}"))?,
            };
            check_text(text.len())?;
        }
        Ok(Value::text(&text))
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

/// An operator on values of which neither is a tensor.
fn plain(operator: &str, left: &Value, right: &Value) -> Result<Value> {
    match (operator, left, right) {
        ("==" | "!=", ..) => Ok((left.equals(right) == (operator == "==")).into()),
        ("+", Value::List(a), Value::List(b)) => {
            Value::list(a.kind.of_part(), [a.to_vec(), b.to_vec()].concat())
        }
        ("*", Value::List(list), &Value::Int(times))
        | ("*", &Value::Int(times), Value::List(list)) => {
            let count = list.len().saturating_mul(times.max(0).try_into().unwrap_or(usize::MAX));
            Value::list(list.kind.of_part(), list.to_vec().into_iter().cycle().take(count))
        }
        ("+", Value::Text(a), Value::Text(b)) => {
            check_text(a.len() + b.len()).map(|()| Value::text(&format!("{a}{b}")))
        }
        ("*", Value::Text(text), &Value::Int(times))
        | ("*", &Value::Int(times), Value::Text(text)) => {
            let times = times.clamp(0, i32::MAX.into()) as usize;
            check_text(text.len().saturating_mul(times)).map(|()| Value::text(&text.repeat(times)))
        }
        ("<" | "<=" | ">" | ">=", Value::Text(a), Value::Text(b)) => {
            plain(operator, &(a.cmp(b) as i64).into(), &0.into())
        }
        ("<" | "<=" | ">" | ">=", Value::List(a), Value::List(b)) => {
            let differing = a.to_vec().into_iter().zip(b.to_vec()).find(|(a, b)| !a.equals(b));
            match differing.unwrap_or((a.len().into(), b.len().into())) {
                (Value::List(_), _) => {
                    Err(Error::unsupported("ordering lists within lists is not supported"))
                }
                (a, b) => plain(operator, &a, &b),
            }
        }
        ("&", &Value::Int(a), &Value::Int(b)) => Ok((a & b).into()),
        ("|", &Value::Int(a), &Value::Int(b)) => Ok((a | b).into()),
        ("^", &Value::Int(a), &Value::Int(b)) => Ok((a ^ b).into()),
        (">>", &Value::Int(a), &Value::Int(b @ 0..)) => Ok((a >> b.min(63)).into()),
        ("<<", Value::Int(_), Value::Int(0..)) => plain("*", left, &plain("**", &2.into(), right)?),
        ("&" | "|" | "^", &Value::Bool(a), &Value::Bool(b)) => {
            Ok((zip_op(operator).apply(i64::from(a), b.into()) == 1).into())
        }
        ("&" | "|" | "^" | "<<" | ">>", ..) => Err(left.is_not("an integer").during(operator)),
        ("@", ..) => Err(left.is_not("a tensor").during(operator)),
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
            Err(Error::new("ZeroDivisionError: division by zero"))
        }
        ZipOp::Less | ZipOp::LessEqual if has_float => Ok((approximate == 1.0).into()),
        ZipOp::Less | ZipOp::LessEqual => {
            Ok((op.apply(i64::from_scalar(a), i64::from_scalar(b)) == 1).into())
        }
        _ if has_float || op == ZipOp::Div || (op == ZipOp::Pow && right < 0.0) => {
            Ok(approximate.into())
        }
        _ if approximate.abs() >= i64::MAX as f64 => {
            Err(Error::limit("an integer is past the limit of 2⁶³"))
        }
        _ => Ok(op.apply(i64::from_scalar(a), i64::from_scalar(b)).into()),
    }
}
