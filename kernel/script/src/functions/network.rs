//! `torch.nn.functional`: layers and losses.

use stridewise_nn::Reduction;
use stridewise_nn::functional::{self, Mask, Statistics};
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
const ATTENTION: &str = "query, key, value, attn_mask=None, dropout_p=0.0, is_causal=False, *, scale=None, enable_gqa=False";

pub const ALL: &[Function] = &[
    define(
        F,
        "linear",
        "input, weight, bias=None",
        Compute(|c| {
            Ok(functional::linear(&c.input()?, &c.get("weight")?, optional(c, "bias")?.as_ref()))
        }),
    ),
    define(
        F,
        "embedding",
        "input, weight",
        Copy(|c| Ok(functional::embedding(&c.input()?, &c.get("weight")?))),
    ),
    define(
        F,
        "layer_norm",
        "input, normalized_shape, weight=None, bias=None, eps=1e-5",
        Compute(layer_norm),
    ),
    define(F, "rms_norm", "input, normalized_shape, weight=None, eps=None", Compute(rms_norm)),
    define(
        F,
        "batch_norm",
        "input, running_mean, running_var, weight=None, bias=None, training=False, momentum=0.1, eps=1e-5",
        Compute(batch_norm),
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
    define(F, "nll_loss", CLASS_LOSS, Compute(|c| class_loss(c, Reduction::nll_loss_ignoring))),
];

type Loss = fn(Reduction, &Tensor, &Tensor) -> Tensor;

fn optional(c: &Call, name: &str) -> Result<Option<Tensor>> {
    c.get(name)
}

fn layer_norm(c: &Call) -> Result<Tensor> {
    let (shape, parts) =
        (c.get::<Vec<usize>>("normalized_shape")?, [optional(c, "weight")?, optional(c, "bias")?]);
    Ok(functional::layer_norm(
        &c.input()?,
        &shape,
        parts.each_ref().map(Option::as_ref),
        c.get("eps")?,
    ))
}

fn rms_norm(c: &Call) -> Result<Tensor> {
    let (x, shape) = (c.input()?, c.get::<Vec<usize>>("normalized_shape")?);
    let usual = if x.dtype() == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
    Ok(functional::rms_norm(
        &x,
        &shape,
        optional(c, "weight")?.as_ref(),
        c.get::<Option<f64>>("eps")?.unwrap_or(usual),
    ))
}

fn batch_norm(c: &Call) -> Result<Tensor> {
    let [mean, variance] = [optional(c, "running_mean")?, optional(c, "running_var")?];
    let statistics = match (&mean, &variance, c.get("training")?) {
        (Some(mean), Some(variance), true) => {
            Statistics::Updating([mean, variance], c.get("momentum")?)
        }
        (Some(mean), Some(variance), false) => Statistics::Running([mean, variance]),
        (None, None, true) => Statistics::Batch,
        _ => {
            return Err(Error::new(
                "batch_norm: give running_mean and running_var, or neither with training=True",
            ));
        }
    };
    let parts = [optional(c, "weight")?, optional(c, "bias")?];
    Ok(functional::batch_norm(
        &c.input()?,
        statistics,
        parts.each_ref().map(Option::as_ref),
        c.get("eps")?,
    ))
}

fn dropout(machine: &mut Machine, c: &Call) -> Result<Value> {
    if !c.get::<bool>("training")? {
        return c.value("input");
    }
    let x = c.input()?;
    let uniform = Tensor::from_fn(x.shape(), |_| machine.generator.uniform());
    let result = functional::dropout(&x, c.get("p")?, &uniform);
    Ok(machine.result(c, result, crate::Origin::New, "dropout computes new values".to_owned()))
}

fn one_hot(c: &Call) -> Result<Tensor> {
    let labels = c.input()?;
    let classes = match c.int("num_classes")? {
        -1 => attempt(|| labels.max().to_vec::<i64>())?[0].saturating_add(1),
        given => given,
    };
    Ok(labels.one_hot(
        classes
            .try_into()
            .map_err(|_| Error::new(format!("one_hot: there cannot be {classes} classes")))?,
    ))
}

fn attention(c: &Call) -> Result<Tensor> {
    let [query, key, value]: [Tensor; 3] = [c.get("query")?, c.get("key")?, c.get("value")?];
    let given = optional(c, "attn_mask")?;
    let mask = match (&given, c.get("is_causal")?) {
        (Some(_), true) => return Err(Error::new("give attn_mask or is_causal, not both")),
        (Some(mask), false) => Mask::Tensor(mask),
        (None, true) => Mask::Causal,
        (None, false) => Mask::None,
    };
    if c.get::<f64>("dropout_p")? != 0.0 {
        return Err(Error::unsupported("the only dropout_p that is supported is 0"));
    }
    if let (&[.., heads @ (2..), _, _], &[.., shared @ (2..), _, _], false) =
        (query.shape(), key.shape(), c.get("enable_gqa")?)
        && heads != shared
    {
        return Err(Error::shape(format!("the queries have {heads} heads, and the keys {shared}"))
            .note("to share them, say enable_gqa=True"));
    }
    let root = (query.shape().last().copied().unwrap_or(1) as f64).sqrt();
    let scaled =
        c.get::<Option<f64>>("scale")?.map_or(query.clone(), |scale| &query * (scale * root));
    let result = functional::scaled_dot_product_attention(&scaled, &key, &value, mask);
    // Where PyTorch can use its fused kernel on a CPU, the result lies as the query does.
    let suits = |x: &Tensor| match (x.shape(), query.shape()) {
        ([batch, heads, tokens, width], [first, second, _, last]) => {
            (batch, width) == (first, last)
                && (heads == second || c.get("enable_gqa") == Ok(true))
                && *tokens > 0
                && x.strides()[3] == 1
        }
        _ => false,
    };
    let suits_mask = given.is_none_or(|mask| !mask.is_tracked() && matches!(mask.rank(), 2 | 4));
    match suits_mask && [&query, &key, &value].into_iter().all(suits) {
        true => Ok(result.in_memory_order(Strided::dense_like([query.layout()])?)),
        false => Ok(result),
    }
}

pub fn sliding(c: &Call) -> Result<Sliding> {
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
    Ok(x.conv(rank, &weight, bias.as_ref(), &sliding.groups(groups)))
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
        return class_loss(c, Reduction::cross_entropy_ignoring);
    }
    let axis = usize::from(logits.rank() > 1);
    Ok(reduction(c)?.apply(-(logits.log_softmax(axis) * target).sum_over(axis)))
}

fn class_loss(c: &Call, loss: fn(Reduction, &Tensor, &Tensor, i64) -> Tensor) -> Result<Tensor> {
    Ok(loss(reduction(c)?, &c.input()?, &c.get("target")?, c.int("ignore_index")?))
}
