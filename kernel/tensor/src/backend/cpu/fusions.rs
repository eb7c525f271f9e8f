//! Between operands and the fused kernels, most of which take contiguous slices.

use std::cmp::Ordering;

use bytemuck::cast_slice;
use fearless_simd::Level;
use stridewise_layout::{Plan, indices};

use super::conv::Convolution;
use super::microkernel::Float;
use super::narrow_linear::{self, Stored};
use super::norm::{self, Norm};
use super::{attention, dropout, pool, softmax, threads};
use crate::backend::{BlockFormat, Fused, Input, Number, Output};
use crate::element::{with_float, with_number};
use crate::{DType, Error, Result, Strided};

/// A browser must download each kernel, and its tensors are too small to gain from these.
#[inline(always)]
fn is_left_out(op: &Fused) -> bool {
    cfg!(target_arch = "wasm32")
        && matches!(
            op,
            Fused::Attention { .. }
                | Fused::AttentionGradients { .. }
                | Fused::Dropout { .. }
                | Fused::NarrowLinear(_)
                | Fused::Normalize { .. }
                | Fused::Softmax { .. }
        )
}

/// Whether there is a kernel for inputs of these layouts, of which the first has `dtype`.
pub fn exists(op: &Fused, dtype: DType, inputs: &[&Strided]) -> bool {
    let shape = inputs[0].shape();
    match *op {
        _ if is_left_out(op) => false,
        Fused::Softmax { axis, .. } => {
            dtype == DType::F32 && axis + 1 == shape.len() && shape[axis] >= softmax::SHORTEST
        }
        Fused::Dropout { .. } | Fused::Attention { .. } | Fused::AttentionGradients { .. } => {
            dtype == DType::F32
        }
        Fused::Normalize { .. } => {
            let is_row = |part: &&Strided| part.rank() == 1 && shape.ends_with(part.shape());
            dtype == DType::F32
                && inputs[1..].iter().all(is_row)
                && norm::LENGTHS.contains(&inputs[1].shape()[0])
        }
        Fused::NarrowLinear(format) => format.is_some() || dtype.is_half(),
        Fused::Convolve { .. }
        | Fused::WeightGradient { .. }
        | Fused::WindowWinners(_)
        | Fused::Argsort { .. }
        | Fused::Dequantize(_) => true,
        Fused::Slide(..) | Fused::HalfProduct => false,
    }
}

pub fn run(level: Level, op: &Fused, out: Output, inputs: &[Input]) -> Result<()> {
    let (x, length) = (inputs[0], |input: Input| input.layout.shape()[input.layout.rank() - 1]);
    let refusal = || Error::unsupported(format!("a CPU has no such kernel for {}", op.name()));
    match *op {
        _ if is_left_out(op) => return Err(refusal()),
        Fused::Softmax { logarithm, .. } => {
            softmax::rows(level, logarithm, length(x), out.contiguous(), x.contiguous());
        }
        Fused::WindowWinners(ref windows) => window_winners(level, out, x, windows)?,
        Fused::Convolve { padding } | Fused::WeightGradient { padding } => {
            with_float!(x.dtype, T => slide::<T>(level, op, padding, out, inputs))?;
        }
        Fused::Argsort { descending } => {
            with_number!(x.dtype, T => argsort::<T>(out.contiguous(), x.contiguous(), length(x), descending));
        }
        Fused::Dequantize(format) => dequantize(level, format, out.contiguous(), x.contiguous()),
        Fused::NarrowLinear(format) => {
            let (stored, weight) = match (format, x.dtype) {
                (Some(format), _) => (Stored::Blocks(format), x.contiguous()),
                (None, DType::F16) => (Stored::F16, cast_slice::<i16, u8>(x.contiguous())),
                (None, _) => (Stored::Bf16, cast_slice::<i16, u8>(x.contiguous())),
            };
            let (depth, x) = (length(inputs[1]), inputs[1].contiguous());
            narrow_linear::run(level, stored, depth, out.contiguous(), x, weight);
        }
        Fused::Normalize { is_centred, epsilon } => {
            let (weight, bias) =
                (inputs[1].contiguous(), inputs.get(2).map(|bias| bias.contiguous()));
            Norm { is_centred, epsilon: epsilon as f32, weight, bias }.run(
                level,
                out.contiguous(),
                x.contiguous(),
            );
        }
        Fused::Dropout { rate } => {
            dropout::run(level, rate, inputs[1].contiguous()[0], out.contiguous(), x.contiguous());
        }
        Fused::Attention { earlier, .. } => {
            attention::forward(
                level,
                earlier,
                out.contiguous(),
                std::array::from_fn(|it| inputs[it]),
            );
        }
        Fused::AttentionGradients { earlier } => {
            attention::gradients(
                level,
                earlier,
                out.contiguous(),
                std::array::from_fn(|it| inputs[it]),
            );
        }
        Fused::Slide(..) | Fused::HalfProduct => return Err(refusal()),
    }
    Ok(())
}

