//! Between operands and the fused kernels, which take contiguous slices.

use fearless_simd::Level;
use stridewise_layout::{Plan, indices};

use super::conv::Convolution;
use super::microkernel::Float;
use super::{pool, softmax};
use crate::backend::{Fused, Input, Output};
use crate::dtype::with_number;
use crate::{DType, Result, Strided};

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
            match dtype {
                DType::F32 => slide::<f32>(level, op, padding, out, inputs),
                DType::F64 => slide::<f64>(level, op, padding, out, inputs),
                DType::Bool | DType::I64 => unreachable!("only floats are convolved here"),
            }
        }
    }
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
