//! Checks a gradient the slow, sure way: change each input element a little, and watch the result.

use stridewise_layout::{Slice, indices};

use crate::{DType, Error, Generator, Result, Tensor, no_grad};

/// How a derivative is measured in one dtype.
struct Precision {
    /// A long step meets curves and kinks, and a short one drowns in rounding. So several are tried.
    steps: &'static [f64],
    tolerance: f64,
    /// The relative error of one element of the result.
    rounding: f64,
}

const DOUBLE: Precision = Precision { steps: &[1e-6], tolerance: 1e-5, rounding: 0.0 };
const SINGLE: Precision = Precision {
    steps: &[3e-2, 1e-2, 3e-3, 1e-3, 1e-4, 1e-5],
    tolerance: 2e-3,
    rounding: f32::EPSILON as f64,
};

/// Compares `backward` with finite differences, for every element of every input, in the inputs'
/// own dtype and on their device. `f64` shows an error of 1 in 100,000, and `f32` one of 1 in 500.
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
    let leaf = |x: &Tensor| {
        x.detach().cast(x.dtype().for_fractions().for_arithmetic()).copy().requires_grad()
    };
    let leaves: Vec<Tensor> = inputs.iter().map(leaf).collect();
    let result = function(&leaves);
    let weights = (Generator::new(1).rand(result.shape()) + 0.5).to(result.device());
    result.try_backward(&weights)?;
    let is_double = leaves.iter().chain([&result]).all(|x| x.dtype() == DType::F64);
    let precision = if is_double { DOUBLE } else { SINGLE };
    let (weights, center) = (weights.to_vec::<f64>(), result.to_vec::<f64>());

    for (number, leaf) in leaves.iter().enumerate() {
        let gradient = leaf.try_grad().unwrap_or_else(|_| leaf.zeros_like());
        for (index, claimed) in indices(leaf.shape()).zip(gradient.to_vec::<f64>()) {
            let element =
                leaf.detach().slice(index.iter().map(|&at| Slice::from(at)).collect::<Vec<_>>());
            let center = Sample { input: element.item(), result: center.clone() };
            let sample = |step: f64| {
                element.assign(center.input + step);
                let result = no_grad(|| function(&leaves)).to_vec();
                let input = element.item();
                element.assign(center.input);
                Sample { input, result }
            };
            if let Err(measured) = precision.confirm(claimed, &center, sample, &weights) {
                return Err(Error::gradient(format!(
                    "the gradient of input {number} is wrong at {index:?}"
                ))
                .note(format!(
                    "backward gives {claimed:.6}, but finite differences give {measured:.6}"
                )));
            }
        }
    }
    Ok(())
}

/// The function's result for one value of one element.
struct Sample {
    input: f64,
    result: Vec<f64>,
}

impl Precision {
    /// The error is the first derivative that was measured, if none agrees with `claimed`.
    fn confirm(
        &self,
        claimed: f64,
        center: &Sample,
        sample: impl Fn(f64) -> Sample,
        weights: &[f64],
    ) -> Result<(), f64> {
        // Beside a large input, a fixed step would be rounded away.
        let scale = (center.input.abs() / 100.0).max(1.0);
        let mut first = None;
        for step in self.steps {
            let [below, above] = [-step * scale, step * scale].map(&sample);
            let (measured, size) = derivative(&below, &above, weights);
            // Only the longest step is excused its rounding, or the shortest would excuse anything.
            let excuse = if first.is_none() { self.rounding * size } else { 0.0 };
            if (measured - claimed).abs() <= self.tolerance * (1.0 + measured.abs()) + excuse {
                return Ok(());
            }
            // A kink, such as ReLU's, spoils only the side that it is on.
            let sides =
                [derivative(&below, center, weights).0, derivative(center, &above, weights).0];
            let agrees = |side: &f64| (side - claimed).abs() <= self.tolerance * (1.0 + side.abs());
            if self.rounding > 0.0 && sides.iter().any(agrees) {
                return Ok(());
            }
            first.get_or_insert(measured);
        }
        Err(first.unwrap_or(f64::NAN))
    }
}

/// The weighted result's derivative between two samples, and the size of the elements that changed, on
/// the same scale.
fn derivative(low: &Sample, high: &Sample, weights: &[f64]) -> (f64, f64) {
    let (mut rise, mut size) = (0.0, 0.0);
    for ((low, high), weight) in low.result.iter().zip(&high.result).zip(weights) {
        if low != high {
            rise += weight * (high - low);
            size += weight * (high.abs() + low.abs());
        }
    }
    let run = high.input - low.input;
    (rise / run, size / run)
}
