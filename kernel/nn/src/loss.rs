//! How wrong a model is: as a smooth loss for training, and as a share for people.
//!
//! No loss broadcasts. That would quietly compare every prediction with every target.

use stridewise_layout::broadcast_shapes;
use stridewise_tensor::{
    Axes, DType, Error, MapOp, OrPanic, ReduceOp, Result, Tensor, ViewOp, ZipOp,
};

/// How the losses of single examples become one result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Their average.
    Mean,
    /// Their total.
    Sum,
    /// They are left as they are.
    None,
}

impl Reduction {
    /// The result for `losses`.
    pub fn apply(self, losses: Tensor) -> Result<Tensor> {
        match self {
            Reduction::Mean => losses.try_mean(Axes::ALL),
            Reduction::Sum => losses.try_reduce(ReduceOp::Sum, Axes::ALL),
            Reduction::None => Ok(losses),
        }
    }
}

/// The average of the squared differences.
///
/// ```
/// # use stridewise_nn::mse_loss;
/// # use stridewise_tensor::Tensor;
/// assert_eq!(mse_loss(&Tensor::from([1.0, 2.0]), &Tensor::from([1.0, 5.0])).item(), 4.5);
/// ```
#[track_caller]
pub fn mse_loss(predictions: &Tensor, targets: &Tensor) -> Tensor {
    try_mse_loss(predictions, targets, Reduction::Mean).or_panic()
}

/// Like [`mse_loss`], but returns the error.
pub fn try_mse_loss(
    predictions: &Tensor,
    targets: &Tensor,
    reduction: Reduction,
) -> Result<Tensor> {
    check_pairs(predictions, targets).map_err(|error| error.during("mse_loss"))?;
    let differences = predictions.try_sub(targets)?;
    reduction.apply(differences.try_mul(&differences)?)
}

/// The average of −ln(probability given to the right answer), for answers of 0 or 1.
#[track_caller]
pub fn binary_cross_entropy(probabilities: &Tensor, targets: &Tensor) -> Tensor {
    try_binary_cross_entropy(probabilities, targets, Reduction::Mean).or_panic()
}

/// Like [`binary_cross_entropy`], but returns the error.
pub fn try_binary_cross_entropy(
    probabilities: &Tensor,
    targets: &Tensor,
    reduction: Reduction,
) -> Result<Tensor> {
    check_pairs(probabilities, targets).map_err(|error| error.during("binary_cross_entropy"))?;
    let of_no = probabilities.try_map(MapOp::Neg)?.try_add(1)?;
    let is_inside = probabilities.detach().try_mul(of_no.detach())?.try_greater_equal(0)?;
    is_inside.try_check(|is_inside| match is_inside.try_to_vec()?.contains(&false) {
        true => Err(Error::new("binary_cross_entropy: a probability is from 0 to 1")
            .note("for scores, use binary_cross_entropy_with_logits")),
        false => Ok(()),
    })?;
    // As in PyTorch, being certain and wrong costs 100, and not infinity.
    let cost = |probability: &Tensor| {
        let is_zero = probability.try_zip(ZipOp::Equal, 0)?;
        let cost = probability.try_add(&is_zero)?.try_map(MapOp::Log)?.try_map(MapOp::Neg)?;
        is_zero.try_if_else(100, cost.try_zip(ZipOp::Minimum, 100)?)
    };
    reduction.apply(blend(targets, cost(probabilities)?, cost(&of_no)?)?)
}

/// [`binary_cross_entropy`] of the sigmoid of `scores`. Unlike that, it is accurate for any score.
///
/// ```
/// # use stridewise_nn::binary_cross_entropy_with_logits;
/// # use stridewise_tensor::Tensor;
/// let loss = binary_cross_entropy_with_logits(&Tensor::from([500.0]), &Tensor::from([0.0]));
/// assert_eq!(loss.item(), 500.0);
/// ```
#[track_caller]
pub fn binary_cross_entropy_with_logits(scores: &Tensor, targets: &Tensor) -> Tensor {
    try_binary_cross_entropy_with_logits(scores, targets, Reduction::Mean).or_panic()
}

/// Like [`binary_cross_entropy_with_logits`], but returns the error.
pub fn try_binary_cross_entropy_with_logits(
    scores: &Tensor,
    targets: &Tensor,
    reduction: Reduction,
) -> Result<Tensor> {
    check_pairs(scores, targets)
        .map_err(|error| error.during("binary_cross_entropy_with_logits"))?;
    let if_yes = scores.try_map(MapOp::Neg)?.try_softplus()?;
    reduction.apply(blend(targets, if_yes, scores.try_softplus()?)?)
}

