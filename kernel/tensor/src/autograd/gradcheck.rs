//! Checks a gradient the slow, sure way: nudge each input element and watch the result.

use stridewise_layout::{Slice, indices};

use crate::{DType, Error, Generator, Result, Tensor, no_grad};

const NUDGE: f64 = 1e-6;
const TOLERANCE: f64 = 1e-5;

/// Compares `backward` with central differences, for every element of every input, in `f64`.
///
/// The result's elements are given uneven weights. Equal ones would hide a gradient that has the
/// right values in the wrong places.
///
/// ```
/// # use stridewise_tensor::{Tensor, gradcheck};
/// let inputs = [Tensor::from([0.5, 2.0])];
/// assert!(gradcheck(|x| x[0].tanh(), &inputs).is_ok());
/// assert!(gradcheck(|x| &x[0] * x[0].detach(), &inputs).is_err());
/// ```
pub fn gradcheck(function: impl Fn(&[Tensor]) -> Tensor, inputs: &[Tensor]) -> Result<()> {
    let leaf = |input: &Tensor| input.detach().cast(DType::F64).copy().requires_grad();
    let leaves: Vec<Tensor> = inputs.iter().map(leaf).collect();
    let result = function(&leaves);
    let weights = (Generator::new(1).rand(result.shape()) + 0.5).to(result.device());
    result.try_backward(&weights)?;

    for (number, leaf) in leaves.iter().enumerate() {
        let gradient = leaf.try_grad().unwrap_or_else(|_| leaf.zeros_like());
        for index in indices(leaf.shape()) {
            let element =
                leaf.detach().slice(index.iter().map(|&at| Slice::from(at)).collect::<Vec<_>>());
            let original = element.item();
            let [above, below] = [NUDGE, -NUDGE].map(|nudge| {
                element.assign(original + nudge);
                no_grad(|| (function(&leaves) * &weights).sum().item())
            });
            element.assign(original);
            let (measured, claimed) = ((above - below) / (2.0 * NUDGE), gradient.get(&index[..]));
            let agrees = (measured - claimed).abs() <= TOLERANCE * (1.0 + measured.abs());
            if !agrees {
                return Err(Error::new(format!(
                    "the gradient of input {number} is wrong at {index:?}"
                ))
                .note(format!("backward gives {claimed:.6}, but nudging it gives {measured:.6}")));
            }
        }
    }
    Ok(())
}
