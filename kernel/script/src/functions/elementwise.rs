//! Functions that work element by element, and matrix products.

use stridewise_tensor::{Error, MapOp, Operand, Result, Tensor, ZipOp};

use super::Body::*;
use super::{BOTH, F, Function, METHOD, TORCH, define};
use crate::call::Call;
use crate::operators::check_power;
use crate::value::Value;

pub const ALL: &[Function] = &[
    define(BOTH, "neg negative", "input", Map(MapOp::Neg)),
    define(BOTH, "abs absolute", "input", Map(MapOp::Abs)),
    define(BOTH, "floor", "input", Map(MapOp::Floor)),
    define(BOTH, "ceil", "input", Map(MapOp::Ceil)),
    define(BOTH, "round", "input", Map(MapOp::Round)),
    define(BOTH, "exp", "input", Map(MapOp::Exp)),
    define(BOTH, "log", "input", Map(MapOp::Log)),
    define(BOTH, "log1p", "input", Map(MapOp::Log1p)),
    define(BOTH, "sin", "input", Map(MapOp::Sin)),
    define(BOTH, "cos", "input", Map(MapOp::Cos)),
    define(BOTH, "erf", "input", Map(MapOp::Erf)),
    define(BOTH, "sqrt", "input", Map(MapOp::Sqrt)),
    define(BOTH | F, "relu", "input", Map(MapOp::Relu)),
    define(BOTH | F, "tanh", "input", Map(MapOp::Tanh)),
    define(BOTH | F, "sigmoid", "input", Map(MapOp::Sigmoid)),
    define(BOTH, "add", "input, other, *, alpha=None", Zip(ZipOp::Add)),
    define(BOTH, "sub subtract", "input, other, *, alpha=None", Zip(ZipOp::Sub)),
    define(BOTH, "mul multiply", "input, other", Zip(ZipOp::Mul)),
    define(BOTH, "div divide true_divide", "input, other, *, rounding_mode=None", Zip(ZipOp::Div)),
    define(BOTH, "floor_divide", "input, other", Zip(ZipOp::FloorDivide)),
    define(BOTH, "remainder", "input, other", Zip(ZipOp::Remainder)),
    define(BOTH, "pow", "input, exponent", Zip(ZipOp::Pow)),
    define(BOTH, "maximum", "input, other", Zip(ZipOp::Maximum)),
    define(BOTH, "minimum", "input, other", Zip(ZipOp::Minimum)),
    define(BOTH, "eq", "input, other", Zip(ZipOp::Equal)),
    define(BOTH, "ne not_equal", "input, other", Zip(ZipOp::NotEqual)),
    define(BOTH, "lt less", "input, other", Zip(ZipOp::Less)),
    define(BOTH, "le less_equal", "input, other", Zip(ZipOp::LessEqual)),
    define(
        BOTH,
        "gt greater",
        "input, other",
        Each(|c| Ok(c.input()?.greater(&c.value("other")?))),
    ),
    define(
        BOTH,
        "ge greater_equal",
        "input, other",
        Each(|c| Ok(c.input()?.greater_equal(&c.value("other")?))),
    ),
    define(BOTH, "logical_and", "input, other", Each(|c| logic(c, ZipOp::Minimum))),
    define(BOTH, "logical_or", "input, other", Each(|c| logic(c, ZipOp::Maximum))),
    define(BOTH, "logical_xor", "input, other", Each(|c| logic(c, ZipOp::NotEqual))),
    define(BOTH, "logical_not", "input", Each(|c| Ok(c.input()?.equal(false)))),
    define(BOTH, "isnan", "input", Each(|c| Ok(c.input()?.isnan()))),
    define(BOTH, "isinf", "input", Each(|c| Ok(c.input()?.isinf()))),
    define(BOTH, "isfinite", "input", Each(|c| Ok(c.input()?.isfinite()))),
    define(BOTH, "sign", "input", Each(|c| Ok(c.input()?.sign()))),
    define(BOTH, "square", "input", Each(|c| Ok(c.input()?.square()))),
    define(BOTH, "reciprocal", "input", Each(|c| Ok(c.input()?.reciprocal()))),
    define(BOTH, "rsqrt", "input", Each(|c| Ok(c.input()?.rsqrt()))),
    define(BOTH, "log2", "input", Each(|c| Ok(c.input()?.log2()))),
    define(BOTH, "log10", "input", Each(|c| Ok(c.input()?.log10()))),
    define(BOTH, "tan", "input", Each(|c| Ok(c.input()?.tan()))),
    define(BOTH, "clamp clip", "input, min=None, max=None", Each(clamp)),
    define(BOTH, "clamp_min", "input, min", Each(clamp)),
    define(BOTH, "clamp_max", "input, max", Each(clamp)),
    define(TORCH, "where", "condition, input, other", Each(choose)),
    define(METHOD, "where", "input, condition, other", Each(choose)),
    define(
        BOTH,
        "masked_fill",
        "input, mask, value",
        Each(|c| Ok(c.input()?.masked_fill(&c.get("mask")?, &c.value("value")?))),
    ),
    define(BOTH, "tril", "input, diagonal=0", Each(|c| Ok(c.input()?.tril(c.int("diagonal")?)))),
    define(BOTH, "triu", "input, diagonal=0", Each(|c| Ok(c.input()?.triu(c.int("diagonal")?)))),
    define(F, "silu", "input", Each(|c| Ok(c.input()?.silu()))),
    define(F, "softplus", "input", Each(|c| Ok(c.input()?.softplus()))),
    define(
        F,
        "leaky_relu",
        "input, negative_slope=0.01",
        Each(|c| Ok(c.input()?.leaky_relu(c.get("negative_slope")?))),
    ),
    define(F, "gelu", "input, approximate='none'", Each(gelu)),
    define(BOTH, "matmul", "input, other", Compute(|c| Ok(c.input()?.matmul(&c.get("other")?)))),
    define(BOTH, "dot", "input, other", Compute(|c| product(c, [1, 1]))),
    define(BOTH, "mv", "input, other", Compute(|c| product(c, [2, 1]))),
    define(BOTH, "mm", "input, other", Compute(|c| product(c, [2, 2]))),
    define(BOTH, "bmm", "input, other", Compute(|c| product(c, [3, 3]))),
    define(BOTH, "outer", "input, other", Compute(|c| Ok(c.input()?.outer(&c.get("other")?)))),
];

