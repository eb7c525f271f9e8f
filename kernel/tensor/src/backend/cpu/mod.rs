//! The fast backend. Its kernels have no `unsafe`, and rest on three ideas:
//!
//! - A `Plan` turns any strides into blocks, and `walk.rs` hands those on as plain rows.
//! - A loop over plain rows is compiled once for each instruction set (`loops.rs`), and the widest
//!   that the processor has is chosen at run time.
//! - Large work is cut into jobs that own their part of the output (`threads.rs`).
//!
//! Read `../reference.rs` first. It computes the same, with one plain loop for each kernel.

mod adam;
mod conv;
mod convert;
mod copy;
mod curves;
mod dots;
mod formula;
mod fusions;
mod indexing;
mod loops;
pub(crate) mod matmul;
mod microkernel;
mod pool;
mod reduce;
mod reduce_rows;
mod softmax;
pub(crate) mod threads;
pub(crate) mod walk;

use fearless_simd::Level;
use stridewise_trace::Off;

use super::memory::Memory;
use super::{
    AdamStep, Backend, Buffer, Formula, Fused, Input, MapOp, Output, ReduceOp, Reference, ZipOp,
};
use crate::element::{with_element, with_float, with_number, with_width};
use crate::{DType, Element, Result, Strided};

/// The fewest elements of cheap work for a job.
pub(crate) const WORTH_SHARING: usize = 1 << 15;

pub(crate) struct Cpu {
    name: &'static str,
    level: Level,
}

impl Cpu {
    pub fn best() -> Cpu {
        Cpu { name: "cpu", level: Level::new() }
    }

    pub fn every_level() -> Vec<Cpu> {
        let best = Level::new();
        let narrower: Vec<(&str, Option<Level>)> = vec![
            #[cfg(target_arch = "x86_64")]
            ("cpu-avx2", best.as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "x86_64")]
            ("cpu-sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(target_arch = "x86_64")]
            ("cpu-sse2", best.as_sse2().map(Level::Sse2)),
        ];
        let narrower =
            narrower.into_iter().filter_map(|(name, level)| Some(Cpu { name, level: level? }));
        let mut all: Vec<_> =
            [Cpu { name: "cpu", level: best }].into_iter().chain(narrower).collect();
        all.dedup_by_key(|cpu| std::mem::discriminant(&cpu.level));
        all
    }
}

/// The jobs for an elementwise op, whose elements each `cost` so many additions.
fn jobs(layout: &Strided, cost: usize) -> usize {
    threads::jobs_for(layout.count() as usize, WORTH_SHARING / cost)
}

impl Backend for Cpu {
    fn name(&self) -> &str {
        self.name
    }

    fn map(&self, op: MapOp, out: Output, x: Input) -> Result<()> {
        let cost = if matches!(op, MapOp::Neg | MapOp::Relu | MapOp::Abs) { 1 } else { 4 };
        let (level, jobs) = (self.level, jobs(out.layout, cost));
        match out.dtype == DType::F32 {
            true => walk::unary(level, jobs, (out, x), &|out, x| curves::map(level, op, out, x)),
            false => with_number!(out.dtype, T => {
                walk::unary::<T, T>(level, jobs, (out, x), &|out, x| loops::map(level, op, out, x))
            }),
        }
        Ok(())
    }

    fn zip(&self, op: ZipOp, out: Output, a: Input, b: Input) -> Result<()> {
        let (level, jobs) = (self.level, jobs(out.layout, 1));
        with_number!(out.dtype, T => {
            walk::binary::<T>(level, jobs, (out, a, b), &|out, a, b| loops::zip(level, op, out, a, b))
        });
        Ok(())
    }

    fn zip_assign(&self, op: ZipOp, out: Output, b: Input) -> Result<()> {
        let (level, jobs) = (self.level, jobs(out.layout, 1));
        with_number!(out.dtype, T => {
            walk::unary::<T, T>(level, jobs, (out, b), &|out, b| loops::zip_assign(level, op, out, b))
        });
        Ok(())
    }

    fn add_scaled(&self, out: Output, factor: f64, x: Input) -> Result<()> {
        let (level, jobs) = (self.level, jobs(out.layout, 1));
        with_number!(out.dtype, T => {
            let factor = T::from_scalar(factor.into());
            walk::unary(level, jobs, (out, x), &|out, x| loops::add_scaled(level, factor, out, x))
        });
        Ok(())
    }

    fn reduce(&self, op: ReduceOp, out: Output, x: Input) -> Result<()> {
        with_number!(out.dtype, T => reduce::reduce::<T>(self.level, op, out, x));
        Ok(())
    }

    fn matmul(&self, out: Output, a: Input, b: Input) -> Result<()> {
        match out.dtype.is_float() {
            true => with_float!(out.dtype, T => matmul::batched::<T>(self.level, out, a, b)),
            false => Reference.matmul(out, a, b)?,
        }
        Ok(())
    }

    fn copy(&self, out: Output, x: Input) -> Result<()> {
        let (level, jobs) = (self.level, jobs(out.layout, 1));
        if out.dtype != x.dtype {
            return convert::convert(self, jobs, out, x);
        }
        with_width!(out.dtype, T => walk::copy_all::<T>(level, Off, jobs, out.typed(), x.typed()));
        Ok(())
    }

    fn gather(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        with_width!(out.dtype, T => indexing::gather::<T>(out, x, axis, index))
    }

    fn scatter_add(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        with_number!(out.dtype, T => indexing::scatter_add::<T>(out, x, axis, index))
    }

    fn allocate(&self, dtype: DType, count: u64) -> Result<Buffer> {
        with_element!(dtype, T => {
            Ok(Buffer(Box::new(Memory::<T>::stale(Buffer::affordable::<T>(count)?))))
        })
    }

    fn formula(&self, terms: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        let how = (self.level, jobs(out.layout, terms.op_names().count().clamp(1, 4)));
        match out.dtype == DType::F32 {
            true => formula::run(how, (terms, curves::map), out, inputs),
            false => {
                with_number!(out.dtype, T => formula::run(how, (terms, loops::map::<T>), out, inputs))
            }
        }
        Ok(())
    }

    fn has_fused(&self, op: &Fused, dtype: DType, shape: &[usize]) -> bool {
        match *op {
            Fused::Softmax { axis, .. } => dtype == DType::F32 && axis + 1 == shape.len(),
            Fused::Convolve { .. }
            | Fused::WeightGradient { .. }
            | Fused::WindowWinners(_)
            | Fused::Argsort { .. }
            | Fused::Dequantize(_) => true,
        }
    }

    fn fused(&self, op: &Fused, out: Output, inputs: &[Input]) -> Result<()> {
        fusions::run(self.level, op, out, inputs)
    }

    fn adam(&self, step: &AdamStep, state: [Output; 3], gradient: Input) -> Result<bool> {
        adam::fused(self.level, step, state, gradient);
        Ok(true)
    }
}