/// `targets · if_yes + (1 − targets) · if_no`.
fn blend(targets: &Tensor, if_yes: Tensor, if_no: Tensor) -> Result<Tensor> {
    let targets = targets.try_cast(if_yes.dtype())?;
    if_yes.try_mul(&targets)?.try_sub(if_no.try_mul(targets.try_sub(1)?)?)
}

fn check_pairs(predictions: &Tensor, targets: &Tensor) -> Result<()> {
    let (ours, theirs) = (predictions.shape(), targets.shape());
    if ours == theirs {
        return Ok(());
    }
    let error =
        Error::new(format!("predictions of shape {ours:?} do not fit targets of shape {theirs:?}"));
    Err(match broadcast_shapes(ours, theirs) {
        Ok(both) => error
            .note(format!(
                "they would broadcast to {both:?}, and so pair predictions with other examples' \
                 targets"
            ))
            .note("give both one shape, with squeeze, unsqueeze or expand"),
        Err(_) => error.note("each prediction has one target"),
    })
}

/// The average of −ln(probability given to the right class).
///
/// `scores` is `[examples, classes]`, before any softmax, and `labels` is `[examples]`. Both may
/// have further axes at the end.
///
/// ```
/// # use stridewise_nn::cross_entropy;
/// # use stridewise_tensor::Tensor;
/// let undecided = cross_entropy(&Tensor::zeros([1, 10]), &Tensor::from([3]));
/// assert!((undecided.item() - 10_f64.ln()).abs() < 1e-6);
/// ```
#[track_caller]
pub fn cross_entropy(scores: &Tensor, labels: &Tensor) -> Tensor {
    try_cross_entropy(scores, labels, Reduction::Mean).or_panic()
}

/// Like [`cross_entropy`], but returns the error.
pub fn try_cross_entropy(scores: &Tensor, labels: &Tensor, reduction: Reduction) -> Result<Tensor> {
    let loss = class_axis(scores, labels)
        .and_then(|axis| try_nll_loss(&scores.try_log_softmax(axis)?, labels, reduction));
    loss.map_err(|error| error.during("cross_entropy"))
}

/// [`try_cross_entropy`] for scores that are the logarithms of probabilities already.
pub fn try_nll_loss(logarithms: &Tensor, labels: &Tensor, reduction: Reduction) -> Result<Tensor> {
    let axis = class_axis(logarithms, labels)?;
    let classes = logarithms.shape()[axis as usize];
    let rule = |error: Error| error.note(format!("the {classes} classes are numbered from 0"));
    let picked = logarithms
        .try_gather(axis, &labels.try_rearrange(ViewOp::Unsqueeze(axis))?)
        .map_err(rule)?;
    reduction.apply(picked.try_rearrange(ViewOp::Squeeze(axis))?)?.try_map(MapOp::Neg)
}

/// The share of examples whose highest score is at their label.
///
/// ```
/// # use stridewise_nn::accuracy;
/// # use stridewise_tensor::Tensor;
/// assert_eq!(accuracy(&Tensor::from([[0.1, 0.9], [0.2, 0.8]]), &Tensor::from([1, 0])), 0.5);
/// ```
#[track_caller]
pub fn accuracy(scores: &Tensor, labels: &Tensor) -> f64 {
    let right = class_axis(scores, labels)
        .and_then(|axis| scores.try_argmax(axis)?.try_zip(ZipOp::Equal, labels));
    right.map_err(|error| error.during("accuracy")).or_panic().sum().item() / labels.numel() as f64
}

/// Checks that `labels` has one class number for each set of scores.
fn class_axis(scores: &Tensor, labels: &Tensor) -> Result<i64> {
    let (score_shape, label_shape) = (scores.shape(), labels.shape());
    let axis = match (score_shape, label_shape) {
        ([_], []) => 0,
        ([examples, _, rest @ ..], [count, others @ ..]) if examples == count && rest == others => {
            1
        }
        _ => {
            return Err(Error::new(format!(
                "scores of shape {score_shape:?} do not fit labels of shape {label_shape:?}"
            ))
            .note("scores are [examples, classes], and labels are [examples]"));
        }
    };
    if labels.dtype() != DType::I64 {
        return Err(Error::new(format!(
            "labels are class numbers, so i64, not {}",
            labels.dtype()
        ))
        .note("convert them with long()"));
    }
    Ok(axis)
}
