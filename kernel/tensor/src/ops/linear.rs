//! A linear layer's product and sum as one op, which saves a pass over memory and two nodes.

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
