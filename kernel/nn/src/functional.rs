//! What the layers compute, as functions of their weights. These return their errors.

use stridewise_tensor::{DType, Error, Integers, MapOp, Result, Tensor, ViewOp, keepdim};

/// `input · weightᵀ + bias`.
pub fn linear(input: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Result<Tensor> {
    let (shape, features) = match (input.shape(), weight.shape()) {
        (shape, &[_, features]) => (shape, features),
        (_, shape) => {
            return Err(Error::new(format!("a weight is [outputs, inputs], not {shape:?}")));
        }
    };
    if shape.last() != Some(&features) {
        let error = Error::new(format!("the input has shape {shape:?}"))
            .note(format!("the last axis must have length {features}"));
        let fits_flat = shape.len() > 2 && shape[1..].iter().product::<usize>() == features;
        return Err(if fits_flat {
            error.note("flatten each example first, with flatten(1, -1)")
        } else {
            error
        });
    }
    match bias {
        Some(bias) => input.try_linear(weight, bias),
        None => input.try_matmul(&weight.try_rearrange(ViewOp::Transpose(0, 1))?),
    }
}

/// The row of `table` for each of `positions`, along a new last axis.
pub fn embedding(positions: &Tensor, table: &Tensor) -> Result<Tensor> {
    let &[_, width] = table.shape() else {
        return Err(Error::new(format!("a table is [entries, width], not {:?}", table.shape())));
    };
    let rows = table.try_index_select(0, &positions.try_rearrange(ViewOp::Flatten(0, -1))?)?;
    rows.try_rearrange(ViewOp::Reshape(
        [positions.shape(), &[width]].concat().widen_all().into_vec(),
    ))
}

/// Gives each group of the last axes, which have `shape`, mean 0 and variance 1; then multiplies by
/// the weight and adds the bias.
pub fn layer_norm(
    input: &Tensor,
    shape: &[usize],
    [weight, bias]: [Option<&Tensor>; 2],
    epsilon: f64,
) -> Result<Tensor> {
    let misfit = [weight, bias].into_iter().flatten().find(|part| part.shape() != shape);
    if shape.is_empty() || !input.shape().ends_with(shape) || misfit.is_some() {
        let given = misfit.unwrap_or(input).shape();
        return Err(Error::new(format!(
            "shape {given:?} does not go with normalizing over {shape:?}"
        ))
        .note("the input ends in that shape, and the weight and the bias have it"));
    }
    let axes = keepdim(Vec::from_iter(-(shape.len() as i64)..0));
    let input = input.try_rearrange(ViewOp::Contiguous)?;
    let centred = input.try_sub(input.try_mean(axes.clone())?)?;
    let variance = centred.try_mul(&centred)?.try_mean(axes)?;
    let mut output = centred.try_div(variance.try_add(epsilon)?.try_map(MapOp::Sqrt)?)?;
    if let Some(weight) = weight {
        output = output.try_mul(weight)?;
    }
    if let Some(bias) = bias {
        output = output.try_add(bias)?;
    }
    Ok(output)
}

/// Zeroes each element whose number in `uniform` is below `rate`, and scales the others up so that
/// the expected value stays the same.
pub fn dropout(input: &Tensor, rate: f64, uniform: &Tensor) -> Result<Tensor> {
    if !(0.0..=1.0).contains(&rate) {
        return Err(Error::new(format!("a rate of dropout is from 0 to 1, not {rate}")));
    }
    let is_kept = uniform.try_to(input.device())?.try_greater_equal(rate)?;
    input.try_mul(is_kept)?.try_mul(if rate < 1.0 { 1.0 / (1.0 - rate) } else { 0.0 })
}

/// For each query, an average of the values, weighted by how well their keys match it.
///
/// All three are `[.., tokens, width]`. A mask of `bool` is true where a query may see a key, and
/// any other is added to the scores.
pub fn attention([query, key, value]: [&Tensor; 3], mask: Option<&Tensor>) -> Result<Tensor> {
    let width = query.shape().last().map_or(1.0, |&width| width as f64);
    let keys = key.try_rearrange(ViewOp::Transpose(-2, -1))?;
    let scores = query.try_matmul(&keys)?.try_mul(width.sqrt().recip())?;
    let scores = match mask {
        Some(mask) if mask.dtype() == DType::Bool => mask.try_if_else(scores, f64::NEG_INFINITY)?,
        Some(mask) => scores.try_add(mask)?,
        None => scores,
    };
    scores.try_softmax(-1)?.try_matmul(value)
}
