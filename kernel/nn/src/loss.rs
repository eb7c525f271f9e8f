//! How wrong a classifier is: as a smooth loss for training, and as a share for people.

use stridewise_tensor::backend::{MapOp, ZipOp};
use stridewise_tensor::{Axes, DType, Error, OrPanic, Result, Tensor};

/// The average of −ln(probability given to the right class).
///
/// `scores` is `[examples, classes]`, before any softmax, and `labels` is `[examples]`.
///
/// ```
/// # use stridewise_nn::cross_entropy;
/// # use stridewise_tensor::Tensor;
/// let undecided = cross_entropy(&Tensor::zeros([1, 10]), &Tensor::from([3]));
/// assert!((undecided.item() - 10_f64.ln()).abs() < 1e-6);
/// ```
#[track_caller]
pub fn cross_entropy(scores: &Tensor, labels: &Tensor) -> Tensor {
    try_cross_entropy(scores, labels).or_panic()
}

/// Like [`cross_entropy`], but returns the error.
pub fn try_cross_entropy(scores: &Tensor, labels: &Tensor) -> Result<Tensor> {
    let loss = || {
        check(scores, labels)?;
        let classes = scores.shape()[1];
        let of_right_class = scores.try_log_softmax(1)?.try_gather(1, &labels.unsqueeze(1));
        let rule = |error: Error| error.note(format!("the {classes} classes are numbered from 0"));
        of_right_class.map_err(rule)?.try_mean(Axes::ALL)?.try_map(MapOp::Neg)
    };
    loss().map_err(|error| error.during("cross_entropy"))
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
    let right =
        check(scores, labels).and_then(|()| scores.try_argmax(1)?.try_zip(ZipOp::Equal, labels));
    right.map_err(|error| error.during("accuracy")).or_panic().sum().item() / labels.numel() as f64
}

/// Broadcasting would quietly compare every example with every label, so shapes must be exact.
fn check(scores: &Tensor, labels: &Tensor) -> Result<()> {
    let (score_shape, label_shape) = (scores.shape(), labels.shape());
    if !matches!((score_shape, label_shape), ([examples, _], [count]) if examples == count) {
        return Err(Error::new(format!(
            "scores of shape {score_shape:?} do not fit labels of shape {label_shape:?}"
        ))
        .note("scores are [examples, classes], and labels are [examples]"));
    }
    if labels.dtype() != DType::I64 {
        return Err(Error::new(format!(
            "labels are class numbers, so i64, not {}",
            labels.dtype()
        ))
        .note("convert them with cast(DType::I64)"));
    }
    Ok(())
}
