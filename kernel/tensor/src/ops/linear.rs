//! A linear layer's product and sum as one op, which saves a pass over memory and two nodes.

use std::ops::Range;

use crate::backend::Kernel;
use crate::{DType, OrRaise, Result, Strided, Tensor, ZipOp, run_op};

impl Tensor {
    /// `self · weightᵀ + bias`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let (weight, bias) = (Tensor::from([[1.0, 2.0]]), Tensor::from([0.5]));
    /// assert_eq!(Tensor::from([[3.0, 4.0]]).linear(&weight, &bias).item(), 11.5);
    /// ```
    #[track_caller]
    pub fn linear(&self, weight: &Tensor, bias: &Tensor) -> Tensor {
        let fits = match (self.shape(), weight.shape()) {
            ([_, inputs], [outputs, same]) => inputs == same && bias.shape() == [*outputs],
            _ => false,
        };
        if !(fits && [self, weight, bias].iter().all(|x| x.dtype() == DType::F32)) {
            if self.dtype().is_half() && [weight, bias].iter().all(|x| x.dtype() == self.dtype()) {
                return (self.float().matmul_by_bands(&weight.t()) + bias).cast(self.dtype());
            }
            return self.matmul(&weight.transpose(0, 1)) + bias;
        }
        run_op("linear", &[self, weight, bias], || {
            let y = product(self, &transposed(weight))?;
            let rows = bias.broadcast_view(y.shape())?;
            Kernel::ZipAssign(ZipOp::Add).write((&y).into(), &[(&rows).into()])?;
            let (x, w) = (self.save(), weight.save());
            Ok(y.record("linear", [self, weight, bias], move |g, input| match input {
                0 => product(g, w.get()).or_raise(),
                1 => product(&transposed(g), x.get()).or_raise(),
                _ => g.sum_over(0),
            }))
        })
    }
}

/// The most weights that are widened at a time. As `f32`, so many stay in a core's cache.
const BAND: usize = 1 << 18;

impl Tensor {
    /// A product of dtypes that are only for storage. Its sums are in `f32` or `i64`.
    pub(super) fn matmul_widened(&self, other: &Tensor) -> Tensor {
        self.cast(self.dtype().for_arithmetic()).matmul_by_bands(other).cast(self.dtype())
    }

    fn matmul_by_bands(&self, narrow: &Tensor) -> Tensor {
        match *narrow.shape() {
            [depth, columns] if !self.needs_node(&[self, narrow]) => self
                .times_bands([depth, columns], |band| narrow.slice((.., band)).cast(self.dtype())),
            _ => self.matmul(&narrow.cast(self.dtype())),
        }
    }

    /// The product with a matrix of this shape, of which `widen` gives a band of columns at a time.
    /// So a large weight is never in memory at full width.
    pub(super) fn times_bands(
        &self,
        [depth, columns]: [usize; 2],
        widen: impl Fn(Range<usize>) -> Tensor,
    ) -> Tensor {
        let width = (BAND / depth.max(1)).max(1);
        let band = |first: usize| self.matmul(&widen(first..columns.min(first + width)));
        match columns <= width {
            true => band(0),
            false => Tensor::cat((0..columns).step_by(width).map(band), -1),
        }
    }
}

/// Untracked, and quicker than the op.
fn transposed(matrix: &Tensor) -> Tensor {
    matrix.layout.transpose(0, 1).map(|layout| matrix.with_layout(layout)).or_raise()
}

/// The same for two matrices that are known to fit.
fn product(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    stridewise_layout::so_far()?;
    let layout = Strided::row_major(&[a.shape()[0], b.shape()[1]])?;
    Kernel::Matmul.compute(layout, a.dtype(), [a.into(), b.into()])
}