fn argsort<T: Number>(out: &mut [i64], x: &[T], length: usize, descending: bool) {
    let is_nan = |value: T| value.partial_cmp(&value).is_none();
    for (order, row) in out.chunks_mut(length).zip(x.chunks(length)) {
        sort_positions(order, descending, &|a, b| {
            row[a].partial_cmp(&row[b]).unwrap_or_else(|| is_nan(row[a]).cmp(&is_nan(row[b])))
        });
    }
}

/// It is not generic, since the standard library's sort is a lot of code.
fn sort_positions(order: &mut [i64], descending: bool, compare: &dyn Fn(usize, usize) -> Ordering) {
    order.iter_mut().zip(0..).for_each(|(slot, position)| *slot = position);
    order.sort_unstable_by(|&a, &b| {
        let [first, second] = if descending { [b, a] } else { [a, b] };
        compare(first as usize, second as usize).then(a.cmp(&b))
    });
}

fn dequantize(level: Level, format: BlockFormat, out: &mut [f32], bytes: &[u8]) {
    let jobs = threads::jobs_for(out.len(), super::WORTH_SHARING);
    let each = (out.len() / BlockFormat::WEIGHTS).div_ceil(jobs);
    let parts =
        out.chunks_mut(each * BlockFormat::WEIGHTS).zip(bytes.chunks(each * format.bytes()));
    threads::for_each(parts, |(out, bytes)| {
        narrow_linear::widen(level, Stored::Blocks(format), out, bytes)
    });
}

fn last_two(layout: &Strided) -> [usize; 2] {
    *layout.shape().last_chunk().expect("images have two sides")
}

/// A convolution, or the gradient of its weight.
fn slide<T: Float>(
    level: Level,
    op: &Fused,
    padding: [usize; 2],
    out: Output,
    inputs: &[Input],
) -> Result<()> {
    let (x, is_forward) = (inputs[0].layout, matches!(op, Fused::Convolve { .. }));
    let weight = if is_forward { inputs[1].layout } else { out.layout };
    let (examples, channels, filters) = (x.shape()[0], x.shape()[1], weight.shape()[0]);
    let (sides, window) = (last_two(x), last_two(weight));
    let sizes = Convolution { level, examples, channels, filters, sides, window, padding };
    let (out, values) = (out.contiguous::<T>(), |number: usize| inputs[number].contiguous::<T>());
    if is_forward {
        sizes.forward(out, values(0), values(1), values(2));
        return Ok(());
    }
    sizes.weight_gradient(out, values(0), values(1));
    // Windows that wrap around are cancelled by a gradient of 0, but 0 · ∞ does not cancel.
    if out.iter().any(|sum| sum.partial_cmp(sum).is_none()) {
        plain_weight_gradient(out, weight, [inputs[0], inputs[1]], padding);
    }
    Ok(())
}

/// The definition: each weight's gradient sums the pixels that it met, times their outputs' gradients.
fn plain_weight_gradient<T: Float>(
    out: &mut [T],
    weight: &Strided,
    [x, g]: [Input; 2],
    padding: [usize; 2],
) {
    let (pixels, gradients) = (x.contiguous::<T>(), g.contiguous::<T>());
    let ([examples, channels], [height, width]) =
        ([0, 1].map(|it| x.layout.shape()[it]), last_two(x.layout));
    let (filters, [down, across]) = (weight.shape()[0], last_two(g.layout));
    for (sum, tap) in out.iter_mut().zip(indices(weight.shape())) {
        *sum = T::ZERO;
        for (example, i) in (0..examples).flat_map(|example| (0..down).map(move |i| (example, i))) {
            for j in 0..across {
                let (row, column) =
                    ((i + tap[2]).wrapping_sub(padding[0]), (j + tap[3]).wrapping_sub(padding[1]));
                let pixel = match row < height && column < width {
                    true => pixels[((example * channels + tap[1]) * height + row) * width + column],
                    false => T::ZERO,
                };
                *sum = sum.plus(
                    pixel.times(gradients[((example * filters + tap[0]) * down + i) * across + j]),
                );
            }
        }
    }
}

fn window_winners(level: Level, out: Output, planes: Input, windows: &[Strided; 2]) -> Result<()> {
    let [corners, places] = windows.each_ref().map(|layout| -> Result<_> {
        let (mut offsets, dense) = (Vec::new(), Strided::row_major(layout.shape()));
        offsets.resize(layout.count() as usize, 0);
        Plan::new([&dense?, layout]).for_each_run(|run| {
            for step in 0..run.length {
                offsets[run.offset(0, step) as usize] = run.offset(1, step) as usize;
            }
        });
        Ok(offsets)
    });
    let (corners, places, [_, plane]) = (corners?, places?, last_two(planes.layout));
    with_number!(planes.dtype, T => {
        pool::winners::<T>(level, out.contiguous(), (planes.contiguous(), plane), [&corners, &places])
    });
    Ok(())
}
