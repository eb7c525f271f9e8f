//! A matrix product is a reduction over batches, rows, columns and depth. Each operand ignores one of
//! the last three.

use stridewise_layout::{Result, Strided};
use stridewise_tensor::{DType, ReduceOp};

use super::job::{Job, Kernel, Nest, layouts_of, stride_along};
use super::reduce::{BUSY_GROUPS, fill_with_identity, in_pieces, in_slices, reduce_stretched};
use super::{Operand, Shaders};

const MATMUL: &str = include_str!("../shaders/matmul.wgsl");

/// The side of a workgroup's tile of results, where `SPAN` is 1.
const TILE: u64 = 64;
/// With fewer rows or columns, a tile would be nearly all waste.
const THIN: usize = 8;
/// The depth that one workgroup sums. Less is not worth a second dispatch. More could meet the
/// limit of Mesa's software GPU, which silently ends a thread's loops after 65,535 turns.
const SHARE: std::ops::Range<u64> = 128..16_384;

pub fn matmul(on: &Shaders, [out, a, b]: [Operand; 3]) -> Result<()> {
    let batch = out.layout.rank() - 2;
    let (rows, columns) = (out.layout.shape()[batch], out.layout.shape()[batch + 1]);
    let depth = a.layout.shape()[batch + 1];
    if depth == 0 || out.layout.is_empty() {
        return fill_with_identity(on, ReduceOp::Sum, out);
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
        return reduce_stretched(on, ReduceOp::Sum, operands);
    }
    let most_slices = (on.limits.window_words / out.layout.count()).max(1);
    let deepest = (batch + 2..batch + 3, SHARE.end * most_slices.min(BUSY_GROUPS));
    in_pieces(on, ReduceOp::Sum, operands, deepest, |piece| tiled(on, &piece, most_slices))
}

fn tiled(on: &Shaders, operands: &[Operand; 3], most_slices: u64) -> Result<()> {
    let (batch, sides) = operands[0].layout.shape().split_last_chunk::<3>().expect("it was spread");
    let [rows, columns, depth] = sides.map(|length| length as u64);
    let matrices = batch.iter().product::<usize>() as u64;
    let tiles = |span: u64| [rows, columns].map(|length| length.div_ceil(span * TILE));
    let groups = |span: u64| matrices * tiles(span)[0] * tiles(span)[1];
    // Wide tiles read half as much, but there must be enough of them.
    let span = if rows.min(columns) > TILE && groups(2) >= BUSY_GROUPS / 8 { 2 } else { 1 };
    let wanted = (BUSY_GROUPS / 8 / groups(span)).min(depth / SHARE.start).min(most_slices);
    let slice_depth = depth.div_ceil(wanted.max(depth.div_ceil(SHARE.end))).next_multiple_of(16);
    let slices = depth.div_ceil(slice_depth);

    in_slices(on, ReduceOp::Sum, operands, slices, |operands| {
        let layouts @ [out, a, b] = layouts_of(operands);
        let strides =
            |layout, axes: [usize; 2]| axes.map(|it| stride_along(layout, batch.len() + it));
        let nest = Nest::along(out, &layouts, |axis| axis < batch.len())?;
        Job::new(Kernel(MATMUL, format!("const SPAN = {span}u;")), &layouts, &[&nest])
            .with("job.shape", [rows as i64, columns as i64])
            .with("job.tiles", tiles(span).map(|count| count as i64))
            .with("job.out_strides", strides(out, [0, 1]))
            .with("job.a_strides", strides(a, [0, 2]))
            .with("job.b_strides", strides(b, [1, 2]))
            .with("job.depth", [depth as i64])
            .with("job.slice_depth", [slice_depth as i64])
            .with("job.slice_stride", [(matrices * rows * columns) as i64])
            .run(on, operands, groups(span) * slices)
    })
}
