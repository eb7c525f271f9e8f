//! Reductions that are composed of others: means, variances, norms and prefix sums.

use stridewise_layout::{Slice, resolve_axis};

use crate::{Axes, Error, Integer, Result, Tensor, keepdim, run_op};

impl Tensor {
    /// The average of all elements.
    #[track_caller]
    pub fn mean(&self) -> Tensor {
        self.mean_over(Axes::ALL)
    }

    /// The averages along `axes`.
    #[track_caller]
    pub fn mean_over(&self, axes: impl Into<Axes>) -> Tensor {
        let axes = axes.into();
        run_op("mean", &[self], || {
            let count = self.count_along(&axes)?;
            self.in_full_precision(|x| Ok(x.sum_over(axes) / count))
        })
    }

    /// The variance of all elements, as a sample: the squares are divided by their count less 1.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([1.0, 3.0, 5.0]).var().item(), 4.0);
    /// ```
    #[track_caller]
    pub fn var(&self) -> Tensor {
        self.var_over(Axes::ALL, 1.0)
    }

    /// The variances along `axes`. The squares are divided by their count less `correction`.
    #[track_caller]
    pub fn var_over(&self, axes: impl Into<Axes>, correction: f64) -> Tensor {
        let axes = axes.into();
        run_op("var", &[self], || {
            let count = self.count_along(&axes)?;
            self.in_full_precision(|x| {
                let deviations = x - x.mean_over(keepdim(axes.clone()));
                Ok((&deviations * &deviations).sum_over(axes) / (count - correction).max(0.0))
            })
        })
    }

    /// The square root of [`Tensor::var`].
    #[track_caller]
    pub fn std(&self) -> Tensor {
        self.std_over(Axes::ALL, 1.0)
    }

    /// The square roots of [`Tensor::var_over`].
    #[track_caller]
    pub fn std_over(&self, axes: impl Into<Axes>, correction: f64) -> Tensor {
        run_op("std", &[self], || {
            self.in_full_precision(|x| Ok(x.var_over(axes, correction).root_of_squares()))
        })
    }

    /// The square root of the sum of all squares.
    #[track_caller]
    pub fn norm(&self) -> Tensor {
        self.norm_over(Axes::ALL)
    }

    /// Like [`Tensor::norm`], along `axes`.
    #[track_caller]
    pub fn norm_over(&self, axes: impl Into<Axes>) -> Tensor {
        run_op("norm", &[self], || {
            self.check_float()?;
            self.in_full_precision(|x| Ok((x * x).sum_over(axes).root_of_squares()))
        })
    }

    /// Each vector along `axis`, divided by its norm: PyTorch's `F.normalize`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([3.0, 4.0]).normalize(0), Tensor::from([0.6, 0.8]));
    /// ```
    #[track_caller]
    pub fn normalize(&self, axis: impl Integer) -> Tensor {
        run_op("normalize", &[self], || {
            Ok(self / self.norm_over(keepdim(axis.widen())).clamp_min(1e-12))
        })
    }

    /// The sum of a matrix's diagonal.
    #[track_caller]
    pub fn trace(&self) -> Tensor {
        run_op("trace", &[self], || Ok(self.diagonal(0, 0, 1).sum()))
    }

    /// Whether any element is other than 0.
    #[track_caller]
    pub fn any(&self) -> Tensor {
        self.any_over(Axes::ALL)
    }

    /// Like [`Tensor::any`], along `axes`.
    #[track_caller]
    pub fn any_over(&self, axes: impl Into<Axes>) -> Tensor {
        run_op("any", &[self], || Ok(self.bool().sum_over(axes).bool()))
    }

    /// Whether every element is other than 0.
    #[track_caller]
    pub fn all(&self) -> Tensor {
        self.all_over(Axes::ALL)
    }

    /// Like [`Tensor::all`], along `axes`.
    #[track_caller]
    pub fn all_over(&self, axes: impl Into<Axes>) -> Tensor {
        run_op("all", &[self], || Ok(self.bool().prod_over(axes).bool()))
    }

    /// The prefix sums along `axis`: each element, plus all before it.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(5).cumsum(0), Tensor::from([0, 1, 3, 6, 10]));
    /// ```
    #[track_caller]
    pub fn cumsum(&self, axis: impl Integer) -> Tensor {
        run_op("cumsum", &[self], || {
            let line = if self.rank() == 0 { &[1] } else { self.shape() };
            let axis = resolve_axis(axis.widen(), line)?;
            let mut sums = self.cast(self.dtype().for_arithmetic()).contiguous().copy();
            // After each round, an element is the sum of twice as many as before.
            let powers_of_two = (0..63).map(|round| 1_i64 << round);
            for reach in powers_of_two.take_while(|&reach| reach < line[axis] as i64) {
                let part = |range: Slice| sums.slice(Slice::along(axis, range));
                let later = part((reach..).into()) + part((..-reach).into());
                sums = Tensor::cat([part((..reach).into()), later], axis);
            }
            Ok(sums.contiguous().cast(self.dtype().for_totals()))
        })
    }

    /// How many elements go into each result.
    fn count_along(&self, axes: &Axes) -> Result<f64> {
        self.check_float()?;
        Ok(axes.resolve(self.shape())?.iter().map(|&axis| self.shape()[axis] as f64).product())
    }

    #[doc(hidden)]
    pub fn check_float(&self) -> Result<()> {
        if self.dtype().is_float() {
            return Ok(());
        }
        Err(Error::dtype(format!("this is for floats, not {}", self.dtype()))
            .note("convert it first, with float()"))
    }

    /// Where every square is 0, the derivative is taken as 0, and not as 0 · ∞.
    fn root_of_squares(&self) -> Tensor {
        let is_zero = self.equal(0);
        is_zero.if_else(0, (self + &is_zero).sqrt())
    }
}
