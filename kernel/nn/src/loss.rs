//! How wrong a model is: as a smooth loss for training, and as a fraction for people.
//!
//! No loss broadcasts. That would quietly compare every prediction with every target.

use stridewise_layout::broadcast_shapes;
use stridewise_tensor::{DType, Error, Result, Tensor, attempt, run_op};

/// How the losses of single examples become one result. Each loss is also a method of this.
///
/// ```
/// # use stridewise_nn::Reduction;
/// # use stridewise_tensor::Tensor;
/// let (predictions, targets) = (Tensor::from([1.0, 2.0]), Tensor::from([1.0, 5.0]));
/// assert_eq!(Reduction::None.mse_loss(&predictions, &targets), Tensor::from([0.0, 9.0]));
/// ```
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
    #[track_caller]
    pub fn apply(self, losses: Tensor) -> Tensor {
        match self {
            Reduction::Mean => losses.mean(),
            Reduction::Sum => losses.sum(),
            Reduction::None => losses,
        }
    }

    /// [`mse_loss`], with this reduction.
    #[track_caller]
    pub fn mse_loss(self, predictions: &Tensor, targets: &Tensor) -> Tensor {
        run_op("mse_loss", &[predictions, targets], || {
            check_pairs(predictions, targets)?;
            let differences = predictions - targets;
            Ok(self.apply(&differences * &differences))
        })
    }

    /// [`binary_cross_entropy`], with this reduction.
    #[track_caller]
    pub fn binary_cross_entropy(self, probabilities: &Tensor, targets: &Tensor) -> Tensor {
        run_op("binary_cross_entropy", &[probabilities, targets], || {
            check_pairs(probabilities, targets)?;
            let of_no = -probabilities + 1;
            let is_inside = (probabilities.detach() * of_no.detach()).greater_equal(0);
            is_inside.check_values(|is_inside| {
                match attempt(|| is_inside.to_vec())?.contains(&false) {
                    true => Err(Error::new("a probability is from 0 to 1")
                        .note("for logits, use binary_cross_entropy_with_logits")),
                    false => Ok(()),
                }
            });
            // As in PyTorch, being certain and wrong costs 100, and not infinity.
            let cost = |probability: &Tensor| {
                let is_zero = probability.equal(0);
                is_zero.if_else(100, (-(probability + &is_zero).log()).minimum(100))
            };
            Ok(self.apply(blend(targets, cost(probabilities), cost(&of_no))))
        })
    }

    /// [`binary_cross_entropy_with_logits`], with this reduction.
    #[track_caller]
    pub fn binary_cross_entropy_with_logits(self, logits: &Tensor, targets: &Tensor) -> Tensor {
        run_op("binary_cross_entropy_with_logits", &[logits, targets], || {
            check_pairs(logits, targets)?;
            Ok(self.apply(blend(targets, (-logits).softplus(), logits.softplus())))
        })
    }

    /// [`cross_entropy`], with this reduction.
    #[track_caller]
    pub fn cross_entropy(self, logits: &Tensor, labels: &Tensor) -> Tensor {
        run_op("cross_entropy", &[logits, labels], || {
            logits.in_full_precision(|logits| Ok(self.apply(each_loss(logits, labels)?)))
        })
    }

    /// [`cross_entropy_ignoring`], with this reduction.
    #[track_caller]
    pub fn cross_entropy_ignoring(
        self,
        logits: &Tensor,
        labels: &Tensor,
        ignore_index: i64,
    ) -> Tensor {
        run_op("cross_entropy", &[logits, labels], || {
            logits.in_full_precision(|logits| {
                self.ignoring(labels, ignore_index, |labels| each_loss(logits, labels))
            })
        })
    }

    /// The same, given the logarithms of the probabilities.
    #[track_caller]
    pub fn nll_loss_ignoring(
        self,
        logarithms: &Tensor,
        labels: &Tensor,
        ignore_index: i64,
    ) -> Tensor {
        run_op("nll_loss", &[logarithms, labels], || {
            self.ignoring(labels, ignore_index, |labels| {
                Ok(Reduction::None.nll_loss(logarithms, labels))
            })
        })
    }

    /// Reduces the `losses` of the labels that are not `ignore_index`.
    fn ignoring(
        self,
        labels: &Tensor,
        ignore_index: i64,
        losses: impl FnOnce(&Tensor) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let is_ignored = labels.equal(ignore_index);
        let losses = losses(&labels.masked_fill(&is_ignored, 0))?.masked_fill(&is_ignored, 0);
        losses.in_full_precision(|losses| {
            Ok(match self {
                Reduction::Mean => losses.sum() / (!is_ignored).sum(),
                Reduction::Sum | Reduction::None => self.apply(losses.clone()),
            })
        })
    }

    /// The negative log likelihood: the cross-entropy, given the logarithms of the probabilities.
    #[track_caller]
    pub fn nll_loss(self, logarithms: &Tensor, labels: &Tensor) -> Tensor {
        run_op("nll_loss", &[logarithms, labels], || {
            let axis = class_axis(logarithms, labels)?;
            let picked =
                by_label(logarithms, axis, || logarithms.gather(axis, &labels.unsqueeze(axis)))?;
            Ok(-self.apply(picked.squeeze(axis)))
        })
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
    Reduction::Mean.mse_loss(predictions, targets)
}

