//! The fast backend. It has no `unsafe`, and rests on three ideas:
//!
//! - A `Plan` turns any strides into long runs, and `walk.rs` hands those on as plain slices.
//! - A loop over plain slices is compiled once for each instruction set (`loops.rs`), and the
//!   widest that the processor has is chosen at run time.
//! - Large work is halved, again and again, for rayon's threads.

mod adam;
mod indexing;
mod loops;
mod matmul;
mod microkernel;
mod reduce;
mod walk;

use fearless_simd::Level;

use super::{AdamStep, Backend, Input, MapOp, Output, ReduceOp, Reference, ZipOp};
use crate::dtype::{with_element, with_number};
use crate::{DType, Element, Result, Tensor};

/// Waking a thread costs about as much as this many elements of cheap work.
const WORTH_SHARING: u64 = 1 << 18;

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

impl Backend for Cpu {
    fn name(&self) -> &str {
        self.name
    }

    fn map(&self, op: MapOp, out: Output, x: Input) -> Result<()> {
        with_number!(out.dtype, T => {
            walk::unary::<T, T>(out, x, &|out, x| loops::map(self.level, op, out, x))
        });
        Ok(())
    }

    fn zip(&self, op: ZipOp, out: Output, a: Input, b: Input) -> Result<()> {
        with_number!(out.dtype, T => {
            walk::binary::<T>(out, a, b, &|out, a, b| loops::zip(self.level, op, out, a, b))
        });
        Ok(())
    }

    fn zip_assign(&self, op: ZipOp, out: Output, b: Input) -> Result<()> {
        with_number!(out.dtype, T => {
            walk::unary::<T, T>(out, b, &|out, b| loops::zip_assign(self.level, op, out, b))
        });
        Ok(())
    }

    fn reduce(&self, op: ReduceOp, out: Output, x: Input) -> Result<()> {
        with_number!(out.dtype, T => reduce::reduce::<T>(self.level, op, out, x))
    }

    fn matmul(&self, out: Output, a: Input, b: Input) -> Result<()> {
        match out.dtype {
            DType::F32 => matmul::batched::<f32>(self.level, out, a, b),
            DType::F64 => matmul::batched::<f64>(self.level, out, a, b),
            DType::I64 | DType::Bool => Reference.matmul(out, a, b),
        }
    }

    fn copy(&self, out: Output, x: Input) -> Result<()> {
        if out.dtype == x.dtype {
            with_element!(out.dtype, T => walk::unary::<T, T>(out, x, &<[T]>::copy_from_slice));
        } else {
            with_element!(out.dtype, To => with_element!(x.dtype, From => {
                walk::unary::<To, From>(out, x, &|out, x| {
                    out.iter_mut().zip(x).for_each(|(out, &x)| *out = To::from_scalar(x.into()));
                })
            }));
        }
        Ok(())
    }

    fn gather(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        with_element!(out.dtype, T => indexing::gather::<T>(out, x, axis, index))
    }

    fn scatter_add(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        with_number!(out.dtype, T => indexing::scatter_add::<T>(out, x, axis, index))
    }

    fn adam(&self, step: &AdamStep, state: [&Tensor; 3], gradient: &Tensor) -> Result<()> {
        let is_plain = |tensor: &Tensor| {
            tensor.dtype() == DType::F32
                && tensor.is_contiguous()
                && tensor.shape() == gradient.shape()
        };
        if is_plain(gradient) && state.into_iter().all(is_plain) && gradient.numel() > 0 {
            adam::fused(self.level, step, state, gradient)
        } else {
            step.compose(state, gradient)
        }
    }
}
