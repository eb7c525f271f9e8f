//! What the layers compute, as functions of their weights. These return their errors.

use stridewise_tensor::{DType, Error, Result, Tensor, attempt, keepdim};

/// `input · weightᵀ + bias`.
pub fn linear(input: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Result<Tensor> {
    let (shape, features) = match (input.shape(), weight.shape()) {
        (shape, &[_, features]) => (shape, features),
        (_, shape) => {
            return Err(Error::shape(format!("a weight is [outputs, inputs], not {shape:?}")));
        }
    };
    if shape.last() != Some(&features) {
        let error = Error::shape(format!("the input has shape {shape:?}"))
            .note(format!("the last axis must have length {features}"));
        let fits_flat = shape.len() > 2 && shape[1..].iter().product::<usize>() == features;
        return Err(if fits_flat {
            error.note("flatten each example first, with flatten(1, -1)")
        } else {
            error
        });
    }
    attempt(|| match bias {
        Some(bias) => input.linear(weight, bias),
        None => input.matmul(&weight.t()),
    })
}

/// The row of `table` for each of `positions`, along a new last axis.
pub fn embedding(positions: &Tensor, table: &Tensor) -> Result<Tensor> {
    let &[_, width] = table.shape() else {
        return Err(Error::shape(format!("a table is [entries, width], not {:?}", table.shape())));
    };
    let shape = [positions.shape(), &[width]].concat();
    attempt(|| table.index_select(0, &positions.flatten(0, -1)).reshape(shape))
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
        return Err(Error::shape(format!(
            "shape {given:?} does not go with normalizing over {shape:?}"
        ))
        .note("the input ends in that shape, and the weight and the bias have it"));
    }
    let axes = keepdim(Vec::from_iter(-(shape.len() as i64)..0));
    attempt(|| {
        let input = input.contiguous();
        let centred = &input - input.mean_over(axes.clone());
        let variance = (&centred * &centred).mean_over(axes);
        let normalized = centred / (variance + epsilon).sqrt();
        let scaled = weight.map_or(normalized.clone(), |weight| normalized * weight);
        bias.map_or(scaled.clone(), |bias| scaled + bias)
    })
}

/// Zeroes each element whose number in `uniform` is below `rate`, and scales the others up so that
/// the expected value stays the same.
pub fn dropout(input: &Tensor, rate: f64, uniform: &Tensor) -> Result<Tensor> {
    if !(0.0..=1.0).contains(&rate) {
        return Err(Error::new(format!("a rate of dropout is from 0 to 1, not {rate}")));
    }
    let scale = if rate < 1.0 { 1.0 / (1.0 - rate) } else { 0.0 };
    attempt(|| input * uniform.to(input.device()).greater_equal(rate) * scale)
}

/// For each query, an average of the values, weighted by how well their keys match it.
///
/// All three are `[.., tokens, width]`. A mask of `bool` is true where a query may see a key, and
/// any other is added to the scores.
pub fn attention([query, key, value]: [&Tensor; 3], mask: Option<&Tensor>) -> Result<Tensor> {
    let width = query.shape().last().map_or(1.0, |&width| width as f64);
    attempt(|| {
        let scores = query.matmul(&key.transpose(-2, -1)) * width.sqrt().recip();
        let scores = match mask {
            Some(mask) if mask.dtype() == DType::Bool => mask.if_else(scores, f64::NEG_INFINITY),
            Some(mask) => scores + mask,
            None => scores,
        };
        scores.softmax(-1).matmul(value)
    })
}
