//! Elementwise ops in place. Every view of that storage sees the change. `write.rs` has the rules.

use crate::backend::{Kernel, MapOp, ZipOp};
use crate::{DType, Error, Operand, Reads, Result, Scalar, Tensor, attempt, run_op};

impl Tensor {
    /// Overwrites the elements with `source`, broadcast and converted to fit.
    /// This is PyTorch's `copy_`, and Python's `x[0] = 9` is `x.slice(0).assign(9)`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::zeros([2, 2]);
    /// x.t().slice(0).assign(9);
    /// assert_eq!(x, Tensor::from([[9, 0], [9, 0]]));
    /// ```
    #[track_caller]
    pub fn assign(&self, source: impl Operand) {
        assign(self, &source.promote(self));
    }

    /// Sets every element to `value`. Here elements may share memory, since all get the same.
    #[track_caller]
    pub fn fill_(&self, value: impl Into<Scalar>) -> &Tensor {
        fill(self, value.into());
        self
    }

    /// Adds in place, and returns this tensor for the next call. Unlike `+=`, it needs no variable.
    ///
    /// ```
    /// # use stridewise_tensor::{Tensor, s};
    /// let x = Tensor::from([[1, -2], [3, 4]]);
    /// x.slice(s![:, 0]).add_(x.slice(s![:, 1])).relu_();
    /// assert_eq!(x, Tensor::from([[0, -2], [7, 4]]));
    /// ```
    #[track_caller]
    pub fn add_(&self, other: impl Operand) -> &Tensor {
        self.zip_(ZipOp::Add, other)
    }

    /// Subtracts in place.
    #[track_caller]
    pub fn sub_(&self, other: impl Operand) -> &Tensor {
        self.zip_(ZipOp::Sub, other)
    }

    /// Adds `factor · other` in place, in one pass: PyTorch's `add_(other, alpha=factor)`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::ones([2]).add_scaled_(&Tensor::from([2.0, 4.0]), -0.5), &Tensor::from([0, -1]));
    /// ```
    #[track_caller]
    pub fn add_scaled_(&self, other: &Tensor, factor: f64) -> &Tensor {
        run_op("add_scaled_", &[self, other], || {
            let is_plain = other.dtype().is_float()
                && other.shape() == self.shape()
                && !other.shares_storage(self);
            if is_plain && self.is_contiguous() && self.takes_directly(other.dtype(), &[other])? {
                return Kernel::AddScaled(factor).write(self.into(), &[other.into()]);
            }
            self.add_(other * factor);
            Ok(())
        });
        self
    }

    /// Multiplies in place.
    #[track_caller]
    pub fn mul_(&self, other: impl Operand) -> &Tensor {
        self.zip_(ZipOp::Mul, other)
    }

    /// Divides in place.
    #[track_caller]
    pub fn div_(&self, other: impl Operand) -> &Tensor {
        self.zip_(ZipOp::Div, other)
    }

    /// ReLU in place. For any other such op, give [`Tensor::map_into`] this tensor as its output.
    #[track_caller]
    pub fn relu_(&self) -> &Tensor {
        self.map_into(MapOp::Relu, self);
        self
    }

    /// What `+=` and its siblings do, with the op given as data.
    #[track_caller]
    pub fn zip_(&self, op: ZipOp, other: impl Operand) -> &Tensor {
        zip_in_place(op, self, &other.promote(self));
        self
    }

    /// [`Tensor::zip_`] within [`attempt`].
    pub fn try_zip_assign(&self, op: ZipOp, other: impl Operand) -> Result<()> {
        attempt(|| _ = self.zip_(op, other))
    }
}

#[track_caller]
fn zip_in_place(op: ZipOp, a: &Tensor, b: &Tensor) {
    let describe = |error: Error| error.during(format!("{} in place", op.name())).without_op_name();
    run_op(op.name(), &[a, b], || super::into::zip_into(op, a, b, a).map_err(describe))
}

#[track_caller]
fn assign(out: &Tensor, source: &Tensor) {
    run_op("assign", &[out, source], || {
        source.layout.broadcast_to(out.shape())?;
        out.check_races(Reads::SameIndex, &[source])?;
        out.store(source, false)
    })
}

#[track_caller]
fn fill(out: &Tensor, value: Scalar) {
    run_op("fill_", &[out], || {
        let value = Tensor::constant(out.device(), out.dtype(), value)?;
        if out.layout.overlap() == Ok(None) || out.must_follow_write(&[])? {
            out.assign(value);
            return Ok(());
        }
        // Mark each slot of the storage that this view reaches, and then write each just once.
        let ones =
            Tensor::constant(out.device(), DType::I64, 1.into())?.broadcast_view(out.shape())?;
        let is_ours = ones.add_into_storage(&out.layout, out.storage_length())?.greater(0);
        out.storage().assign(out.storage().masked_fill(&is_ours, value));
        Ok(())
    })
}
