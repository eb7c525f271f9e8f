//! Ops that would otherwise take several dispatches. Where a tensor does not suit the one shader,
//! they still do.

use stridewise_layout::{Error, Result, Strided};
use stridewise_tensor::backend::{AdamStep, Formula, Fused, threshold_and_scale};
use stridewise_tensor::{BlockFormat, DType};

use super::job::{Job, Kernel, Nest, THREADS, layouts_of};
use super::transfer::LEAST_WORDS;
use super::{Operand, Shaders, cooperative, rows, tiles, weights};

const DROPOUT: &str = include_str!("../shaders/dropout.wgsl");
const WINNERS: &str = include_str!("../shaders/winners.wgsl");
const ADAM: &str = include_str!("../shaders/adam.wgsl");

/// The most numbers that one thread should go through alone.
const LONGEST_SHARE: u64 = 4096;
/// A little under what Mesa's software GPU lets the loops of one thread turn.
const MOST_TURNS: usize = 60_000;

/// Whether one window holds each operand, and no thread has too much to do.
pub fn suits(on: &Shaders, op: &Fused, dtype: DType, inputs: &[&Strided]) -> bool {
    let room = on.limits.window_words.saturating_sub(on.limits.alignment_words.max(LEAST_WORDS));
    let (first, shape) = (inputs[0], inputs[0].shape());
    let span = |layout: &Strided| {
        if op.takes_any_strides() { layout.storage_needed() } else { layout.count() }
    };
    let fits = |slot: usize, bytes: u64| span(inputs[slot]).saturating_mul(bytes) <= 4 * room;
    let are_floats = dtype == DType::F32 && (0..inputs.len()).all(|slot| fits(slot, 4));
    // A shader reads weights in halves of a word.
    let are_weights = |format: Option<BlockFormat>| {
        let is_known =
            format.map_or(dtype.is_half(), |_| first.start() % 2 == 0 || !first.is_contiguous());
        is_known && fits(0, dtype.bytes() as u64) && first.count() < 1 << 29
    };
    match *op {
        // A team has at least eight threads, and goes along its row three times.
        Fused::Softmax { axis, .. } => {
            are_floats && axis + 1 < shape.len() && shape[axis] as u64 <= 8 * LONGEST_SHARE
        }
        Fused::WindowWinners(ref windows) => {
            are_floats
                && windows[1].count() <= LONGEST_SHARE
                && 2 * shape[0] as u64 * windows[0].count() <= room
        }
        Fused::Dropout { .. } => are_floats,
        Fused::Slide(ref geometry, _) => are_floats && tiles::suits_convolution(geometry, room),
        Fused::Attention { .. } | Fused::AttentionGradients { .. } => {
            let has_gradients = !matches!(op, Fused::Attention { keeps_totals: false, .. });
            let result = first.count() / shape[3] as u64 * (inputs[2].shape()[3] as u64 + 1);
            let gradients = inputs[..3].iter().map(|layout| layout.count()).sum::<u64>();
            are_floats
                && result.max(if has_gradients { gradients } else { 0 }) <= room
                && !(on.limits.cuts_loops_short
                    && tiles::attention_turns(inputs, has_gradients) > MOST_TURNS)
        }
        Fused::Dequantize(format) => {
            are_weights(Some(format))
                && first.count() / format.bytes() as u64 * BlockFormat::WEIGHTS as u64 <= room
        }
        Fused::NarrowLinear(format) => {
            let rows = inputs[1].shape()[0];
            are_weights(format)
                && rows <= weights::FEW_ROWS
                && fits(1, 4)
                && (rows * shape[0]) as u64 <= room
        }
        Fused::HalfProduct => {
            let is_aligned = |slot: usize| fits(slot, 2) && inputs[slot].start() % 16 == 0;
            is_aligned(0)
                && is_aligned(1)
                && shape[0] as u64 * inputs[1].shape()[1] as u64 <= room
                && !(on.limits.cuts_loops_short && 4 * shape[1] > MOST_TURNS)
                && on.uses_matrices()
        }
        Fused::Convolve { .. }
        | Fused::WeightGradient { .. }
        | Fused::Normalize { .. }
        | Fused::Argsort { .. } => false,
    }
}

pub fn run(on: &Shaders, op: &Fused, out: Operand, inputs: &[Operand]) -> Result<()> {
    let refusal = || Error::unsupported(format!("a GPU has no kernel for this {}", op.name()));
    let operands = [&out].into_iter().chain(inputs).map(|operand| operand.within(&on.limits));
    let operands = &operands.collect::<Option<Vec<_>>>().ok_or_else(refusal)?[..];
    match *op {
        Fused::Softmax { axis, logarithm } => {
            let formula = Formula::of(|[x]| x.softmax(logarithm));
            rows::run(on, &formula, axis, out, inputs)?.then_some(()).ok_or_else(refusal)
        }
        Fused::WindowWinners(ref windows) => window_winners(on, operands, windows),
        Fused::Dropout { rate } => dropout(on, rate, operands),
        Fused::Slide(ref geometry, unknown) => tiles::convolve(on, geometry, unknown, operands),
        Fused::Attention { earlier, .. } => tiles::attention(on, earlier, operands),
        Fused::AttentionGradients { earlier } => tiles::attention_gradients(on, earlier, operands),
        Fused::Dequantize(format) => weights::dequantize(on, format, operands),
        Fused::NarrowLinear(format) => weights::linear(on, format, operands),
        Fused::HalfProduct => cooperative::multiply(on, operands),
        Fused::Convolve { .. }
        | Fused::WeightGradient { .. }
        | Fused::Normalize { .. }
        | Fused::Argsort { .. } => Err(refusal()),
    }
}

fn dropout(on: &Shaders, rate: f64, operands: &[Operand]) -> Result<()> {
    let ((threshold, scale), count) = (threshold_and_scale(rate), operands[0].layout.count());
    Job::without_plan(Kernel(DROPOUT, String::new()))
        .with("job.starts", operands.iter().map(|operand| operand.layout.start()))
        .with("job.count", [count as i64])
        .with("job.threshold", [threshold.into()])
        .with_floats("job.scale", [scale])
        .run(on, operands, count.div_ceil(4 * THREADS))
}

fn window_winners(
    on: &Shaders,
    operands: &[Operand],
    [corners, places]: &[Strided; 2],
) -> Result<()> {
    // The three offsets of this plan are the result's, the plane's, and the column in it.
    let (out, x) = (&operands[0].layout, &operands[1].layout);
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
