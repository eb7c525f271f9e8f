//! A matrix product is a reduction over batches, rows, columns and depth. Each operand ignores one of
//! the last three.

use std::cell::Cell;

use stridewise_layout::{Result, Strided};
use stridewise_tensor::backend::Formula;
use stridewise_tensor::{DType, ReduceOp};

use super::formula::{OFFSETS, Text, bindings};
use super::job::{Job, Kernel, Nest, layouts_of, stride_along};
use super::reduce::{BUSY_GROUPS, fill_with_identity, in_pieces, in_slices, reduce_stretched};
use super::{Operand, Shaders};

const MATMUL: &str = include_str!("../shaders/matmul.wgsl");
const IN_VECTORS: &str = include_str!("../shaders/matmul_vectors.wgsl");

/// The side of a workgroup's tile of results, where `SPAN` is 1.
const TILE: u64 = 64;
/// With fewer rows or columns, a tile would be nearly all waste.
const THIN: usize = 8;
/// The depth that one workgroup sums. Less is not worth a second dispatch. More could meet the
/// limit of Mesa's software GPU, which silently ends a thread's loops after 65,535 turns.
const SHARE: std::ops::Range<u64> = 128..16_384;

/// A formula in which the product is `Term::Old`, and its inputs.
type Epilogue<'a> = Option<(&'a Formula, &'a [Operand])>;

/// It also says whether it has applied the epilogue, which takes one dispatch with whole sums.
pub fn matmul(on: &Shaders, [out, a, b]: [Operand; 3], epilogue: Epilogue) -> Result<bool> {
    let batch = out.layout.rank() - 2;
    let (rows, columns) = (out.layout.shape()[batch], out.layout.shape()[batch + 1]);
    let depth = a.layout.shape()[batch + 1];
    if depth == 0 || out.layout.is_empty() {
        return fill_with_identity(on, ReduceOp::Sum, out).map(|()| false);
    }
    let shape = [out.layout.shape(), &[depth]].concat();
    let spread = |operand: &Operand, last: fn(i64, i64) -> [i64; 3]| -> Result<Operand> {
        let (outer, matrix) = operand.layout.strides().split_at(batch);
        let strides = [outer, &last(matrix[0], matrix[1])].concat();
        Ok(operand.seen_as(Strided::new(&shape, &strides, operand.layout.start())?))
    };
    let operands = [
        spread(&out, |row, column| [row, column, 0])?,
        spread(&a, |row, k| [row, 0, k])?,
        spread(&b, |k, column| [0, column, k])?,
    ];
    if out.dtype != DType::F32 || rows.min(columns) < THIN {
        return reduce_stretched(on, ReduceOp::Sum, operands).map(|()| false);
    }
    let most_slices = (on.limits.window_words / out.layout.count()).max(1);
    let deepest = (batch + 2..batch + 3, SHARE.end * most_slices.min(BUSY_GROUPS));
    let others = epilogue.filter(|_| batch == 0).and_then(|(_, others)| {
        others.iter().map(|other| other.within(&on.limits)).collect::<Option<Vec<_>>>()
    });
    let is_finished = Cell::new(false);
    in_pieces(on, ReduceOp::Sum, operands, deepest, |piece| {
        let others = others.as_deref().filter(|_| piece[0].layout.shape() == shape);
        let epilogue = epilogue.map(|(formula, _)| formula).zip(others);
        tiled(on, &piece, most_slices, epilogue).map(|is_done| is_finished.set(is_done))
    })?;
    Ok(is_finished.get())
}

