//! Elementwise ops in place, or into an output that the caller owns. Every view of that storage
//! sees the change. `write.rs` has the rules.

use stridewise_layout::broadcast_shapes;

use super::map::result_type;
use super::zip::{types_of, zip};
use crate::backend::{Kernel, MapOp, ZipOp};
use crate::{Operand, OrPanic, Reads, Result, Scalar, Tensor};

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
        self.try_assign(source).or_panic()
    }

    /// Like [`Tensor::assign`], but returns the error.
    pub fn try_assign(&self, source: impl Operand) -> Result<()> {
        let assign = |source: Tensor| {
            source.layout.broadcast_to(self.shape())?;
            self.check_races(Reads::SameIndex, &[&source])?;
            self.store(&source, false)
        };
        assign(source.beside(self)?).map_err(|error| error.during("assign"))
    }

    /// Sets every element to `value`. Here elements may share memory, since all get the same.
    #[track_caller]
    pub fn fill_(&self, value: impl Into<Scalar>) -> &Tensor {
        self.try_fill(value).map(|()| self).or_panic()
    }

    /// Like [`Tensor::fill_`], but returns the error.
    pub fn try_fill(&self, value: impl Into<Scalar>) -> Result<()> {
        let value = Tensor::constant(self.device(), self.dtype(), value.into())?;
        if self.layout.overlap() == Ok(None) || self.must_follow_write(&[])? {
            return self.try_assign(value);
        }
        // Mark each slot of the storage that this view reaches, and then write each just once.
        let ones = Tensor::constant(self.device(), crate::DType::I64, 1.into())?
            .stretched(self.shape())?;
        let is_ours = ones.spread(&self.layout, self.storage.length)?.try_greater(0)?;
        let storage = self.storage();
        storage.try_assign(storage.try_masked_fill(&is_ours, value)?)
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
        self.try_zip_assign(ZipOp::Add, other).map(|()| self).or_panic()
    }

    /// Subtracts in place.
    #[track_caller]
    pub fn sub_(&self, other: impl Operand) -> &Tensor {
        self.try_zip_assign(ZipOp::Sub, other).map(|()| self).or_panic()
    }

    /// Adds `factor · other` in place, in one pass: PyTorch's `add_(other, alpha=factor)`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::ones([2]).add_scaled_(&Tensor::from([2.0, 4.0]), -0.5), &Tensor::from([0, -1]));
    /// ```
    #[track_caller]
    pub fn add_scaled_(&self, other: &Tensor, factor: f64) -> &Tensor {
        add_scaled(self, other, factor).map(|()| self).or_panic()
    }

    /// Multiplies in place.
    #[track_caller]
    pub fn mul_(&self, other: impl Operand) -> &Tensor {
        self.try_zip_assign(ZipOp::Mul, other).map(|()| self).or_panic()
    }

    /// Divides in place.
    #[track_caller]
    pub fn div_(&self, other: impl Operand) -> &Tensor {
        self.try_zip_assign(ZipOp::Div, other).map(|()| self).or_panic()
    }

    /// ReLU in place. For any other such op, give [`Tensor::map_into`] this tensor as its output.
    #[track_caller]
    pub fn relu_(&self) -> &Tensor {
        self.map_into(MapOp::Relu, self);
        self
    }

    /// What `+=` and its siblings do, with the op given as data. Returns the error.
    pub fn try_zip_assign(&self, op: ZipOp, other: impl Operand) -> Result<()> {
        let done = zip_into(op, self, &other.beside(self)?, self);
        done.map_err(|error| error.during(format!("{} in place", op.name())))
    }

    /// Writes an op's result into `out`, which has its shape.
    ///
    /// ```
    /// # use stridewise_tensor::{Tensor, ZipOp};
    /// let out = Tensor::zeros([2]);
    /// Tensor::from([1.0, 2.0]).zip_into(ZipOp::Mul, 3, &out);
    /// assert_eq!(out, Tensor::from([3.0, 6.0]));
    /// ```
    #[track_caller]
    pub fn zip_into(&self, op: ZipOp, other: impl Operand, out: &Tensor) {
        self.try_zip_into(op, other, out).or_panic()
    }

    /// Like [`Tensor::zip_into`], but returns the error.
    pub fn try_zip_into(&self, op: ZipOp, other: impl Operand, out: &Tensor) -> Result<()> {
        zip_into(op, self, &other.beside(self)?, out).map_err(|error| error.during(op.name()))
    }

    /// The same for an op of one tensor.
    #[track_caller]
    pub fn map_into(&self, op: MapOp, out: &Tensor) {
        self.try_map_into(op, out).or_panic()
    }

    /// Like [`Tensor::map_into`], but returns the error.
    pub fn try_map_into(&self, op: MapOp, out: &Tensor) -> Result<()> {
        map_into(op, self, out).map_err(|error| error.during(op.name()))
    }
}

fn add_scaled(out: &Tensor, x: &Tensor, factor: f64) -> Result<()> {
    let is_plain = x.dtype().is_float() && x.shape() == out.shape() && !x.shares_storage(out);
    if !(is_plain && out.is_contiguous() && out.takes_directly(x.dtype(), &[x])?) {
        return out.try_zip_assign(ZipOp::Add, x.try_mul(factor)?);
    }
    Kernel::AddScaled(factor).write(out.into(), &[x.into()])
}

fn map_into(op: MapOp, x: &Tensor, out: &Tensor) -> Result<()> {
    let dtype = result_type(op, x.dtype())?;
    if !out.takes_directly(dtype, &[x])? {
        return out.try_compute(Reads::SameIndex, &[x], |x| x[0].try_map(op));
    }
    out.check_fits(x.shape(), dtype)?;
    out.check_races(Reads::SameIndex, &[x])?;
    let x = out.apart(x)?.try_cast(dtype)?;
    Kernel::Map(op).write(out.into(), &[(&x).into()])
}

fn zip_into(op: ZipOp, a: &Tensor, b: &Tensor, out: &Tensor) -> Result<()> {
    let [working, result] = types_of(op, a, b)?;
    out.check_fits(&broadcast_shapes(a.shape(), b.shape())?, result)?;
    if working != result || !out.takes_directly(result, &[a, b])? {
        return out.try_compute(Reads::SameIndex, &[a, b], |x| zip(op, &x[0], &x[1]));
    }
    out.check_races(Reads::SameIndex, &[a, b])?;
    let operand = |x: &Tensor| out.apart(x)?.try_cast(working)?.stretched(out.shape());
    if a.is_same_view(out) {
        return Kernel::ZipAssign(op).write(out.into(), &[(&operand(b)?).into()]);
    }
    Kernel::Zip(op).write(out.into(), &[(&operand(a)?).into(), (&operand(b)?).into()])
}
