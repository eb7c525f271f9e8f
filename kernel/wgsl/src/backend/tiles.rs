//! Attention and convolution: matrix products whose factors are never written down. Their shaders
//! fetch each element from an input of four axes as they need it. See `tiles.wgsl`.

use stridewise_layout::{Result, Strided};
use stridewise_tensor::ReduceOp;
use stridewise_tensor::backend::{Geometry, Unknown};

use super::formula::bindings;
use super::job::{Job, Kernel, stride_along};
use super::reduce::{BUSY_GROUPS, reduce};
use super::{Operand, Shaders};

const ATTENTION: &str = include_str!("../shaders/attention.wgsl");
const GRADIENTS: &str = include_str!("../shaders/attention_gradients.wgsl");
const CONVOLVE: &str = include_str!("../shaders/convolve.wgsl");

/// The side of a workgroup's tile.
const TILE: usize = 64;
/// The depth that one workgroup of a convolution sums: see `matmul.rs`.
const SHARE: std::ops::Range<usize> = 256..16_384;

/// A job whose shader can read `inputs`.
fn job_on(file: &'static str, declarations: &str, inputs: &[Operand]) -> Job {
    let cases =
        (1..inputs.len()).map(|it| format!("    if which == {it} {{ return x{it}[at]; }}\n"));
    let declarations = format!(
        "{declarations}\n{}fn read(which: u32, at: i32) -> f32 {{\n{}    return x0[at];\n}}",
        bindings("x", 4, inputs.len(), "f32"),
        String::from_iter(cases)
    );
    let layouts = || inputs.iter().map(|input| &input.layout);
    Job::without_plan(Kernel(file, declarations))
        .with_sizes("inputs.shapes", layouts().flat_map(|it| it.shape().to_vec()))
        .with(
            "inputs.strides",
            layouts().flat_map(|it| [0, 1, 2, 3].map(|axis| stride_along(it, axis))),
        )
        .with("inputs.starts", layouts().flat_map(|it| [it.start(); 4]))
}

/// How often the loops of one thread turn at most, in attention on these inputs or in its gradients.
pub fn attention_turns(inputs: &[&Strided], has_gradients: bool) -> usize {
    let [q, k, v] = [0, 1, 2].map(|slot| inputs[slot].shape());
    let each_tile = 18 * (q[3].div_ceil(16) + v[3].div_ceil(16) + 10);
    let of_keys = if has_gradients { q[1] / k[1] * q[2].div_ceil(TILE) } else { 0 };
    each_tile.saturating_mul(k[2].div_ceil(TILE).max(of_keys))
}

fn for_heads(job: Job, earlier: Option<usize>, inputs: &[Operand]) -> Job {
    let [q, k] = [0, 1].map(|slot| inputs[slot].layout.shape());
    job.with_sizes("heads.earlier", [earlier.unwrap_or(k[2])])
        .with_sizes("heads.group", [q[1] / k[1]])
        .with_floats("heads.scale", [(q[3] as f64).sqrt().recip()])
}

/// A workgroup for each tile of each head of `x`, with rows of this `width`.
fn tiles_of(x: &Operand, width: usize) -> u64 {
    let shape = x.layout.shape();
    (shape[0] * shape[1] * shape[2].div_ceil(TILE) * width.div_ceil(TILE)) as u64
}

/// The result comes first among the `operands`, as it does below.
pub fn attention(on: &Shaders, earlier: Option<usize>, operands: &[Operand]) -> Result<()> {
    let (out, inputs) = (&operands[0].layout, &operands[1..]);
    for_heads(job_on(ATTENTION, "", inputs), earlier, inputs)
        .with("job.start", [out.start()])
        .with_sizes("job.pitch", [out.shape()[3]])
        .run(on, operands, tiles_of(&inputs[0], inputs[2].layout.shape()[3]))
}

pub fn attention_gradients(
    on: &Shaders,
    earlier: Option<usize>,
    operands: &[Operand],
) -> Result<()> {
    let (start, inputs) = (operands[0].layout.start(), &operands[1..]);
    let [queries, keys] = [0, 1].map(|slot| inputs[slot].layout.count() as i64);
    let [depth, width] = [0, 2].map(|slot| inputs[slot].layout.shape()[3]);
    for (of_keys, groups) in
        [(false, tiles_of(&inputs[0], depth)), (true, tiles_of(&inputs[1], depth.max(width)))]
    {
        for_heads(
            job_on(GRADIENTS, &format!("const OF_KEYS = {of_keys};"), inputs),
            earlier,
            inputs,
        )
        .with("starts", [start, start + queries, start + queries + keys])
        .run(on, operands, groups)?;
    }
    Ok(())
}

