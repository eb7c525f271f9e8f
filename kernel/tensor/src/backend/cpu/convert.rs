//! From one dtype to another. A loop for each pair would be a hundred loops. So a dtype that is only
//! for storage converts to and from the one that it computes in, and other pairs take several steps.
//!
//! The plain loop is `copy` in `../reference.rs`.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use super::copy::Movable;
use super::{Cpu, walk};
use crate::backend::{Backend, Input, Output};
use crate::element::with_number;
use crate::{DType, Element, Result, Strided};

struct Job<'a> {
    level: Level,
    jobs: usize,
    out: Output<'a>,
    x: Input<'a>,
}

pub fn convert(cpu: &Cpu, jobs: usize, out: Output, x: Input) -> Result<()> {
    use DType::*;
    let (level, (from, to)) = (cpu.level, (x.dtype, out.dtype));
    let job = Job { level, jobs, out, x };
    match (from, to) {
        (F16, F32) => job.rows(&|out, x| cast_slice::<i16, f16>(x).convert_to_f32_slice(out)),
        (F32, F16) => job.rows(&|out, x| cast_slice_mut::<i16, f16>(out).convert_from_f32_slice(x)),
        (BF16, F32) => job.rows(&|out: &mut [f32], x: &[i16]| {
            // A `bf16` is the upper half of its `f32`.
            dispatch!(level, _ => each(out, x, |bits| f32::from_bits(u32::from(bits.cast_unsigned()) << 16)))
        }),
        (F32, BF16) => job.rows(&|out: &mut [i16], x| each(cast_slice_mut(out), x, bf16::from_f32)),
        (U8, I64) => job.rows(&|out: &mut [i64], x: &[u8]| each(out, x, i64::from)),
        (I8, I64) => job.rows(&|out: &mut [i64], x: &[u8]| each(out, cast_slice::<u8, i8>(x), i64::from)),
        (I16, I64) => job.rows(&|out: &mut [i64], x: &[i16]| each(out, x, i64::from)),
        (I32, I64) => job.rows(&|out: &mut [i64], x: &[f32]| each(out, cast_slice::<f32, i32>(x), i64::from)),
        (I64, U8 | I8) => job.rows(&|out, x: &[i64]| each(out, x, |it| it as u8)),
        (I64, I16) => job.rows(&|out, x: &[i64]| each(out, x, |it| it as i16)),
        (I64, I32) => job.rows(&|out: &mut [f32], x: &[i64]| each(cast_slice_mut(out), x, |it| it as i32)),
        (I64 | F32 | F64, I64 | F32 | F64) => with_number!(from, From => with_number!(to, To => job.plain::<To, From>())),
        (Bool, I64 | F32 | F64) => with_number!(to, To => job.plain::<To, bool>()),
        (I64 | F32 | F64, Bool) => with_number!(from, From => job.plain::<bool, From>()),
        (U8 | I8 | I16 | I32 | F16 | BF16, _) => job.by_way_of(cpu, from.for_arithmetic())?,
        (Bool | I64 | F32 | F64, _) => job.by_way_of(cpu, to.for_arithmetic())?,
    }
    Ok(())
}

#[inline(always)]
fn each<To, From: Copy>(out: &mut [To], x: &[From], convert: impl Fn(From) -> To) {
    out.iter_mut().zip(x).for_each(|(out, &x)| *out = convert(x));
}

type Row<'a, To, From> = &'a (dyn Fn(&mut [To], &[From]) + Sync);

impl Job<'_> {
    /// `To` and `From` need only have the widths of the two dtypes.
    fn rows<To: Movable, From: Movable>(self, convert: Row<To, From>) {
        walk::unary::<To, From>(self.level, self.jobs, (self.out, self.x), &|mut out, x| {
            (0..x.shape()[0]).for_each(|row| convert(out.row_mut(row), x.row(row)));
        });
    }

    fn plain<To: Movable, From: Movable>(self) {
        self.rows::<To, From>(&|out, x| each(out, x, |it| Element::from_scalar(it.into())));
    }

    fn by_way_of(self, cpu: &Cpu, dtype: DType) -> Result<()> {
        let layout = &Strided::dense_like([self.x.layout])?;
        let mut buffer = cpu.allocate(dtype, layout.count())?;
        cpu.copy(Output { buffer: &mut buffer, layout, dtype }, self.x)?;
        cpu.copy(self.out, Input { buffer: &buffer, layout, dtype })
    }
}
