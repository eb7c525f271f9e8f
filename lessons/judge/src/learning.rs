//! Answers that `backward` must pass through, and answers that train a network.

use stridewise_tensor::Tensor;

use crate::lent::UNCLEARED;
use crate::{Case, Failure, Verdict, close, lend, require, take};

/// No training that works ends with a weight so large.
const BLOWN_UP: f64 = 1e4;

impl Case {
    /// Fails unless the answer and the oracle give the same for `x`, and the same gradient. The
    /// upstream gradient is uneven, since ones would hide a wrong order.
    pub fn differentiable(
        &mut self,
        x: &Tensor,
        answer: impl FnOnce(&mut Case, support::Tensor) -> support::Tensor,
        oracle: impl FnOnce(&Tensor) -> Tensor,
    ) -> Verdict {
        let [ours, theirs] = [x, x].map(|x| x.copy().requires_grad());
        let (got, want) = (take(&answer(self, lend(&ours))), oracle(&theirs));
        close(&got, &want)?;
        require(got.is_tracked(), "The numbers are right, but no gradient can pass through them.")?;
        let upstream = self.tensor(want.shape());
        got.try_backward(&upstream)?;
        want.try_backward(&upstream)?;
        // A gradient that is next to nothing is all rounding.
        match ours.grad().allclose(&theirs.grad(), 1e-3) {
            true => Ok(()),
            false => close(ours.grad(), theirs.grad()).map_err(|it| it.about("the gradient")),
        }
    }
}

/// Fails unless training has changed every parameter, and so large a fraction of `margins` is
/// positive. A margin is an unseen example's logit, times the sign that it should have.
pub fn learned(before: &[Tensor], after: &[Tensor], margins: Tensor, target: f64) -> Verdict {
    if let Some(number) = before.iter().zip(after).position(|(old, new)| old == new) {
        return Err(Failure::new(format!("Parameter {number} is just as it was before.")));
    }
    require(UNCLEARED.get() < 50, "It calls backward again and again, and never zero_grad.")?;
    let is_sane = |parameter: &Tensor| parameter.abs().max().item() < BLOWN_UP;
    require(after.iter().all(is_sane), "The parameters have become huge, or NaN.")?;
    let [percent, target] = [margins.greater(0).float().mean().item(), target].map(|it| 100.0 * it);
    require(
        percent >= target,
        format!("It gets {percent:.1}% of the test set right, and needs {target:.0}%."),
    )
    // Stored exercises know this failure by these words.
    .map_err(|failure| failure.like("It gets % of the exam right, and needs %."))
}

/// What `work` gives, unless it never calls `function`, which is a prerequisite's `module::name`.
pub fn calling<T>(function: &'static str, work: impl FnOnce() -> T) -> Verdict<T> {
    support::calls_of(function);
    let result = work();
    require(support::calls_of(function) > 0, format!("It never calls {function}.")).map(|()| result)
}
