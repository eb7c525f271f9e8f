//! Classes as numbers: drawing them by their probabilities, and spelling them out as rows.

use stridewise_layout::{Slice, so_far};

use crate::{DType, Error, Generator, Result, Tensor, keepdim, run_op};

impl Tensor {
    /// For each class number, a row of `classes` zeros with a 1 in that place.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([2, 0]).one_hot(3), Tensor::from([[0, 0, 1], [1, 0, 0]]));
    /// ```
    #[track_caller]
    pub fn one_hot(&self, classes: usize) -> Tensor {
        run_op("one_hot", &[self], || {
            let shape = [self.shape(), &[classes]].concat();
            let zeros = Tensor::full_on(self.device(), DType::I64, &shape, 0.into())?;
            Ok(zeros.scatter_add(-1, &self.unsqueeze(-1), 1))
        })
    }

    /// Draws `count` positions along the last axis, each with a chance in proportion to its weight.
    /// Without `replacement`, none is drawn twice.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([0.0, 5.0, 0.0]).multinomial(2, true), Tensor::from([1, 1]));
    /// ```
    #[track_caller]
    pub fn multinomial(&self, count: usize, replacement: bool) -> Tensor {
        run_op("multinomial", &[self], || {
            draw(self, count, replacement, |shape| Tensor::rand(shape))
        })
    }
}

impl Generator {
    /// [`Tensor::multinomial`], from this generator.
    #[track_caller]
    pub fn multinomial(&mut self, weights: &Tensor, count: usize, replacement: bool) -> Tensor {
        let uniform = |shape: &[usize]| Tensor::from_fn(shape, |_| self.uniform());
        run_op("multinomial", &[weights], || draw(weights, count, replacement, uniform))
    }
}

fn draw(
    weights: &Tensor,
    count: usize,
    replacement: bool,
    uniform: impl FnOnce(&[usize]) -> Tensor,
) -> Result<Tensor> {
    weights.check_float()?;
    let Some((&classes @ 1.., rows)) = weights.shape().split_last() else {
        return Err(Error::shape(format!("shape {:?} has no weights to draw by", weights.shape())));
    };
    let weights = weights.detach().cast(weights.dtype().for_arithmetic());
    let require = |holds: Tensor, rule: String| {
        holds.all().check_values(move |holds| match holds.download::<bool>()?[0] {
            true => Ok(()),
            false => Err(Error::new(&rule)),
        })
    };
    require(
        weights.isfinite() & weights.greater_equal(0),
        "a weight is negative, infinite or NaN; for logits, take their softmax first".into(),
    );
    let needed = if replacement { 1 } else { count };
    require(
        weights.greater(0).sum_over(-1).greater_equal(needed),
        format!("each row needs at least {needed} of its weights above 0"),
    );
    so_far()?;
    if !replacement {
        // Each class waits a random time, at the rate of its weight, and the first ones win.
        let waits = 1e-30 - (-uniform(weights.shape()).to(weights.device())).log1p();
        return Ok((weights.log() - waits.log()).topk(count, -1).1);
    }
    // Each draw is a point on the weights laid end to end, which a binary search finds. The prefix
    // sums are rounded, so the classes of weight 0 are put out of its reach, at the end.
    let order = weights.equal(0).argsort(-1, false);
    let last = weights.greater(0).sum_over(keepdim(-1)) - 1;
    let ends = weights.gather(-1, &order).cumsum(-1);
    let total = ends.slice(Slice::along(rows.len(), classes - 1..));
    let points = uniform(&[rows, &[count]].concat()).to(weights.device()) * total;
    let mut passed = points.zeros_like().long();
    for bit in (0..=classes.ilog2()).rev() {
        let further = (&passed + (1_i64 << bit)).minimum(&last);
        passed = ends
            .gather(-1, &(&further - 1).maximum(0))
            .less_equal(&points)
            .if_else(further, passed);
    }
    Ok(order.gather(-1, &passed))
}
