//! Ops for which a backend may have one kernel. Where it has none, they are composed of other ops,
//! and those formulas, which stand beside each op, say what such a kernel must compute.

use stridewise_layout::so_far;

use crate::backend::{Fused, Kernel};
use crate::{Result, Strided, Tensor};

impl Fused {
    /// Whether the backend has this kernel for such inputs.
    pub(crate) fn exists_for<const N: usize>(&self, inputs: [&Tensor; N]) -> bool {
        let layouts = inputs.map(Tensor::layout);
        !layouts.iter().any(|layout| layout.is_empty())
            && inputs[0].device().has_fused(self, inputs[0].dtype(), &layouts)
    }

    /// By the backend's own kernel if it has one, and otherwise by `compose`. The result is untracked.
    pub(crate) fn apply<const N: usize>(
        &self,
        inputs: [&Tensor; N],
        compose: impl FnOnce([&Tensor; N]) -> Result<Tensor>,
    ) -> Result<Tensor> {
        so_far()?;
        match self.exists_for(inputs) {
            true => self.run(inputs),
            false => compose(inputs.map(Tensor::detach).each_ref()).map(|result| result.detach()),
        }
    }

    /// By a kernel that exists. The inputs may have any strides.
    pub(crate) fn run<const N: usize>(&self, inputs: [&Tensor; N]) -> Result<Tensor> {
        so_far()?;
        let (shape, dtype) = self.result(inputs[0].dtype(), &inputs.map(Tensor::shape));
        let mut copies = [const { None }; N];
        for (copy, input) in copies.iter_mut().zip(inputs) {
            if !(input.is_contiguous() || self.takes_any_strides()) {
                *copy = Some(input.row_major_copy(input.dtype())?);
            }
        }
        let inputs: [_; N] =
            std::array::from_fn(|n| copies[n].as_ref().unwrap_or(inputs[n]).into());
        Kernel::Fused(self.clone()).compute(Strided::row_major(&shape)?, dtype, inputs)
    }
}
