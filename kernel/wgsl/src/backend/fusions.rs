//! Ops that would otherwise take several dispatches. Where a tensor does not suit the one shader,
//! they still do.

use stridewise_layout::{Result, Strided};
use stridewise_tensor::backend::{AdamStep, Fused};

use super::job::{Job, Kernel, Nest, THREADS, layouts_of};
use super::reduce::Teams;
use super::transfer::LEAST_WORDS;
use super::{Operand, Shaders};

const SOFTMAX: &str = include_str!("../shaders/softmax.wgsl");
const WINNERS: &str = include_str!("../shaders/winners.wgsl");
const ADAM: &str = include_str!("../shaders/adam.wgsl");

/// The most numbers that one thread should go through alone.
const LONGEST_SHARE: u64 = 4096;

/// Whether one window holds each operand, and no thread has too much to do.
pub fn suits(on: &Shaders, op: &Fused, shape: &[usize]) -> bool {
    let count = |shape: &[usize]| shape.iter().map(|&length| length as u64).product::<u64>();
    let room = on.limits.window_words.saturating_sub(on.limits.alignment_words.max(LEAST_WORDS));
    count(shape) <= room
        && match *op {
            // A team has at least eight threads where its row is that long.
            Fused::Softmax { axis, .. } if axis + 1 < shape.len() => {
                shape[axis] as u64 <= 8 * LONGEST_SHARE
            }
            Fused::Softmax { axis, .. } => shape[axis] as u64 <= THREADS * LONGEST_SHARE,
            Fused::WindowWinners(ref windows) => {
                windows[1].count() <= LONGEST_SHARE
                    && 2 * shape[0] as u64 * windows[0].count() <= room
            }
            Fused::Convolve { .. }
            | Fused::WeightGradient { .. }
            | Fused::Argsort { .. }
            | Fused::Dequantize(_) => false,
        }
}

pub fn run(on: &Shaders, op: &Fused, out: Operand, x: Operand) -> Result<()> {
    let operands = [out, x].map(|it| it.within(&on.limits).expect("the op suits this device"));
    match *op {
        Fused::Softmax { axis, logarithm } => softmax(on, &operands, axis, logarithm),
        Fused::WindowWinners(ref windows) => window_winners(on, &operands, windows),
        Fused::Convolve { .. }
        | Fused::WeightGradient { .. }
        | Fused::Argsort { .. }
        | Fused::Dequantize(_) => {
            unreachable!("no other op suits it")
        }
    }
}

fn softmax(on: &Shaders, operands: &[Operand; 2], axis: usize, logarithm: bool) -> Result<()> {
    let layouts = layouts_of(operands);
    let rows = Nest::along(layouts[1], &layouts, |other| other != axis)?;
    let along = Nest::along(layouts[1], &layouts, |other| other == axis)?;
    let (kernel, teams) = (
        Kernel(SOFTMAX, format!("const IS_LOGARITHM = {logarithm};")),
        Teams::new(&rows, &along, 1),
    );
    teams.tell(Job::new(kernel, &layouts, &[&rows, &along])).run(on, operands, teams.groups(&rows))
}

fn window_winners(
    on: &Shaders,
    operands: &[Operand; 2],
    [corners, places]: &[Strided; 2],
) -> Result<()> {
    // The three offsets of this plan are the result's, the plane's, and the column in it.
    let [out, x] = layouts_of(operands);
    let shape = [&x.shape()[..1], corners.shape()].concat();
    let in_order = Strided::new(&shape, Strided::row_major(&shape)?.strides(), out.start())?;
    let plane =
        Strided::new(&shape, &[vec![x.strides()[0]], vec![0; corners.rank()]].concat(), x.start())?;
    let column = Strided::new(
        &shape,
        &[&[0], corners.strides()].concat(),
        corners.start() + places.start(),
    )?;
    let layouts = [&in_order, &plane, &column];
    let outer = Nest::new(&in_order, &layouts);
    let inner = Nest::new(&Strided::row_major(places.shape())?, &[places; 3]);
    Job::new(Kernel(WINNERS, String::new()), &layouts, &[&outer, &inner]).run(
        on,
        operands,
        outer.count().div_ceil(THREADS),
    )
}

/// Whether it has done the step, for which one window must hold each operand.
pub fn adam(on: &Shaders, step: &AdamStep, operands: [Operand; 4]) -> Result<bool> {
    let [Some(parameter), Some(mean), Some(square), Some(read)] =
        operands.map(|it| it.within(&on.limits))
    else {
        return Ok(false);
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
        .run(on, &operands, nest.count().div_ceil(THREADS))?;
    Ok(true)
}
