//! Reshapes, transposes, reductions and repeats that name their axes, in the notation of einops.
//!
//! A pattern has the input's axes, `->`, and the result's. Brackets merge names into one axis, `1` is
//! an axis of that length, and `...` stands for all others. `lengths` gives what the shape leaves open.
//!
//! ```
//! use stridewise_tensor::{Tensor, einops};
//!
//! let x = Tensor::zeros([2, 5, 12]);
//! let heads = einops::rearrange(&x, "b t (h d) -> b h t d", &[("h", 3)]);
//! assert!(heads.shares_storage(&x));
//! assert!(einops::why_copy(&heads, "b h t d -> (b h) t d", &[]).is_some());
//! ```

use stridewise_layout::{Einops, ViewOp};

use crate::{Error, OrPanic, Result, Tensor, run_op};

/// The same elements under other axes. It is a view if strides allow, as with `reshape`.
#[track_caller]
pub fn rearrange(x: &Tensor, pattern: &str, lengths: &[(&str, usize)]) -> Tensor {
    run_op("rearrange", &[x], || {
        Ok(after(x, Einops::new(pattern, x.shape(), lengths)?.without_repeats()?.steps()?))
    })
}

/// The same, where the result may have new axes. Those have stride 0, unless they are merged.
///
/// ```
/// # use stridewise_tensor::{Tensor, einops::repeat};
/// assert_eq!(repeat(&Tensor::arange(2), "n -> (n 2)", &[]), Tensor::from([0, 0, 1, 1]));
/// ```
#[track_caller]
pub fn repeat(x: &Tensor, pattern: &str, lengths: &[(&str, usize)]) -> Tensor {
    run_op("repeat", &[x], || Ok(after(x, Einops::new(pattern, x.shape(), lengths)?.steps()?)))
}

/// Reduces the axes that the result lacks. `how` is `sum`, `mean`, `max`, `min`, `prod`, `any` or `all`.
///
/// ```
/// # use stridewise_tensor::{Tensor, einops::reduce};
/// assert_eq!(reduce(&Tensor::arange(4), "(n 2) -> n", "max", &[]), Tensor::from([1, 3]));
/// ```
#[track_caller]
pub fn reduce(x: &Tensor, pattern: &str, how: &str, lengths: &[(&str, usize)]) -> Tensor {
    run_op("reduce", &[x], || {
        let einops = Einops::new(pattern, x.shape(), lengths)?.without_repeats()?;
        let (split, reducer) = (after(x, &einops.before), reducer(how)?);
        let reduced = match einops.reduced.len() as i64 {
            0 => split,
            count => reducer(&split, (-count..0).collect()),
        };
        Ok(after(&reduced, &einops.after))
    })
}

/// Why [`rearrange`] or [`repeat`] would copy this tensor. With nothing, they give a view.
#[track_caller]
pub fn why_copy(x: &Tensor, pattern: &str, lengths: &[(&str, usize)]) -> Option<String> {
    Einops::new(pattern, x.shape(), lengths).and_then(|it| it.why_copy(x.layout())).or_panic()
}

fn after<'a>(x: &Tensor, steps: impl IntoIterator<Item = &'a ViewOp>) -> Tensor {
    steps.into_iter().fold(x.clone(), |x, step| x.apply_view(step.clone()))
}

fn reducer(how: &str) -> Result<fn(&Tensor, Vec<i64>) -> Tensor> {
    Ok(match how {
        "sum" => Tensor::sum_over,
        "mean" => Tensor::mean_over,
        "max" => Tensor::max_over,
        "min" => Tensor::min_over,
        "prod" => Tensor::prod_over,
        "any" => Tensor::any_over,
        "all" => Tensor::all_over,
        _ => {
            return Err(Error::new(format!(
                "a reduction is sum, mean, max, min, prod, any or all, not {how:.40}"
            )));
        }
    })
}
