//! Reductions that are composed of others: means, spreads, norms and running totals.

use stridewise_layout::{Slice, resolve_axis};

use crate::backend::{MapOp, ReduceOp, ZipOp};
use crate::{Axes, DType, Error, Integer, OrPanic, Result, Tensor, keepdim};

impl Tensor {
    /// The average of all elements.
    #[track_caller]
    pub fn mean(&self) -> Tensor {
        self.mean_over(Axes::ALL)
    }

    /// The averages along `axes`.
    #[track_caller]
    pub fn mean_over(&self, axes: impl Into<Axes>) -> Tensor {
        self.try_mean(axes).or_panic()
    }

    /// Like [`Tensor::mean_over`], but returns the error.
    pub fn try_mean(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        let axes = axes.into();
        let count = self.count_along(&axes).map_err(|error| error.during("mean"))?;
        self.try_reduce(ReduceOp::Sum, axes)?.try_div(count)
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
        self.try_var(axes, correction).or_panic()
    }

    /// Like [`Tensor::var_over`], but returns the error.
    pub fn try_var(&self, axes: impl Into<Axes>, correction: f64) -> Result<Tensor> {
        let axes = axes.into();
        let count = self.count_along(&axes).map_err(|error| error.during("var"))?;
        let distances = self.try_sub(self.try_mean(keepdim(axes.clone()))?)?;
        let squares = distances.try_mul(&distances)?.try_reduce(ReduceOp::Sum, axes)?;
        squares.try_div((count - correction).max(0.0))
    }

    /// The square root of [`Tensor::var`].
    #[track_caller]
    pub fn std(&self) -> Tensor {
        self.std_over(Axes::ALL, 1.0)
    }

    /// The square roots of [`Tensor::var_over`].
    #[track_caller]
    pub fn std_over(&self, axes: impl Into<Axes>, correction: f64) -> Tensor {
        self.try_std(axes, correction).or_panic()
    }

    /// Like [`Tensor::std_over`], but returns the error.
    pub fn try_std(&self, axes: impl Into<Axes>, correction: f64) -> Result<Tensor> {
        self.try_var(axes, correction)?.root_of_squares()
    }

    /// The square root of the sum of all squares.
    #[track_caller]
    pub fn norm(&self) -> Tensor {
        self.try_norm(Axes::ALL).or_panic()
    }

    /// Like [`Tensor::norm`] along `axes`, but returns the error.
    pub fn try_norm(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        self.check_float().map_err(|error| error.during("norm"))?;
        self.try_mul(self)?.try_reduce(ReduceOp::Sum, axes)?.root_of_squares()
    }

    /// Whether any element is other than 0.
    #[track_caller]
    pub fn any(&self) -> Tensor {
        self.try_any(Axes::ALL).or_panic()
    }

    /// Like [`Tensor::any`] along `axes`, but returns the error.
    pub fn try_any(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        self.try_cast(DType::Bool)?.try_reduce(ReduceOp::Sum, axes)?.try_cast(DType::Bool)
    }

    /// Whether every element is other than 0.
    #[track_caller]
    pub fn all(&self) -> Tensor {
        self.try_all(Axes::ALL).or_panic()
    }

    /// Like [`Tensor::all`] along `axes`, but returns the error.
    pub fn try_all(&self, axes: impl Into<Axes>) -> Result<Tensor> {
        self.try_cast(DType::Bool)?.try_reduce(ReduceOp::Prod, axes)?.try_cast(DType::Bool)
    }

    /// The running totals along `axis`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(5).cumsum(0), Tensor::from([0, 1, 3, 6, 10]));
    /// ```
    #[track_caller]
    pub fn cumsum(&self, axis: impl Integer) -> Tensor {
        self.try_cumsum(axis).or_panic()
    }

    /// Like [`Tensor::cumsum`], but returns the error.
    pub fn try_cumsum(&self, axis: impl Integer) -> Result<Tensor> {
        let line = if self.rank() == 0 { &[1] } else { self.shape() };
        let axis = resolve_axis(axis.widen(), line).map_err(|error| error.during("cumsum"))?;
        let mut totals =
            self.try_cast(self.dtype().max(DType::I64))?.try_contiguous()?.try_copy()?;
        // After each round, an element is the sum of twice as many as before.
        let powers_of_two = (0..63).map(|round| 1_i64 << round);
        for reach in powers_of_two.take_while(|&reach| reach < line[axis] as i64) {
            let part = |range: Slice| totals.sliced(Slice::along(axis, range));
            let later = part((reach..).into())?.try_add(part((..-reach).into())?)?;
            totals = Tensor::try_cat([part((..reach).into())?, later], axis)?;
        }
        totals.try_contiguous()
    }

    /// How many elements go into each result.
    fn count_along(&self, axes: &Axes) -> Result<f64> {
        self.check_float()?;
        Ok(axes.resolve(self.shape())?.iter().map(|&axis| self.shape()[axis] as f64).product())
    }

    pub(super) fn check_float(&self) -> Result<()> {
        if self.dtype().is_float() {
            return Ok(());
        }
        Err(Error::new(format!("this is for floats, not {}", self.dtype()))
            .note("convert it first, with float()"))
    }

    /// Where every square is 0, the slope is taken as 0, and not as 0 · ∞.
    fn root_of_squares(&self) -> Result<Tensor> {
        let is_zero = self.try_zip(ZipOp::Equal, 0)?;
        is_zero.try_if_else(0, self.try_add(&is_zero)?.try_map(MapOp::Sqrt)?)
    }
}
