//! The tensor library's kernels, as shaders.
//!
//! Each kernel turns its operands' layouts into a plan of loops, and hands a shader that plan as a
//! uniform. So one shader serves every shape and every stride, and is compiled only once.

mod cooperative;
mod elementwise;
mod formula;
mod fusions;
mod indexing;
mod job;
mod matmul;
mod narrow;
mod operand;
mod reduce;
mod rows;
mod tiles;
mod transfer;
mod trust;
mod weights;

use std::any::Any;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use stridewise_layout::{Result, Strided};
use stridewise_tensor::backend::{AdamStep, Backend, Buffer, Formula, Fused, Input, Output};
use stridewise_tensor::{DType, Device, MapOp, ReduceOp, ZipOp};

pub(crate) use self::elementwise::map_by;
use self::indexing::IndexErrors;
use self::job::Kernel;
pub(crate) use self::operand::Operand;
use self::trust::Trust;
pub(crate) use self::trust::Ways;
use crate::{Limits, Runner, Shader};

/// A device whose kernels are shaders, which `runner` runs. It has no `f64`.
pub fn device_on(name: &str, runner: impl Runner + 'static) -> Result<Device> {
    let (name, limits, index_errors) =
        (name.to_owned(), runner.limits(), Arc::new(IndexErrors::new(&runner)?));
    let (runner, shaders, trust) = (Arc::new(runner), Arc::default(), Arc::default());
    Ok(Device::new(Shaders {
        name,
        runner,
        limits,
        index_errors,
        shaders,
        trust,
        uses_vectors: true,
    }))
}

#[derive(Clone)]
pub(crate) struct Shaders {
    name: String,
    pub runner: Arc<dyn Runner>,
    pub limits: Limits,
    index_errors: Arc<IndexErrors>,
    /// By their text, and by whether their teams use subgroups.
    shaders: Arc<Mutex<FxHashMap<(Kernel, bool), Shader>>>,
    trust: Arc<Trust>,
    /// Whether a matmul loads four numbers at a time where it can.
    uses_vectors: bool,
}

fn operands_of(inputs: &[Input]) -> Vec<Operand> {
    inputs.iter().map(|&input| input.into()).collect()
}

impl Shaders {
    pub fn behind(device: &Device) -> Option<&Shaders> {
        (&**device as &dyn Any).downcast_ref()
    }
}

impl Backend for Shaders {
    fn name(&self) -> &str {
        &self.name
    }

    fn map(&self, op: MapOp, out: Output, x: Input) -> Result<()> {
        elementwise::map(self, op, [out.into(), x.into()])
    }

    fn zip(&self, op: ZipOp, out: Output, a: Input, b: Input) -> Result<()> {
        elementwise::zip(self, op, [out.into(), a.into(), b.into()])
    }

    fn reduce(&self, op: ReduceOp, out: Output, x: Input) -> Result<()> {
        reduce::reduce(self, op, [out.into(), x.into()])
    }

    fn matmul(&self, out: Output, a: Input, b: Input) -> Result<()> {
        matmul::matmul(self, [out.into(), a.into(), b.into()], None).map(drop)
    }

    fn copy(&self, out: Output, x: Input) -> Result<()> {
        elementwise::copy(self, [out.into(), x.into()])
    }

    fn gather(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        indexing::gather(self, [out.into(), x.into(), index.into()], axis)
    }

    fn scatter_add(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        indexing::scatter_add(self, [out.into(), x.into(), index.into()], axis)
    }

    fn upload(&self, host: Buffer) -> Result<Buffer> {
        transfer::upload(self, host)
    }

    fn download(&self, buffer: Buffer) -> Result<Buffer> {
        transfer::download(self, buffer)
    }

    fn allocate(&self, dtype: DType, count: u64) -> Result<Buffer> {
        transfer::allocate(self, dtype, count)
    }

    fn synchronize(&self) -> Result<()> {
        self.runner.wait()?;
        self.index_errors.raise(&*self.runner)
    }

    fn zip_assign(&self, op: ZipOp, out: Output, b: Input) -> Result<()> {
        elementwise::update(self, op, [out.into(), b.into()])
    }

    fn add_scaled(&self, out: Output, factor: f64, x: Input) -> Result<()> {
        elementwise::add_scaled(self, factor, [out.into(), x.into()])
    }

    fn formula(&self, terms: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        formula::run(self, terms, out.into(), &operands_of(inputs))
    }

    fn rows(&self, terms: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        let seen = Output { buffer: &mut *out.buffer, ..out }.into();
        match rows::run(self, terms, out.layout.rank() - 1, seen, &operands_of(inputs))? {
            true => Ok(()),
            false => terms.term_by_term(self, out, inputs),
        }
    }

    fn matmul_then(&self, terms: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        let (out, others) = (Operand::from(out), operands_of(&inputs[2..]));
        let operands = [out.clone(), inputs[0].into(), inputs[1].into()];
        match matmul::matmul(self, operands, Some((terms, &others)))? {
            true => Ok(()),
            false => formula::run(self, terms, out, &others),
        }
    }

    fn has_fused(&self, op: &Fused, dtype: DType, inputs: &[&Strided]) -> bool {
        fusions::suits(self, op, dtype, inputs)
    }

    fn fused(&self, op: &Fused, out: Output, inputs: &[Input]) -> Result<()> {
        fusions::run(self, op, out.into(), &operands_of(inputs))
    }

    fn adam(&self, step: &AdamStep, state: [Output; 3], gradient: Input) -> Result<bool> {
        let [parameter, mean, square] = state.map(Operand::from);
        fusions::adam(self, step, [parameter, mean, square, gradient.into()])
    }
}