impl Call {
    /// The op and its two operands, after any `alpha` or `rounding_mode`.
    pub fn zip_operands(&self, op: ZipOp) -> Result<(ZipOp, Tensor, Tensor)> {
        let left = self.value("input")?;
        let right = self.value(if op == ZipOp::Pow { "exponent" } else { "other" })?;
        // A plain number takes its type and its device from the tensor beside it.
        let tensor = match right.tensor() {
            Some(tensor) if left.scalar().is_some() => tensor,
            _ => self.input()?,
        };
        let (a, mut b) = ((&left).promote(&tensor), (&right).promote(&tensor));
        check_power(op, &a, &right)?;
        if let Some(alpha) = self.get::<Option<Value>>("alpha")? {
            b = &b * &alpha;
        }
        match self.get::<Option<String>>("rounding_mode")?.as_deref() {
            None => Ok((op, a, b)),
            Some("floor") => Ok((ZipOp::FloorDivide, a, b)),
            Some(_) => {
                Err(Error::unsupported("the only rounding_mode that is supported is 'floor'"))
            }
        }
    }
}

fn logic(c: &Call, op: ZipOp) -> Result<Tensor> {
    Ok(c.input()?.bool().logic(op, c.get::<Tensor>("other")?.bool()))
}

fn clamp(c: &Call) -> Result<Tensor> {
    match [c.get::<Option<Value>>("min")?, c.get("max")?] {
        [None, None] => Err(Error::new("clamp needs a min, a max or both")),
        // Bounds that are tensors share the gradient where they tie.
        bounds if bounds.iter().flatten().any(|bound| bound.tensor().is_some()) => {
            let steps = [ZipOp::Maximum, ZipOp::Minimum].into_iter().zip(bounds);
            Ok(steps.fold(c.input()?, |x, (op, bound)| {
                bound.map_or(x.clone(), |bound| x.zip(op, &bound))
            }))
        }
        [Some(lowest), Some(highest)] => Ok(c.input()?.clamp(&lowest, &highest)),
        [Some(lowest), None] => Ok(c.input()?.clamp_min(&lowest)),
        [None, Some(highest)] => Ok(c.input()?.clamp_max(&highest)),
    }
}

fn choose(c: &Call) -> Result<Tensor> {
    Ok(c.get::<Tensor>("condition")?.if_else(&c.value("input")?, &c.value("other")?))
}

fn gelu(c: &Call) -> Result<Tensor> {
    match c.get::<String>("approximate")?.as_str() {
        "none" => Ok(c.input()?.gelu()),
        "tanh" => Ok(c.input()?.gelu_tanh()),
        _ => Err(Error::new("gelu: approximate is 'none' or 'tanh'")),
    }
}

/// The two factors, which must have these ranks and, if they are batches, one length.
fn factors(c: &Call, ranks: [usize; 2]) -> Result<[Tensor; 2]> {
    let (a, b): (Tensor, Tensor) = (c.input()?, c.get("other")?);
    if [a.rank(), b.rank()] != ranks || (ranks[0] == 3 && a.shape()[0] != b.shape()[0]) {
        return Err(Error::new(format!(
            "this is for ranks {ranks:?}, not shapes {:?} and {:?}",
            a.shape(),
            b.shape()
        ))
        .note("matmul takes any ranks, and broadcasts"));
    }
    Ok([a, b])
}

fn product(c: &Call, ranks: [usize; 2]) -> Result<Tensor> {
    factors(c, ranks).map(|[a, b]| a.matmul(&b))
}
