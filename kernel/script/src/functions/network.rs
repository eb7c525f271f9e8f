//! `torch.nn.functional`: layers and losses.

use stridewise_nn::{Reduction, functional};
use stridewise_tensor::{DType, Error, Result, Sliding, Strided, Tensor, attempt};

use super::Body::*;
use super::{F, Function, TORCH, define};
use crate::call::Call;
use crate::machine::Machine;
use crate::value::Value;

const CONV: &str = "input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1";
const MAX_POOL: &str = "input, kernel_size, stride=None, padding=0, dilation=1";
const AVG_POOL: &str = "input, kernel_size, stride=None, padding=0";
const LOSS: &str = "input, target, *, reduction='mean'";
const CLASS_LOSS: &str = "input, target, *, ignore_index=-100, reduction='mean'";
const ATTENTION: &str = "query, key, value, attn_mask=None, *, is_causal=False";

pub const ALL: &[Function] = &[
    define(
        F,
        "linear",
        "input, weight, bias=None",
        Compute(|c| {
            functional::linear(&c.input()?, &c.get("weight")?, optional(c, "bias")?.as_ref())
        }),
    ),
    define(
        F,
        "embedding",
        "input, weight",
        Copy(|c| functional::embedding(&c.input()?, &c.get("weight")?)),
    ),
    define(
        F,
        "layer_norm",
        "input, normalized_shape, weight=None, bias=None, eps=1e-5",
        Compute(layer_norm),
    ),
    define(F, "dropout", "input, p=0.5, training=True", Any(dropout)),
    define(F, "one_hot", "input, num_classes=-1", Compute(one_hot)),
    define(F, "scaled_dot_product_attention", ATTENTION, Compute(attention)),
    define(F | TORCH, "conv1d", CONV, Compute(|c| conv(c, 1))),
    define(F | TORCH, "conv2d", CONV, Compute(|c| conv(c, 2))),
    define(
        F | TORCH,
        "max_pool1d",
        MAX_POOL,
        Compute(|c| Ok(c.input()?.max_pool(1, c.ints("kernel_size")?, &sliding(c)?))),
    ),
    define(
        F | TORCH,
        "max_pool2d",
        MAX_POOL,
        Compute(|c| Ok(c.input()?.max_pool(2, c.ints("kernel_size")?, &sliding(c)?))),
    ),
    define(
        F,
        "avg_pool1d",
        AVG_POOL,
        Compute(|c| Ok(c.input()?.avg_pool(1, c.ints("kernel_size")?, &sliding(c)?))),
    ),
    define(
        F,
        "avg_pool2d",
        AVG_POOL,
        Compute(|c| Ok(c.input()?.avg_pool(2, c.ints("kernel_size")?, &sliding(c)?))),
    ),
    define(F, "mse_loss", LOSS, Compute(|c| loss(c, Reduction::mse_loss))),
    define(F, "binary_cross_entropy", LOSS, Compute(|c| loss(c, Reduction::binary_cross_entropy))),
    define(
        F,
        "binary_cross_entropy_with_logits",
        LOSS,
        Compute(|c| loss(c, Reduction::binary_cross_entropy_with_logits)),
    ),
    define(F, "cross_entropy", CLASS_LOSS, Compute(cross_entropy)),
    define(F, "nll_loss", CLASS_LOSS, Compute(|c| class_loss(c, Reduction::nll_loss))),
];

type Loss = fn(Reduction, &Tensor, &Tensor) -> Tensor;

fn optional(c: &Call, name: &str) -> Result<Option<Tensor>> {
    c.get(name)
}

fn layer_norm(c: &Call) -> Result<Tensor> {
    let (shape, parts) =
        (c.get::<Vec<usize>>("normalized_shape")?, [optional(c, "weight")?, optional(c, "bias")?]);
    functional::layer_norm(&c.input()?, &shape, parts.each_ref().map(Option::as_ref), c.get("eps")?)
}

fn dropout(machine: &mut Machine, c: &Call) -> Result<Value> {
    if !c.get::<bool>("training")? {
        return c.value("input");
    }
    let x = c.input()?;
    let uniform = Tensor::from_fn(x.shape(), |_| machine.generator.uniform());
    let result = functional::dropout(&x, c.get("p")?, &uniform)?;
    Ok(machine.result(c, result, crate::Origin::New, "dropout computes new values".to_owned()))
}

fn one_hot(c: &Call) -> Result<Tensor> {
    let labels = c.input()?;
    let classes = match c.int("num_classes")? {
        -1 => attempt(|| labels.max().to_vec::<i64>())?[0].saturating_add(1),
        given => given,
    };
    let shape = Vec::from_iter(labels.shape().iter().map(|&length| length as i64).chain([classes]));
    let zeros = Tensor::full_as(shape, 0, DType::I64).to(labels.device());
    Ok(zeros.scatter_add(-1, &labels.unsqueeze(-1), 1))
}

