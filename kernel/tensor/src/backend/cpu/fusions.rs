//! Between operands and the fused kernels, which take contiguous slices.

use std::cmp::Ordering;

use fearless_simd::{Level, dispatch};
use stridewise_layout::{Plan, indices};

use super::conv::Convolution;
use super::microkernel::Float;
use super::{pool, softmax, threads};
use crate::backend::{BlockFormat, Fused, Input, Number, Output};
use crate::element::{with_float, with_number};
use crate::{Result, Strided};

pub fn run(level: Level, op: &Fused, out: Output, inputs: &[Input]) -> Result<()> {
    let x = inputs[0];
    match (op, x.dtype) {
        (&Fused::Softmax { axis, logarithm }, _) => {
            softmax::rows(
                level,
                logarithm,
                x.layout.shape()[axis],
                out.contiguous(),
                x.contiguous(),
            );
            Ok(())
        }
        (Fused::WindowWinners(windows), _) => window_winners(level, out, x, windows),
        (&(Fused::Convolve { padding } | Fused::WeightGradient { padding }), dtype) => {
            with_float!(dtype, T => slide::<T>(level, op, padding, out, inputs))
        }
        (&Fused::Argsort { descending }, dtype) => {
            let length = x.layout.shape()[x.layout.rank() - 1];
            with_number!(dtype, T => argsort::<T>(out.contiguous(), x.contiguous(), length, descending));
            Ok(())
        }
        (&Fused::Dequantize(format), _) => {
            dequantize(level, format, out.contiguous(), x.contiguous());
            Ok(())
        }
    }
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
    let weights = out.as_chunks_mut().0;
    let each = weights.len().div_ceil(jobs);
    let parts = weights.chunks_mut(each).zip(bytes.chunks(each * format.bytes()));
    threads::for_each(parts, |(weights, bytes)| {
        dispatch!(level, _ => for (weights, block) in weights.iter_mut().zip(bytes.chunks(format.bytes())) {
            format.decode(block, weights);
        })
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
