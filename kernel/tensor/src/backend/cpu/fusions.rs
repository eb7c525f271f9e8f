//! Between tensors and the fused kernels, which take contiguous slices.

use fearless_simd::Level;
use stridewise_layout::Plan;

use super::conv::Convolution;
use super::microkernel::Float;
use super::{pool, softmax};
use crate::backend::fused;
use crate::dtype::with_number;
use crate::{Element, Result, Strided, Tensor};

/// A new tensor of `shape`, which `kernel` fills from contiguous forms of `inputs`.
fn compute<Out: Element, In: Element, const N: usize>(
    shape: &[usize],
    inputs: [&Tensor; N],
    kernel: impl FnOnce(&mut [Out], [&[In]; N]),
) -> Result<Tensor> {
    let copy = |x: &&Tensor| (!x.is_contiguous()).then(|| x.row_major_copy(x.dtype())).transpose();
    let mut copies = [const { None }; N];
    for (slot, input) in copies.iter_mut().zip(&inputs) {
        *slot = copy(input)?;
    }
    let inputs: [_; N] =
        std::array::from_fn(|number| copies[number].as_ref().unwrap_or(inputs[number]));
    Tensor::compute(Strided::row_major(shape)?, Out::DTYPE, inputs, |_, out, inputs| {
        kernel(out.contiguous(), inputs.map(|input| input.contiguous()));
        Ok(())
    })
}

pub fn softmax(level: Level, x: &Tensor, logarithm: bool) -> Result<Tensor> {
    let length = x.shape()[x.rank() - 1];
    compute(x.shape(), [x], |out, [x]| softmax::rows(level, logarithm, length, out, x))
}

fn sizes(
    level: Level,
    x: &Tensor,
    filters: usize,
    window: [usize; 2],
    padding: [usize; 2],
) -> Convolution {
    let (examples, channels) = (x.shape()[0], x.shape()[1]);
    Convolution { level, examples, channels, filters, sides: last_two(x), window, padding }
}

fn last_two(x: &Tensor) -> [usize; 2] {
    *x.shape().last_chunk().expect("pictures have two sides")
}

pub fn convolve<T: Float>(
    level: Level,
    inputs: [&Tensor; 3],
    padding: [usize; 2],
) -> Result<Tensor> {
    let [x, weight, _] = inputs;
    let sizes = sizes(level, x, weight.shape()[0], last_two(weight), padding);
    let shape = [[sizes.examples, sizes.filters], sizes.out_sides()].concat();
    compute(&shape, inputs, |out, [x, weight, bias]| sizes.forward::<T>(out, x, weight, bias))
}

pub fn weight_gradient<T: Float>(
    level: Level,
    inputs: [&Tensor; 2],
    padding: [usize; 2],
) -> Result<Tensor> {
    let [x, gradient] = inputs;
    let window = [0, 1].map(|k| last_two(x)[k] + 2 * padding[k] + 1 - last_two(gradient)[k]);
    let sizes = sizes(level, x, gradient.shape()[1], window, padding);
    let (shape, mut has_nan) = ([[sizes.filters, sizes.channels], window].concat(), false);
    let result = compute(&shape, inputs, |out: &mut [T], [x, gradient]| {
        sizes.weight_gradient(out, x, gradient);
        has_nan = out.iter().any(|sum| sum.partial_cmp(sum).is_none());
    });
    // Windows that wrap around are cancelled by a gradient of 0, but 0 · ∞ does not cancel.
    if has_nan { fused::weight_gradient(inputs, padding) } else { result }
}

pub fn window_winners(level: Level, planes: &Tensor, windows: [&Strided; 2]) -> Result<Tensor> {
    let [corners, places] = windows.map(|layout| -> Result<_> {
        let (mut offsets, dense) = (Vec::new(), Strided::row_major(layout.shape()));
        offsets.resize(layout.count() as usize, 0);
        Plan::new([&dense?, layout]).for_each_run(|run| {
            for step in 0..run.length {
                offsets[run.offset(0, step) as usize] = run.offset(1, step) as usize;
            }
        });
        Ok(offsets)
    });
    let (corners, places, [count, plane]) = (corners?, places?, last_two(planes));
    with_number!(planes.dtype(), T => compute::<i64, T, 1>(&[count, corners.len()], [planes], |out, [x]| {
        pool::winners(level, out, (x, plane), [&corners, &places])
    }))
}
