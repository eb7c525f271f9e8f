//! A kernel as data. Every op comes down to some of these, so a compiler need only write them down.

use serde::{Deserialize, Serialize};

use super::{Backend, Formula, Fused, Input, MapOp, Output, ReduceOp, ZipOp, launch};
use crate::state::is_tracing;
use crate::{DType, Result, Strided, Tensor, tape};

/// One call of a [`Backend`]. Each variant is the method of that name.
///
/// ```
/// # use stridewise_tensor::{Tensor, ZipOp, backend::Kernel};
/// let (x, out) = (Tensor::ones([2]), Tensor::zeros([2]));
/// Kernel::Zip(ZipOp::Add).write((&out).into(), &[(&x).into(), (&x).into()])?;
/// assert_eq!(out, &x * 2);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the methods say it all")]
pub enum Kernel {
    Copy,
    Map(MapOp),
    Zip(ZipOp),
    ZipAssign(ZipOp),
    AddScaled(f64),
    Formula(Formula),
    Reduce(ReduceOp),
    Matmul,
    Gather(usize),
    ScatterAdd(usize),
    Fused(Fused),
}

/// A tensor's storage, seen through a layout that fits in it.
#[derive(Clone, Copy)]
pub struct Seen<'a>(pub &'a Tensor, pub &'a Strided);

impl<'a> From<&'a Tensor> for Seen<'a> {
    #[inline]
    fn from(tensor: &'a Tensor) -> Seen<'a> {
        Seen(tensor, &tensor.layout)
    }
}

impl Kernel {
    /// Runs it on operands that keep the backend's rules, which nothing here checks. While a
    /// function is being traced, it is written down instead.
    #[inline]
    pub fn write(&self, out: Seen, inputs: &[Seen]) -> Result<()> {
        if is_tracing() {
            return tape::note(self, out, inputs);
        }
        match *inputs {
            [] => self.launch(out, [], 0),
            [x] => self.launch(out, [x], 1),
            [a, b] => self.launch(out, [a, b], 2),
            [first, ..] => {
                let padded = std::array::from_fn(|place| *inputs.get(place).unwrap_or(&first));
                self.launch::<{ Formula::MAX_INPUTS }>(out, padded, inputs.len())
            }
        }
    }

    #[inline]
    fn launch<const N: usize>(&self, out: Seen, inputs: [Seen; N], count: usize) -> Result<()> {
        launch([out.0], inputs.map(|input| input.0), |[locked], all| {
            let output = Output { layout: out.1, ..locked };
            self.call(&**out.0.device(), output, &relaid(all, inputs)[..count])
        })
    }

    /// A new tensor in `layout`, which has no gaps. Nobody else can see it yet, so it needs no lock.
    #[inline]
    pub(crate) fn compute<const N: usize>(
        &self,
        layout: Strided,
        dtype: DType,
        inputs: [Seen; N],
    ) -> Result<Tensor> {
        let device = inputs[0].0.device();
        if is_tracing() {
            let out = Tensor::hollow(device, dtype, layout);
            return tape::note(self, (&out).into(), &inputs).map(|()| out);
        }
        Tensor::filled_by(device, dtype, layout, |out| {
            launch([], inputs.map(|input| input.0), |[], all| {
                self.call(&**device, out, &relaid(all, inputs))
            })
        })
    }

    #[inline(always)]
    fn call(&self, on: &dyn Backend, out: Output, inputs: &[Input]) -> Result<()> {
        match *self {
            Kernel::Copy => on.copy(out, inputs[0]),
            Kernel::Map(op) => on.map(op, out, inputs[0]),
            Kernel::Zip(op) => on.zip(op, out, inputs[0], inputs[1]),
            Kernel::ZipAssign(op) => on.zip_assign(op, out, inputs[0]),
            Kernel::AddScaled(factor) => on.add_scaled(out, factor, inputs[0]),
            Kernel::Formula(ref formula) => on.formula(formula, out, inputs),
            Kernel::Reduce(op) => on.reduce(op, out, inputs[0]),
            Kernel::Matmul => on.matmul(out, inputs[0], inputs[1]),
            Kernel::Gather(axis) => on.gather(out, inputs[0], axis, inputs[1]),
            Kernel::ScatterAdd(axis) => on.scatter_add(out, inputs[0], axis, inputs[1]),
            Kernel::Fused(ref op) => on.fused(op, out, inputs),
        }
    }
}

#[inline(always)]
fn relaid<'a, const N: usize>(locked: [Input<'a>; N], seen: [Seen<'a>; N]) -> [Input<'a>; N] {
    std::array::from_fn(|place| Input { layout: seen[place].1, ..locked[place] })
}
