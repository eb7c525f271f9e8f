//! Functions that work element by element, and matrix products.

use std::f64::consts::{LOG2_E, LOG10_E};

use stridewise_tensor::{DType, Error, MapOp, Operand, Result, Tensor, ViewOp, ZipOp};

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
        Each(|c| c.input()?.try_greater(&c.value("other")?)),
    ),
    define(
        BOTH,
        "ge greater_equal",
        "input, other",
        Each(|c| c.input()?.try_greater_equal(&c.value("other")?)),
    ),
    define(BOTH, "logical_and", "input, other", Each(|c| logic(c, ZipOp::Minimum))),
    define(BOTH, "logical_or", "input, other", Each(|c| logic(c, ZipOp::Maximum))),
    define(BOTH, "logical_xor", "input, other", Each(|c| logic(c, ZipOp::NotEqual))),
    define(BOTH, "logical_not", "input", Each(|c| c.input()?.try_zip(ZipOp::Equal, false))),
    define(BOTH, "isnan", "input", Each(|c| c.input()?.try_zip(ZipOp::NotEqual, c.input()?))),
    define(BOTH, "isinf", "input", Each(|c| magnitude(c)?.try_zip(ZipOp::Equal, f64::INFINITY))),
    define(BOTH, "isfinite", "input", Each(|c| magnitude(c)?.try_zip(ZipOp::Less, f64::INFINITY))),
    define(BOTH, "sign", "input", Each(|c| c.input()?.try_sign())),
    define(BOTH, "square", "input", Each(|c| c.input()?.try_zip(ZipOp::Pow, 2))),
    define(BOTH, "reciprocal", "input", Each(|c| c.input()?.try_reciprocal())),
    define(BOTH, "rsqrt", "input", Each(|c| c.input()?.try_map(MapOp::Sqrt)?.try_reciprocal())),
    define(BOTH, "log2", "input", Each(|c| c.input()?.try_map(MapOp::Log)?.try_mul(LOG2_E))),
    define(BOTH, "log10", "input", Each(|c| c.input()?.try_map(MapOp::Log)?.try_mul(LOG10_E))),
    define(
        BOTH,
        "tan",
        "input",
        Each(|c| c.input()?.try_map(MapOp::Sin)?.try_div(c.input()?.try_map(MapOp::Cos)?)),
    ),
    define(BOTH, "clamp clip", "input, min=None, max=None", Each(clamp)),
    define(BOTH, "clamp_min", "input, min", Each(clamp)),
    define(BOTH, "clamp_max", "input, max", Each(clamp)),
    define(TORCH, "where", "condition, input, other", Each(choose)),
    define(METHOD, "where", "input, condition, other", Each(choose)),
    define(
        BOTH,
        "masked_fill",
        "input, mask, value",
        Each(|c| c.input()?.try_masked_fill(&c.get("mask")?, &c.value("value")?)),
    ),
    define(BOTH, "tril", "input, diagonal=0", Each(|c| c.input()?.try_tril(c.int("diagonal")?))),
    define(BOTH, "triu", "input, diagonal=0", Each(|c| c.input()?.try_triu(c.int("diagonal")?))),
    define(F, "silu", "input", Each(|c| c.input()?.try_silu())),
    define(F, "softplus", "input", Each(|c| c.input()?.try_softplus())),
    define(
        F,
        "leaky_relu",
        "input, negative_slope=0.01",
        Each(|c| c.input()?.try_leaky_relu(c.get("negative_slope")?)),
    ),
    define(F, "gelu", "input, approximate='none'", Each(gelu)),
    define(BOTH, "matmul", "input, other", Compute(|c| c.input()?.try_matmul(&c.get("other")?))),
    define(BOTH, "dot", "input, other", Compute(|c| product(c, [1, 1]))),
    define(BOTH, "mv", "input, other", Compute(|c| product(c, [2, 1]))),
    define(BOTH, "mm", "input, other", Compute(|c| product(c, [2, 2]))),
    define(BOTH, "bmm", "input, other", Compute(|c| product(c, [3, 3]))),
    define(BOTH, "outer", "input, other", Compute(outer)),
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
        let (a, mut b) = ((&left).beside(&tensor)?, (&right).beside(&tensor)?);
        check_power(op, &a, &right)?;
        if let Some(alpha) = self.get::<Option<Value>>("alpha")? {
            b = b.try_mul(&alpha)?;
        }
        match self.get::<Option<String>>("rounding_mode")?.as_deref() {
            None => Ok((op, a, b)),
            Some("floor") => Ok((ZipOp::FloorDivide, a, b)),
            Some(_) => Err(Error::new("the only rounding_mode that is supported is 'floor'")),
        }
    }
}

fn logic(c: &Call, op: ZipOp) -> Result<Tensor> {
    c.input()?
        .try_cast(DType::Bool)?
        .try_logic(op, c.get::<Tensor>("other")?.try_cast(DType::Bool)?)
}

fn magnitude(c: &Call) -> Result<Tensor> {
    let input = c.input()?;
    input.try_cast(input.dtype().max(DType::F32))?.try_map(MapOp::Abs)
}

fn clamp(c: &Call) -> Result<Tensor> {
    match [c.get::<Option<Value>>("min")?, c.get("max")?] {
        [None, None] => Err(Error::new("clamp needs a min, a max or both")),
        // Bounds that are tensors share the gradient where they tie.
        bounds if bounds.iter().flatten().any(|bound| bound.tensor().is_some()) => {
            let mut steps = [ZipOp::Maximum, ZipOp::Minimum].into_iter().zip(bounds);
            steps.try_fold(c.input()?, |x, (op, bound)| {
                bound.map_or(Ok(x.clone()), |bound| x.try_zip(op, &bound))
            })
        }
        [lowest, highest] => c.input()?.try_clamp(lowest.as_ref(), highest.as_ref()),
    }
}

fn choose(c: &Call) -> Result<Tensor> {
    c.get::<Tensor>("condition")?.try_if_else(&c.value("input")?, &c.value("other")?)
}

fn gelu(c: &Call) -> Result<Tensor> {
    match c.get::<String>("approximate")?.as_str() {
        "none" => c.input()?.try_gelu(),
        "tanh" => c.input()?.try_gelu_tanh(),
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
    factors(c, ranks).and_then(|[a, b]| a.try_matmul(&b))
}

fn outer(c: &Call) -> Result<Tensor> {
    factors(c, [1, 1]).and_then(|[a, b]| a.try_rearrange(ViewOp::Unsqueeze(1))?.try_mul(b))
}
