//! The tensor library's kernels, as shaders.
//!
//! Each kernel turns its operands' layouts into a plan of loops, and hands a shader that plan as a
//! uniform. So one shader serves every shape and every stride, and is compiled only once.

mod elementwise;
mod formula;
mod fusions;
mod indexing;
mod job;
mod matmul;
mod narrow;
mod operand;
mod reduce;
mod transfer;

use std::any::Any;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use stridewise_layout::Result;
use stridewise_tensor::backend::{AdamStep, Backend, Buffer, Formula, Fused, Input, Output};
use stridewise_tensor::{DType, Device, MapOp, ReduceOp, ZipOp};

pub(crate) use self::elementwise::map_by;
use self::indexing::IndexErrors;
use self::job::Kernel;
pub(crate) use self::operand::Operand;
use crate::{Limits, Runner, Shader};

/// A device whose kernels are shaders, which `runner` runs. It has no `f64`.
pub fn device_on(name: &str, runner: impl Runner + 'static) -> Result<Device> {
    let (name, limits, index_errors) =
        (name.to_owned(), runner.limits(), IndexErrors::new(&runner)?);
    let (runner, shaders) = (Box::new(runner), Mutex::default());
    Ok(Device::new(Shaders { name, runner, limits, index_errors, shaders }))
}

pub(crate) struct Shaders {
    name: String,
    pub runner: Box<dyn Runner>,
    pub limits: Limits,
    index_errors: IndexErrors,
    shaders: Mutex<FxHashMap<Kernel, Shader>>,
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
        matmul::matmul(self, [out.into(), a.into(), b.into()])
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
        formula::run(self, terms, out.into(), inputs)
    }

    fn has_fused(&self, op: &Fused, dtype: DType, shape: &[usize]) -> bool {
        dtype == DType::F32 && fusions::suits(self, op, shape)
    }

    fn fused(&self, op: &Fused, out: Output, inputs: &[Input]) -> Result<()> {
        fusions::run(self, op, out.into(), inputs[0].into())
    }

    fn adam(&self, step: &AdamStep, state: [Output; 3], gradient: Input) -> Result<bool> {
        let [parameter, mean, square] = state.map(Operand::from);
        fusions::adam(self, step, [parameter, mean, square, gradient.into()])
    }
}