/// The average of −ln(probability given to the right answer), for answers of 0 or 1.
#[track_caller]
pub fn binary_cross_entropy(probabilities: &Tensor, targets: &Tensor) -> Tensor {
    Reduction::Mean.binary_cross_entropy(probabilities, targets)
}

/// [`binary_cross_entropy`] of the sigmoid of `logits`. Unlike that, it is accurate for any logit.
///
/// ```
/// # use stridewise_nn::binary_cross_entropy_with_logits;
/// # use stridewise_tensor::Tensor;
/// let loss = binary_cross_entropy_with_logits(&Tensor::from([500.0]), &Tensor::from([0.0]));
/// assert_eq!(loss.item(), 500.0);
/// ```
#[track_caller]
pub fn binary_cross_entropy_with_logits(logits: &Tensor, targets: &Tensor) -> Tensor {
    Reduction::Mean.binary_cross_entropy_with_logits(logits, targets)
}

/// `targets · if_yes + (1 − targets) · if_no`.
fn blend(targets: &Tensor, if_yes: Tensor, if_no: Tensor) -> Tensor {
    let targets = targets.cast(if_yes.dtype());
    if_yes * &targets - if_no * (targets - 1)
}

fn check_pairs(predictions: &Tensor, targets: &Tensor) -> Result<()> {
    let (ours, theirs) = (predictions.shape(), targets.shape());
    if ours == theirs {
        return Ok(());
    }
    let error = Error::shape(format!(
        "predictions of shape {ours:?} do not fit targets of shape {theirs:?}"
    ));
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
/// `logits` is `[examples, classes]`, before any softmax, and `labels` is `[examples]`. Both may
/// have further axes at the end.
///
/// ```
/// # use stridewise_nn::cross_entropy;
/// # use stridewise_tensor::Tensor;
/// let undecided = cross_entropy(&Tensor::zeros([1, 10]), &Tensor::from([3]));
/// assert!((undecided.item() - 10_f64.ln()).abs() < 1e-6);
/// ```
#[track_caller]
pub fn cross_entropy(logits: &Tensor, labels: &Tensor) -> Tensor {
    Reduction::Mean.cross_entropy(logits, labels)
}

/// The same, where a label of `ignore_index` counts neither in the total nor in its divisor.
///
/// ```
/// # use stridewise_nn::{cross_entropy, cross_entropy_ignoring};
/// # use stridewise_tensor::Tensor;
/// let (logits, labels) = (Tensor::rand([2, 5]), Tensor::from([3, -100]));
/// assert_eq!(cross_entropy_ignoring(&logits, &labels, -100), cross_entropy(&logits.slice(..1), &labels.slice(..1)));
/// ```
#[track_caller]
pub fn cross_entropy_ignoring(logits: &Tensor, labels: &Tensor, ignore_index: i64) -> Tensor {
    Reduction::Mean.cross_entropy_ignoring(logits, labels, ignore_index)
}

/// The fraction of examples whose highest logit is at their label.
///
/// ```
/// # use stridewise_nn::accuracy;
/// # use stridewise_tensor::Tensor;
/// assert_eq!(accuracy(&Tensor::from([[0.1, 0.9], [0.2, 0.8]]), &Tensor::from([1, 0])), 0.5);
/// ```
#[track_caller]
pub fn accuracy(logits: &Tensor, labels: &Tensor) -> f64 {
    run_op("accuracy", &[logits, labels], || {
        let is_right = logits.argmax(class_axis(logits, labels)?).equal(labels);
        Ok(is_right.sum().item() / labels.numel() as f64)
    })
}

/// The cross-entropy of each example.
fn each_loss(logits: &Tensor, labels: &Tensor) -> Result<Tensor> {
    let axis = class_axis(logits, labels)?;
    if logits.rank() > 2 {
        return Ok(Reduction::None.nll_loss(&logits.log_softmax(axis), labels));
    }
    logits.check_float()?;
    by_label(logits, axis, || logits.cross_entropy_of_rows(labels))
}

/// Runs `pick`, and explains a label that is no class.
fn by_label(logits: &Tensor, axis: i64, pick: impl FnOnce() -> Tensor) -> Result<Tensor> {
    let classes = logits.shape()[axis as usize];
    attempt(pick).map_err(|error| error.note(format!("the {classes} classes are numbered from 0")))
}

/// Checks that `labels` has one class number for each set of logits.
fn class_axis(logits: &Tensor, labels: &Tensor) -> Result<i64> {
    let (logit_shape, label_shape) = (logits.shape(), labels.shape());
    let axis = match (logit_shape, label_shape) {
        ([_], []) => 0,
        ([examples, _, rest @ ..], [count, others @ ..]) if examples == count && rest == others => {
            1
        }
        _ => {
            return Err(Error::shape(format!(
                "logits of shape {logit_shape:?} do not fit labels of shape {label_shape:?}"
            ))
            .note("logits are [examples, classes], and labels are [examples]"));
        }
    };
    if labels.dtype() != DType::I64 {
        return Err(Error::dtype(format!(
            "labels are class numbers, so i64, not {}",
            labels.dtype()
        ))
        .note("convert them with long()"));
    }
    Ok(axis)
}