/// The rows, the columns and the depth of one group's product, and the number of groups.
fn sides_of(geometry: &Geometry, unknown: Unknown) -> ([usize; 3], usize) {
    let Geometry { input, weight, output, .. } = *geometry;
    let (groups, taps) = (input[1] / weight[1], weight[2] * weight[3]);
    let (filters, places) = (weight[0] / groups, output[0] * output[2] * output[3]);
    let sides = match unknown {
        Unknown::InputGradient => [weight[1], input[0] * input[2] * input[3], filters * taps],
        Unknown::WeightGradient => [filters, weight[1] * taps, places],
        Unknown::Output => [filters, places, weight[1] * taps],
    };
    (sides, groups)
}

/// Whether each of its three products fits in `room` words, and none of their tiles is nearly all waste.
pub fn suits_convolution(geometry: &Geometry, room: u64) -> bool {
    let Geometry { input, weight, output, stride, padding, dilation } = *geometry;
    let count =
        |shape: [usize; 4]| shape.iter().fold(1_u64, |all, &it| all.saturating_mul(it as u64));
    let fits = |unknown| {
        let ([.., depth], _) = sides_of(geometry, unknown);
        count(geometry.shapes(unknown)[2]).saturating_mul(depth.div_ceil(SHARE.end) as u64) <= room
    };
    let groups = input[1] / weight[1];
    [stride, padding, dilation].as_flattened().iter().all(|&steps| steps < 1 << 15)
        && [input, weight, output].into_iter().all(|shape| count(shape) <= room)
        && [Unknown::InputGradient, Unknown::WeightGradient, Unknown::Output].into_iter().all(fits)
        && (groups == 1 || weight[0] / groups >= 8)
}

pub fn convolve(
    on: &Shaders,
    geometry: &Geometry,
    unknown: Unknown,
    operands: &[Operand],
) -> Result<()> {
    let (out, inputs) = (&operands[0], &operands[1..]);
    let (sides @ [rows, columns, depth], groups) = sides_of(geometry, unknown);
    let tiles = groups * rows.div_ceil(TILE) * columns.div_ceil(TILE);
    let most_slices = (on.limits.window_words / out.layout.count()) as usize;
    let wanted = (BUSY_GROUPS as usize / 2 / tiles).min(depth / SHARE.start).min(most_slices);
    let slice_depth = depth.div_ceil(wanted.max(depth.div_ceil(SHARE.end))).next_multiple_of(16);
    let slices = depth.div_ceil(slice_depth);
    let sliced = |slices: usize| [&[slices], out.layout.shape()].concat();
    let target =
        if slices == 1 { out.clone() } else { Operand::scratch(on, out.dtype, &sliced(slices))? };

    // The left factor is the weight, or for its own gradient, the gradient of the output.
    let (name, left) = match unknown {
        Unknown::InputGradient => ("INPUT_GRADIENT", 0),
        Unknown::WeightGradient => ("WEIGHT_GRADIENT", 1),
        Unknown::Output => ("OUTPUT", 1),
    };
    let declarations = format!("const UNKNOWN = {name};\nconst A = {left}u;\nconst B = 1 - A;");
    job_on(CONVOLVE, &declarations, inputs)
        .with_sizes("job.result", geometry.shapes(unknown)[2])
        .with_sizes("job.sides", sides)
        .with_sizes("job.groups", [groups])
        .with_sizes("job.stride", geometry.stride)
        .with_sizes("job.padding", geometry.padding)
        .with_sizes("job.dilation", geometry.dilation)
        .with_sizes("job.slice_depth", [slice_depth])
        .with("job.start", [target.layout.start()])
        .run(on, [&target].into_iter().chain(inputs), (tiles * slices) as u64)?;
    if slices == 1 { Ok(()) } else { reduce(on, ReduceOp::Sum, [out.clone(), target]) }
}
