//! How the learning rate changes over a run.

use std::f64::consts::PI;

use stridewise_tensor::Tensor;

use crate::saving::number;

/// A factor on the learning rate, for each step. It is a formula of tensors, so a compiled step
/// follows it without being traced again.
///
/// ```
/// # use stridewise_nn::Schedule;
/// let schedule = Schedule::linear(10).warmup(2);
/// assert_eq!([0, 1, 2, 6, 10, 99].map(|step| schedule.factor(step)), [0.5, 1.0, 1.0, 0.5, 0.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Schedule {
    decay: Decay,
    warmup: u64,
    floor: f64,
}

#[derive(Clone, Copy, Debug)]
enum Decay {
    Cosine { end: u64 },
    Linear { end: u64 },
    Stairs { every: u64, gamma: f64 },
}

impl Schedule {
    fn of(decay: Decay) -> Schedule {
        Schedule { decay, warmup: 0, floor: 0.0 }
    }

    /// 1 throughout, to which a warm-up can be added.
    pub fn constant() -> Schedule {
        Schedule::step(1, 1.0)
    }

    /// From 1 down to 0 at step `end`, along half a cosine.
    pub fn cosine(end: u64) -> Schedule {
        Schedule::of(Decay::Cosine { end })
    }

    /// The same along a straight line.
    pub fn linear(end: u64) -> Schedule {
        Schedule::of(Decay::Linear { end })
    }

    /// Multiplied by `gamma` after `every` so many steps: PyTorch's `StepLR`.
    pub fn step(every: u64, gamma: f64) -> Schedule {
        Schedule::of(Decay::Stairs { every: every.max(1), gamma })
    }

    /// Rises to 1 over the first `steps`, and only then begins to fall.
    pub fn warmup(self, steps: u64) -> Schedule {
        Schedule { warmup: steps, ..self }
    }

    /// Falls to `factor`, and not to 0.
    pub fn floor(self, factor: f64) -> Schedule {
        Schedule { floor: factor, ..self }
    }

    /// The factor for the step that comes after so many others.
    pub fn factor(&self, step: u64) -> f64 {
        self.factor_at(&number(step as f64)).item()
    }

    pub(super) fn factor_at(&self, step: &Tensor) -> Tensor {
        let since = (step - self.warmup as f64).clamp_min(0);
        let progress =
            |end: u64| (&since / end.saturating_sub(self.warmup).max(1) as f64).clamp_max(1);
        let decay = match self.decay {
            Decay::Cosine { end } => ((progress(end) * PI).cos() + 1.0) * 0.5,
            Decay::Linear { end } => 1.0 - progress(end),
            // The half keeps a rounded quotient on its own stair.
            Decay::Stairs { every, gamma } => {
                (step.ones_like() * gamma).pow(((&since + 0.5) / every as f64).floor())
            }
        };
        let rise = ((step + 1.0) / self.warmup.max(1) as f64).clamp_max(1);
        rise * (decay * (1.0 - self.floor) + self.floor)
    }
}
