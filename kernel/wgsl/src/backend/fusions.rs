//! Ops that would otherwise take several dispatches. Where a tensor does not suit the one shader,
//! they still do.

use stridewise_layout::{Result, Strided};
use stridewise_tensor::backend::{AdamStep, fused};
use stridewise_tensor::{DType, Tensor};

use super::job::{Job, Kernel, Nest, THREADS, layouts_of, stride_along};
use super::operand::MOST_INDICES;
use super::reduce::Teams;
use super::{Operand, Shaders};

const SOFTMAX: &str = include_str!("../shaders/softmax.wgsl");
const WINNERS: &str = include_str!("../shaders/winners.wgsl");
const ADAM: &str = include_str!("../shaders/adam.wgsl");

/// The most numbers that one thread should go through alone.
const LONGEST_SHARE: u64 = 4096;

/// `tensor`, if one window holds it, and would hold its row-major copy.
fn whole(on: &Shaders, tensor: &Tensor, is_written: bool) -> Result<Option<Operand>> {
    let is_small = tensor.layout().count() <= on.limits.window_words;
    Ok(Operand::of(tensor, is_written)?.within(&on.limits).filter(|_| is_small))
}

pub fn softmax(on: &Shaders, x: &Tensor, axis: usize, logarithm: bool) -> Result<Tensor> {
    let Some(scores) = whole(on, x, false)? else { return fused::softmax(x, axis, logarithm) };
    let result = Strided::row_major(x.shape())?;
    let layouts = [&result, &scores.layout];
    let rows = Nest::along(&scores.layout, &layouts, |other| other != axis)?;
    let along = Nest::along(&scores.layout, &layouts, |other| other == axis)?;
    let teams = Teams::new(&rows, &along, 1);
    if along.count() > teams.size * LONGEST_SHARE {
        return fused::softmax(x, axis, logarithm);
    }
    let kernel = Kernel(SOFTMAX, format!("const IS_LOGARITHM = {logarithm};"));
    let job = teams.tell(Job::new(kernel, &layouts, &[&rows, &along]));
    Tensor::compute(result.clone(), DType::F32, [x], |_, out, _| {
        job.run(on, [&out.into(), &scores], teams.groups(&rows))
    })
}

pub fn window_winners(on: &Shaders, planes: &Tensor, windows: [&Strided; 2]) -> Result<Tensor> {
    let [corners, places] = windows;
    let result = Strided::row_major(&[planes.shape()[0], corners.count() as usize])?;
    let suits = planes.dtype() == DType::F32
        && places.count() <= LONGEST_SHARE
        && 2 * result.count() <= on.limits.window_words.min(MOST_INDICES);
    let Some(x) = whole(on, planes, false)?.filter(|_| suits) else {
        return fused::window_winners(planes, windows);
    };
    // The three offsets of this plan are the result's, the plane's, and the column in it.
    let shape = [&planes.shape()[..1], corners.shape()].concat();
    let in_order = Strided::row_major(&shape)?;
    let plane_strides = [vec![x.layout.strides()[0]], vec![0; corners.rank()]].concat();
    let plane = Strided::new(&shape, &plane_strides, x.layout.start())?;
    let column = Strided::new(
        &shape,
        &[&[0], corners.strides()].concat(),
        corners.start() + places.start(),
    )?;
    let layouts = [&in_order, &plane, &column];
    let outer = Nest::new(&in_order, &layouts);
    let inner = Nest::new(&Strided::row_major(places.shape())?, &[places; 3]);
    let job = Job::new(Kernel(WINNERS, String::new()), &layouts, &[&outer, &inner]);
    Tensor::compute(result, DType::I64, [planes], |_, out, _| {
        let job = job.with("stride", [stride_along(&x.layout, 1)]);
        job.run(on, [&out.into(), &x], outer.count().div_ceil(THREADS))
    })
}

pub fn adam(on: &Shaders, step: &AdamStep, state: [&Tensor; 3], gradient: &Tensor) -> Result<()> {
    let [parameter, mean, square] = state;
    let suits = |tensor: &&Tensor| tensor.is_contiguous() && tensor.device() == gradient.device();
    if !state.iter().all(suits) || gradient.numel() == 0 {
        return step.compose(state, gradient);
    }
    let written = [whole(on, parameter, true)?, whole(on, mean, true)?, whole(on, square, true)?];
    let read = whole(on, &gradient.try_contiguous()?, false)?;
    let ([Some(parameter), Some(mean), Some(square)], Some(read)) = (written, read) else {
        return step.compose(state, gradient);
    };
    let (operands, [mean_bias, square_bias]) = ([parameter, mean, square, read], step.biases());
    let nest = Nest::new(&operands[0].layout, &[]);
    Job::new(Kernel(ADAM, String::new()), &[], &[&nest])
        .with("job.starts", layouts_of(&operands).map(Strided::start))
        .with_floats("job.keep", step.betas)
        .with_floats("job.take", step.betas.map(|beta| 1.0 - beta))
        .with_floats("job.rate", [step.rate / mean_bias])
        .with_floats("job.unbias", [square_bias.recip()])
        .with_floats("job.epsilon", [step.epsilon])
        .run(on, &operands, nest.count().div_ceil(THREADS))
}
