//! Ops that write their result into a tensor that the caller owns: PyTorch's `out=`. Each starts
//! its kernel on that tensor if it can, and otherwise goes through a temporary.

use stridewise_layout::broadcast_shapes;

use super::map::result_dtype;
use super::matmul::{broadcast_batch, product_shape};
use super::reduce;
use super::zip::dtypes_of;
use crate::backend::{Kernel, MapOp, ReduceOp, StorageView, ZipOp};
use crate::{Axes, Operand, Reads, Result, Sliding, Tensor, run_op};

impl Tensor {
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
        let other = &other.promote(self);
        run_op(op.name(), &[self, other, out], || zip_into(op, self, other, out))
    }

    /// The same for an op of one tensor.
    #[track_caller]
    pub fn map_into(&self, op: MapOp, out: &Tensor) {
        run_op(op.name(), &[self, out], || {
            let dtype = result_dtype(op, self.dtype())?;
            if !out.takes_directly(dtype, &[self])? {
                return out.try_compute(Reads::SameIndex, &[self], |x| Ok(x[0].map(op)));
            }
            out.check_fits(self.shape(), dtype)?;
            out.check_races(Reads::SameIndex, &[self])?;
            Kernel::Map(op).write(out.into(), &[(&out.apart(self)?.cast(dtype)).into()])
        })
    }

    /// Writes a reduction into `out`, which may share no element with this tensor.
    #[track_caller]
    pub fn reduce_into(&self, op: ReduceOp, axes: impl Into<Axes>, out: &Tensor) {
        let axes = axes.into();
        run_op(op.name(), &[self, out], || {
            let is_plain = out.is_contiguous() && !out.shares_storage(self);
            if !(is_plain && out.takes_directly(self.dtype(), &[self])?) {
                return out.try_compute(Reads::Anywhere, &[self], |x| Ok(x[0].reduce_by(op, axes)));
            }
            let [kept, remaining] = reduce::shapes_of(op, self.shape(), &axes)?;
            out.check_fits(&remaining, self.dtype())?;
            Kernel::Reduce(op).write((&out.reshape(&kept[..])).into(), &[self.into()])
        })
    }

    /// Writes the product into `out`, which may share no element with either factor.
    #[track_caller]
    pub fn matmul_into(&self, other: &Tensor, out: &Tensor) {
        let (a, b) = (self, other);
        let is_plain =
            |x: &Tensor| x.rank() >= 2 && !x.shares_storage(out) && x.device() == out.device();
        run_op("matmul", &[a, b, out], || {
            let shape = product_shape(a, b)?;
            if !(is_plain(a)
                && is_plain(b)
                && out.is_contiguous()
                && out.takes_directly(a.dtype(), &[a, b])?)
            {
                return out.try_compute(Reads::Anywhere, &[a, b], |x| Ok(x[0].matmul(&x[1])));
            }
            out.check_fits(&shape, a.dtype())?;
            let (left, right) = (broadcast_batch(a, &shape)?, broadcast_batch(b, &shape)?);
            Kernel::Matmul.write(out.into(), &[StorageView(a, &left), StorageView(b, &right)])
        })
    }

    /// Writes a convolution of either rank into `out`, which may share no element with an input.
    #[track_caller]
    pub fn conv_into(
        &self,
        weight: &Tensor,
        bias: Option<&Tensor>,
        sliding: &Sliding,
        out: &Tensor,
    ) {
        let rank = weight.rank().max(3) - 2;
        let inputs = Vec::from_iter([self, weight].into_iter().chain(bias));
        run_op(if rank == 1 { "conv1d" } else { "conv2d" }, &inputs, || {
            out.try_compute(Reads::Anywhere, &inputs, |x| {
                Ok(x[0].conv(rank, &x[1], x.get(2), sliding))
            })
        })
    }
}

pub(super) fn zip_into(op: ZipOp, a: &Tensor, b: &Tensor, out: &Tensor) -> Result<()> {
    let [working, result] = dtypes_of(op, a, b)?;
    out.check_fits(&broadcast_shapes(a.shape(), b.shape())?, result)?;
    if working != result || !out.takes_directly(result, &[a, b])? {
        return out.try_compute(Reads::SameIndex, &[a, b], |x| Ok(x[0].zip(op, &x[1])));
    }
    out.check_races(Reads::SameIndex, &[a, b])?;
    let operand = |x: &Tensor| out.apart(x)?.cast(working).broadcast_view(out.shape());
    if a.is_same_view(out) {
        return Kernel::ZipAssign(op).write(out.into(), &[(&operand(b)?).into()]);
    }
    Kernel::Zip(op).write(out.into(), &[(&operand(a)?).into(), (&operand(b)?).into()])
}