fn attention(c: &Call) -> Result<Tensor> {
    let [query, key, value]: [Tensor; 3] = [c.get("query")?, c.get("key")?, c.get("value")?];
    let mask = match (optional(c, "attn_mask")?, c.get("is_causal")?, query.shape(), key.shape()) {
        (Some(_), true, ..) => return Err(Error::new("give attn_mask or is_causal, not both")),
        (None, true, &[.., queries, _], &[.., keys, _]) => {
            Some(Tensor::full_as([queries, keys], true, DType::Bool).to(query.device()).tril(0))
        }
        (mask, ..) => mask,
    };
    let result = functional::attention([&query, &key, &value], mask.as_ref())?;
    // Where PyTorch can use its fused kernel on a CPU, the result lies as the query does.
    let suits = |x: &Tensor| match (x.shape(), query.shape()) {
        ([batch, heads, tokens, width], [first, second, _, last]) => {
            (batch, heads, width) == (first, second, last) && *tokens > 0 && x.strides()[3] == 1
        }
        _ => false,
    };
    let suits_mask = mask.is_none_or(|mask| !mask.is_tracked() && matches!(mask.rank(), 2 | 4));
    match suits_mask && [&query, &key, &value].into_iter().all(suits) {
        true => Ok(result.in_memory_order(Strided::dense_like([query.layout()])?)),
        false => Ok(result),
    }
}

fn sliding(c: &Call) -> Result<Sliding> {
    let mut sliding = Sliding::new();
    if let Some(stride) = c.get::<Option<Vec<i64>>>("stride")? {
        sliding = sliding.stride(stride);
    }
    if let Some(dilation) = c.get::<Option<Vec<i64>>>("dilation")? {
        sliding = sliding.dilation(dilation);
    }
    let is_named = c.get::<String>("padding").is_ok() && c.get::<Tensor>("weight").is_ok();
    Ok(if is_named { sliding } else { sliding.padding(c.ints("padding")?) })
}

fn conv(c: &Call, rank: usize) -> Result<Tensor> {
    let (mut x, weight): (Tensor, Tensor) = (c.input()?, c.get("weight")?);
    let (bias, sliding, groups) = (optional(c, "bias")?, sliding(c)?, c.get::<usize>("groups")?);
    match c.get::<String>("padding").as_deref() {
        Ok("same") if c.ints("stride")?.iter().all(|&step| step == 1) => {
            let dilation = c.ints("dilation")?.into_iter().rev().cycle();
            let sides = weight.shape().iter().rev().take(rank).zip(dilation);
            let lost = sides.map(|(&side, apart)| (side as i64 - 1).saturating_mul(apart));
            x = x.pad(Vec::from_iter(lost.flat_map(|lost| [lost / 2, lost - lost / 2])), 0);
        }
        Ok("valid") | Err(_) => {}
        Ok(_) => {
            return Err(Error::new("padding is numbers, 'valid', or with a stride of 1, 'same'"));
        }
    }
    if groups == 1 {
        return Ok(x.conv(rank, &weight, bias.as_ref(), &sliding));
    }
    // Each group of filters sees its own group of channels.
    let channel_axis = -1 - rank as i64;
    let cut = |whole: &Tensor, axis: i64| {
        let length = whole.shape()[stridewise_layout::resolve_axis(axis, whole.shape())?];
        if !(1..=length.min(4096)).contains(&groups) || !length.is_multiple_of(groups) {
            return Err(Error::new(format!("{length} channels do not make {groups} equal groups")));
        }
        attempt(|| whole.split(length / groups, axis))
    };
    let (inputs, weights, biases) =
        (cut(&x, channel_axis)?, cut(&weight, 0)?, bias.map(|bias| cut(&bias, 0)).transpose()?);
    let each = |group: usize| {
        inputs[group].conv(rank, &weights[group], biases.as_ref().map(|all| &all[group]), &sliding)
    };
    Ok(Tensor::cat((0..groups).map(each), channel_axis))
}

fn reduction(c: &Call) -> Result<Reduction> {
    match c.get::<String>("reduction")?.as_str() {
        "mean" => Ok(Reduction::Mean),
        "sum" => Ok(Reduction::Sum),
        "none" => Ok(Reduction::None),
        _ => Err(Error::new("reduction is 'mean', 'sum' or 'none'")),
    }
}

fn loss(c: &Call, loss: Loss) -> Result<Tensor> {
    Ok(loss(reduction(c)?, &c.input()?, &c.get("target")?))
}

/// The target may also be a probability for each class.
fn cross_entropy(c: &Call) -> Result<Tensor> {
    let (logits, target): (Tensor, Tensor) = (c.input()?, c.get("target")?);
    if !target.dtype().is_float() || target.shape() != logits.shape() {
        return class_loss(c, Reduction::cross_entropy);
    }
    let axis = usize::from(logits.rank() > 1);
    Ok(reduction(c)?.apply(-(logits.log_softmax(axis) * target).sum_over(axis)))
}

/// Examples whose label is `ignore_index` count neither in the total nor in its divisor.
fn class_loss(c: &Call, loss: Loss) -> Result<Tensor> {
    let (labels, reduction) = (c.get::<Tensor>("target")?, reduction(c)?);
    let is_ignored = labels.equal(c.int("ignore_index")?);
    let losses = loss(Reduction::None, &c.input()?, &labels.masked_fill(&is_ignored, 0));
    let losses = losses.masked_fill(&is_ignored, 0);
    Ok(match reduction {
        Reduction::Mean => losses.sum() / (!is_ignored).sum(),
        Reduction::Sum | Reduction::None => reduction.apply(losses),
    })
}
