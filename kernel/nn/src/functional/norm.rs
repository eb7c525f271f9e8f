//! Normalizations. They differ in which elements share a mean and a variance.

use stridewise_tensor::{Error, Result, Tensor, is_recomputing, no_grad, run_op};

/// Gives each group of the last axes, which have `shape`, mean 0 and variance 1; then multiplies by
/// the weight and adds the bias.
#[track_caller]
pub fn layer_norm(
    input: &Tensor,
    shape: &[usize],
    [weight, bias]: [Option<&Tensor>; 2],
    epsilon: f64,
) -> Tensor {
    run_op("layer_norm", &[input], || by_rows(input, shape, true, [weight, bias], epsilon))
}

/// Divides each such group by its root mean square, and multiplies by the weight.
#[track_caller]
pub fn rms_norm(input: &Tensor, shape: &[usize], weight: Option<&Tensor>, epsilon: f64) -> Tensor {
    run_op("rms_norm", &[input], || {
        let normalized = by_rows(input, shape, false, [weight, None], epsilon)?;
        normalized.channels_last_if(input.layout().is_like_channels_last())
    })
}

/// Where [`batch_norm`] gets each channel's mean and variance.
#[derive(Clone, Copy, Debug)]
pub enum Statistics<'a> {
    /// From the batch.
    Batch,
    /// From the batch, and these running estimates move this share of the way towards them.
    Updating([&'a Tensor; 2], f64),
    /// From these running estimates.
    Running([&'a Tensor; 2]),
}

/// Gives each channel of `[examples, channels, ..]` mean 0 and variance 1; then multiplies by the
/// weight and adds the bias.
#[track_caller]
pub fn batch_norm(
    input: &Tensor,
    statistics: Statistics,
    parts: [Option<&Tensor>; 2],
    epsilon: f64,
) -> Tensor {
    run_op("batch_norm", &[input], || {
        let running = match &statistics {
            Statistics::Batch => &[][..],
            Statistics::Updating(running, _) | Statistics::Running(running) => running,
        };
        let mut given = parts.iter().flatten().chain(running);
        let channels =
            input.shape().get(1..2).filter(|channels| given.all(|it| it.shape() == *channels));
        let Some(&[channels]) = channels else {
            return Err(Error::shape(format!(
                "shape {:?} does not have the channels of the weights and statistics",
                input.shape()
            ))
            .note("the input is [examples, channels, ..], and each of those is [channels]"));
        };
        let per_channel =
            |x: &Tensor| x.reshape([&[channels], &vec![1; input.rank() - 2][..]].concat());
        let normalized = input.in_full_precision(|x| {
            let [mean, variance] = match statistics {
                Statistics::Running(running) => running.map(|it| per_channel(it).cast(x.dtype())),
                Statistics::Batch | Statistics::Updating(..) => {
                    of_batch(x, statistics)?.each_ref().map(per_channel)
                }
            };
            let parts = parts.map(|part| part.map(per_channel));
            Ok(affine(
                (x - mean) * (variance + epsilon).rsqrt(),
                parts.each_ref().map(Option::as_ref),
            ))
        })?;
        normalized.channels_last_if(input.layout().is_like_channels_last())
    })
}

fn of_batch(x: &Tensor, statistics: Statistics) -> Result<[Tensor; 2]> {
    let count = (x.numel() / x.shape()[1].max(1)) as f64;
    if count < 2.0 {
        return Err(Error::shape(format!(
            "shape {:?} has too few values in a channel for a variance",
            x.shape()
        ))
        .note("train on more than one example, or call eval() first"));
    }
    let others = Vec::from_iter((0..x.rank()).filter(|&axis| axis != 1));
    let (mean, variance) = (x.mean_over(others.clone()), x.var_over(others, 0.0));
    // A checkpoint runs its function twice, and the batch must count once.
    if let Statistics::Updating(running, share) = statistics
        && !is_recomputing()
    {
        let unbiased = variance.detach() * (count / (count - 1.0));
        for (old, new) in running.into_iter().zip([mean.detach(), unbiased]) {
            no_grad(|| old.mul_(1.0 - share).add_(new * share));
        }
    }
    Ok([mean, variance])
}

/// The last axes, which have `shape`, become one row.
fn by_rows(
    input: &Tensor,
    shape: &[usize],
    is_centred: bool,
    parts: [Option<&Tensor>; 2],
    epsilon: f64,
) -> Result<Tensor> {
    let misfit = parts.into_iter().flatten().find(|part| part.shape() != shape);
    if shape.is_empty() || !input.shape().ends_with(shape) || misfit.is_some() {
        let given = misfit.unwrap_or(input).shape();
        return Err(Error::shape(format!(
            "shape {given:?} does not go with normalizing over {shape:?}"
        ))
        .note("the input ends in that shape, and the weight and the bias have it"));
    }
    let normalized = input.in_full_precision(|x| {
        let dtype = parts.iter().flatten().fold(x.dtype(), |all, part| all.promote(part.dtype()));
        let as_row = |x: &Tensor| match shape.len() {
            1 => x.cast(dtype),
            axes => x.cast(dtype).flatten(-(axes as i64), -1),
        };
        let parts = parts.map(|part| part.map(as_row));
        Ok(as_row(x).normalize_rows(is_centred, parts.each_ref().map(Option::as_ref), epsilon))
    })?;
    Ok(if shape.len() == 1 { normalized } else { normalized.view(input.shape()) })
}

fn affine(x: Tensor, [weight, bias]: [Option<&Tensor>; 2]) -> Tensor {
    let scaled = weight.into_iter().fold(x, |x, weight| x * weight);
    bias.into_iter().fold(scaled, |x, bias| x + bias)
}
