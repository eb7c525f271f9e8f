//! The fast backend. Its kernels have no `unsafe`, and rest on three ideas:
//!
//! - A `Plan` turns any strides into blocks, and `walk.rs` hands those on as plain rows.
//! - A loop over plain rows is compiled once for each instruction set (`loops.rs`), and the widest
//!   that the processor has is chosen at run time.
//! - Large work is cut into jobs that own their part of the output (`threads.rs`).
//!
//! Read `../reference.rs` first. It computes the same, with one plain loop for each kernel.

mod adam;
pub(crate) mod attention;
mod conv;
mod convert;
mod copy;
mod curves;
mod dots;
mod dropout;
mod formula;
mod fusions;
mod indexing;
mod interpreter;
mod loops;
pub(crate) mod matmul;
mod microkernel;
mod narrow_linear;
mod norm;
mod pool;
mod reduce;
mod reduce_rows;
mod softmax;
pub(crate) mod threads;
pub(crate) mod walk;

use fearless_simd::Level;
use stridewise_trace::Off;

use self::interpreter::{Curved, Recipe};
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

    fn recipe<'a, T: Curved>(&self, formula: &'a Formula) -> Recipe<'a, T> {
        Recipe { level: self.level, formula, map: T::MAP }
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
        with_number!(out.dtype, T => {
            walk::unary::<T, T>(level, jobs, (out, x), &|out, x| T::MAP(level, op, out, x))
        });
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
            true => {
                with_float!(out.dtype, T => matmul::batched::<T>(self.level, out, &[a, b], None))
            }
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
        let jobs = jobs(out.layout, terms.op_names().count().clamp(1, 4));
        with_number!(out.dtype, T => formula::elementwise::<T>(self.recipe(terms), jobs, out, inputs));
        Ok(())
    }

    fn rows(&self, terms: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        if !out.dtype.is_float() {
            return terms.term_by_term(self, out, inputs);
        }
        with_float!(out.dtype, T => formula::rows::<T>(self.recipe(terms), jobs(inputs[0].layout, 4), out, inputs));
        Ok(())
    }

    fn matmul_then(&self, terms: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        with_float!(out.dtype, T => matmul::batched::<T>(self.level, out, inputs, Some(self.recipe(terms))));
        Ok(())
    }

    fn has_fused(&self, op: &Fused, dtype: DType, inputs: &[&Strided]) -> bool {
        fusions::exists(op, dtype, inputs)
    }

    fn fused(&self, op: &Fused, out: Output, inputs: &[Input]) -> Result<()> {
        fusions::run(self.level, op, out, inputs)
    }

    fn adam(&self, step: &AdamStep, state: [Output; 3], gradient: Input) -> Result<bool> {
        adam::fused(self.level, step, state, gradient);
        Ok(true)
    }
}