fn tiled(
    on: &Shaders,
    operands: &[Operand; 3],
    most_slices: u64,
    epilogue: Epilogue,
) -> Result<bool> {
    let (batch, sides) = operands[0].layout.shape().split_last_chunk::<3>().expect("it was spread");
    let [rows, columns, depth] = sides.map(|length| length as u64);
    let matrices = batch.iter().product::<usize>() as u64;
    let tiles = |span: u64| [rows, columns].map(|length| length.div_ceil(span * TILE));
    let groups = |span: u64| matrices * tiles(span)[0] * tiles(span)[1];
    // Wide tiles read half as much, but there must be enough of them.
    let span = if rows.min(columns) > TILE && groups(2) >= BUSY_GROUPS / 8 { 2 } else { 1 };
    let wanted = (BUSY_GROUPS / 8 / groups(span)).min(depth / SHARE.start).min(most_slices);
    let slice_depth = depth.div_ceil(wanted.max(depth.div_ceil(SHARE.end))).next_multiple_of(32);
    let slices = depth.div_ceil(slice_depth);
    let epilogue = epilogue.filter(|_| slices == 1);
    let (formula, others) = (epilogue.map(|it| it.0), epilogue.map_or(&[][..], |it| it.1));
    let text = formula.map(|formula| Text {
        formula,
        dtype: DType::F32,
        offsets: &OFFSETS[2..],
        old: "sum",
    });
    let declarations = format!("const SPAN = {span}u;\n{}", finish(text.as_ref(), others.len()));

    in_slices(on, ReduceOp::Sum, operands, slices, |operands| {
        let layouts @ [out, a, b] = layouts_of(operands);
        let strides =
            |layout, axes: [usize; 2]| axes.map(|it| stride_along(layout, batch.len() + it));
        let nest = Nest::along(out, &layouts, |axis| axis < batch.len())?;
        let file = if on.uses_vectors && are_in_vectors(layouts) { IN_VECTORS } else { MATMUL };
        let job = Job::new(Kernel(file, declarations.clone()), &layouts, &[&nest]);
        text.iter()
            .fold(job, |job, text| tell_of_others(text.tell(job), others))
            .with("job.shape", [rows as i64, columns as i64])
            .with("job.tiles", tiles(span).map(|count| count as i64))
            .with("job.out_strides", strides(out, [0, 1]))
            .with("job.a_strides", strides(a, [0, 2]))
            .with("job.b_strides", strides(b, [1, 2]))
            .with("job.depth", [depth as i64])
            .with("job.slice_depth", [slice_depth as i64])
            .with("job.slice_stride", [(matrices * rows * columns) as i64])
            .run(on, operands.iter().chain(others), groups(span) * slices)
    })?;
    Ok(epilogue.is_some())
}

/// Whether each matrix has a stride of 1, and its start, its other strides and its sides are all
/// multiples of 4.
fn are_in_vectors(layouts: [&Strided; 3]) -> bool {
    let batch = layouts[0].rank() - 3;
    let is_aligned = |layout: &Strided| {
        let is_unit = |axis: &usize| *axis >= batch && layout.strides()[*axis] == 1;
        let Some(unit) = layout.moving_axes().find(is_unit) else { return false };
        let mut others = layout.moving_axes().filter(|&axis| axis != unit);
        layout.start() % 4 == 0 && others.all(|axis| layout.strides()[axis] % 4 == 0)
    };
    layouts[0].shape()[batch..].iter().all(|side| side % 4 == 0)
        && layouts.into_iter().all(is_aligned)
}

/// Declares `finish`, with the inputs that it reads.
fn finish(text: Option<&Text>, inputs: usize) -> String {
    let offsets = "    let more = terms.starts + i32(index.x) * terms.strides[0] + i32(index.y) * terms.strides[1];\n";
    let body =
        text.map_or("    return sum;\n".to_owned(), |text| offsets.to_owned() + &text.body());
    format!(
        "{}fn finish(sum: f32, index: vec2<u32>) -> f32 {{\n{body}}}",
        bindings("x", 5, inputs, "f32")
    )
}

fn tell_of_others(job: Job, others: &[Operand]) -> Job {
    let each = |number: &dyn Fn(&Strided) -> i64| {
        [0, 1, 2, 3].map(|it| others.get(it).map_or(0, |it| number(&it.layout)))
    };
    job.with("terms.starts", each(&Strided::start)).with(
        "terms.strides",
        [0, 1].into_iter().flat_map(|axis| each(&|layout| stride_along(layout, axis))),
    )
}
