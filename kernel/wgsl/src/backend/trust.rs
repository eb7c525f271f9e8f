//! Subgroups and matrix instructions differ from GPU to GPU, and their drivers are young. So each is
//! used only after its kernel has given the plain one's answer on this very device.

use std::sync::{Arc, OnceLock};

use stridewise_layout::{Result, Strided};
use stridewise_tensor::backend::Buffer;
use stridewise_tensor::{DType, Element, ReduceOp, Scalar, f16};

use super::transfer::upload;
use super::{Operand, Shaders, cooperative, matmul, reduce};

/// Which of the faster ways a device takes. Each is found out when it is first wanted.
#[derive(Default)]
pub struct Trust {
    subgroups: OnceLock<bool>,
    matrices: OnceLock<bool>,
}

/// A choice of the faster ways.
#[derive(Clone, Copy, Default)]
pub struct Ways {
    pub vectors: bool,
    pub subgroups: bool,
    pub matrices: bool,
}

impl Shaders {
    /// The same device, held to these ways without a trial.
    pub fn held_to(&self, ways: Ways) -> Shaders {
        let trust = Trust { subgroups: ways.subgroups.into(), matrices: ways.matrices.into() };
        Shaders { trust: Arc::new(trust), uses_vectors: ways.vectors, ..self.clone() }
    }

    pub fn uses_subgroups(&self) -> bool {
        *self
            .trust
            .subgroups
            .get_or_init(|| self.limits.subgroup_size > 0 && self.sums_agree() == Ok(true))
    }

    pub fn uses_matrices(&self) -> bool {
        *self
            .trust
            .matrices
            .get_or_init(|| self.limits.matrix_side > 0 && self.products_agree() == Ok(true))
    }

    fn sums_agree(&self) -> Result<bool> {
        let x = self.small_integers::<f32>([3, 1500])?;
        self.agree(Ways { subgroups: true, ..Ways::default() }, [3, 1], |on, out, _| {
            reduce::reduce(on, ReduceOp::Sum, [out, x.clone()])
        })
    }

    fn products_agree(&self) -> Result<bool> {
        let shapes = [[128, 64], [64, 192]];
        let (a, b) =
            (self.small_integers::<f16>(shapes[0])?, self.small_integers::<f16>(shapes[1])?);
        let wide = (self.small_integers::<f32>(shapes[0])?, self.small_integers::<f32>(shapes[1])?);
        self.agree(Ways { matrices: true, ..Ways::default() }, [128, 192], |on, out, is_plain| {
            match is_plain {
                true => matmul::matmul(on, [out, wide.0.clone(), wide.1.clone()], None).map(drop),
                false => cooperative::multiply(on, &[out, a.clone(), b.clone()]),
            }
        })
    }

    /// Whether `kernel` writes the same in these `ways` as in the plain ones.
    fn agree(
        &self,
        ways: Ways,
        shape: [usize; 2],
        kernel: impl Fn(&Shaders, Operand, bool) -> Result<()>,
    ) -> Result<bool> {
        let results = [(ways, false), (Ways::default(), true)].map(|(ways, is_plain)| {
            // A buffer from the pool might hold the right answer already.
            let out = self.small_integers::<f32>(shape)?;
            kernel(&self.held_to(ways), out.clone(), is_plain)?;
            self.runner.read(&out.window.memory, out.layout.count())
        });
        Ok(results[0].clone()? == results[1].clone()?)
    }

    /// With these, no sum rounds, in whatever order it is taken.
    fn small_integers<T: Element>(&self, shape: [usize; 2]) -> Result<Operand> {
        let number = |at: usize| T::from_scalar(Scalar::Int((at * at % 251 % 13) as i64 + 1));
        let buffer = upload(self, Buffer::new((0..shape[0] * shape[1]).map(number).collect()))?;
        let dtype: DType = T::DTYPE;
        Ok(Operand::new(&buffer, Strided::row_major(&shape)?, dtype))
    }
}
