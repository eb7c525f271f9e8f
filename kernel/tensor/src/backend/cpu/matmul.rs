//! Blocked, packed matrix multiplication, after Goto and van de Geijn.
//!
//! Whatever its strides, a block of `b` is first copied into narrow panels, in the exact order in
//! which the microkernel will read it. That costs n², makes all n³ reads sequential, and is why
//! multiplying by a transposed view is no slower than by a contiguous one.
//!
//! The plain loop is `naive` in `ladder/matmul.rs`, which climbs to here one idea at a time.

use std::ops::Range;

use fearless_simd::Level;
use smallvec::SmallVec;
use stridewise_trace::{Off, Probe};

use super::copy::copy;
use super::formula::Epilogue;
use super::interpreter::Recipe;
use super::microkernel::{self, Float, Panels, TILE_ROWS, Target, widths};
use super::{dots, reduce_rows, threads};
use crate::backend::memory::Memory;
use crate::backend::{Input, Output, ReduceOp};
use crate::typed::{Matrix, View};

/// The size of a block of `b`, which must stay in L2 while every row of `a` passes by.
const DEPTH: usize = 512;
const WIDTH_BYTES: usize = 768;
/// How many rows of `a` are packed at a time, if they are not slices already.
const BAND_ROWS: usize = 8 * TILE_ROWS;
/// Without packing, each row of a block is a stream of its own, and a core follows only so many.
const UNPACKED_DEPTH: usize = 8;
/// How the rows of `b` are shared among threads, once it has so many elements.
const WORTH_SLICING: usize = 1 << 17;
const LEAST_SLICE: usize = 32;
const MOST_SLICES: usize = 8;
/// How much of a dot product is summed before it joins its total.
const DOT_LENGTH: usize = 4096;
/// The least [`work`] for a job.
pub const WORTH_SHARING: usize = 1 << 20;

/// The multiply-adds of a product. Fetching an element costs about as much as sixteen.
pub fn work([rows, depth, columns]: [usize; 3]) -> usize {
    (rows * columns + 16 * (rows + columns)).saturating_mul(depth)
}

/// What is done to some columns of some rows once they are whole. It is also told where in the product
/// the first of those rows begins.
pub type Finish<'a, T> = Option<&'a (dyn Fn([usize; 2], &mut [&mut [T]], Range<usize>) + Sync)>;

/// The factors are the first two `inputs`, and the formula, if there is one, has the others.
pub fn batched<T: Float>(level: Level, out: Output, inputs: &[Input], then: Option<Recipe<T>>) {
    let (a, b) = (inputs[0], inputs[1]);
    let (layout, out) = (out.layout, out.contiguous::<T>());
    if layout.is_empty() {
        return;
    }
    let (_, &[rows, columns]) = layout.shape().split_last_chunk().expect("rank 2 or more");
    let (count, depth) = (out.len() / (rows * columns), a.layout.shape()[layout.rank() - 1]);
    let work = work([rows, depth, columns]);
    let jobs = threads::jobs_for(work.saturating_mul(count), WORTH_SHARING);
    // Many products are dealt out whole, and few are each cut up. Each job packs for itself, so there are few.
    let (each, inner_jobs) = match count >= jobs {
        true => (count.div_ceil(jobs), 1),
        false => (count, threads::jobs_for(work, WORTH_SHARING).min(2 * threads::count())),
    };
    threads::for_each(out.chunks_mut(each * rows * columns).enumerate(), |(job, out)| {
        for (number, out) in (job * each..).zip(out.chunks_mut(rows * columns)) {
            let others = inputs[2..].iter().map(|&input| matrix_at(input, number));
            let epilogue = then.map(|recipe| Epilogue { recipe, inputs: others.collect() });
            let finish = epilogue.as_ref().map(|epilogue| {
                |corner, rows: &mut [&mut [T]], columns| epilogue.apply(corner, rows, columns)
            });
            let finish: Finish<T> = finish.as_ref().map(|finish| finish as _);
            if depth > 0 {
                multiply(
                    level,
                    Off,
                    inner_jobs,
                    out,
                    [a, b].map(|it| matrix_at(it, number)),
                    finish,
                );
                continue;
            }
            out.fill(T::ZERO);
            finish.inspect(|finish| finish([0, 0], &mut rows_of(out, columns), 0..columns));
        }
    });
}

/// The matrix in the last two axes, at position `number` of the others.
pub fn matrix_at<T: Float>(input: Input<'_>, mut number: usize) -> Matrix<'_, T> {
    let (values, layout) = input.typed();
    let (batch, &[rows, columns]) = layout.shape().split_last_chunk().expect("rank 2 or more");
    let (steps, &strides) = layout.strides().split_last_chunk().expect("rank 2 or more");
    let mut start = layout.start();
    for (&length, step) in batch.iter().zip(steps).rev() {
        start += (number % length) as i64 * step;
        number /= length;
    }
    View::from_parts(values, (rows, columns), strides, start)
}

/// `out = a · b`, in so many `jobs`. No length is 0.
pub fn multiply<T: Float, P: Probe>(
    level: Level,
    probe: P,
    jobs: usize,
    out: &mut [T],
    [a, b]: [Matrix<T>; 2],
    finish: Finish<T>,
) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    if columns == 1 && rows > 1 {
        // Vectors run along rows, and one column lies in memory just as one row does.
        multiply(level, probe, jobs, out, [b.t(), a.t()], None);
        return finish.into_iter().for_each(|finish| finish([0, 0], &mut rows_of(out, 1), 0..1));
    }
    if !P::IS_ON
        && rows <= TILE_ROWS
        && b.strides()[1] == 1
        && depth >= 2 * LEAST_SLICE
        && depth * columns >= WORTH_SLICING
    {
        in_slices(level, out, a, b);
        return finish
            .into_iter()
            .for_each(|finish| finish([0, 0], &mut rows_of(out, columns), 0..columns));
    }
    if jobs == 1 {
        return alone(level, probe, &mut rows_of(out, columns), [a, b], false, finish);
    }

    // Loop 1: rectangles of the result, one for each job. The squarer, the less each must read.
    let sides = |across: usize| {
        let width = columns.div_ceil(across).next_multiple_of(widths::<T>(level)[0]);
        [rows.div_ceil(jobs / across).next_multiple_of(2), width]
    };
    let shapes = (1..=jobs).filter(|&across| jobs.is_multiple_of(across)).map(sides);
    let cost = |&[height, width]: &[usize; 2]| height * width + 16 * height + 32 * width;
    let [height, width] = shapes.min_by_key(cost).expect("there is a job");
    let part = |probe: P, [down, across]: [usize; 2], out: &mut [&mut [T]]| {
        let factors = [a.tile((height, depth), [down, 0]), b.tile((depth, width), [0, across])];
        let moved = finish.map(|finish| {
            move |[top, left]: [usize; 2], rows: &mut [&mut [T]], columns| {
                finish([down * height + top, across * width + left], rows, columns);
            }
        });
        alone(level, probe, out, factors, false, moved.as_ref().map(|finish| finish as _));
    };
    if width >= columns {
        let bands = out.chunks_mut(height * columns).enumerate();
        return threads::for_each_watched(probe, bands, |probe, (down, band)| {
            part(probe, [down, 0], &mut rows_of(band, columns));
        });
    }
    let parts = rectangles(out, columns, [height, width]);
    threads::for_each_watched(probe, parts, |probe, (place, mut out)| part(probe, place, &mut out));
}

/// A few rows times a large matrix, whose time is that of reading it. Each job takes whole rows of `b`,
/// and so one long stretch of memory. The slices depend on sizes alone, so threads do not change the rounding.
fn in_slices<T: Float>(level: Level, out: &mut [T], a: Matrix<T>, b: Matrix<T>) {
    let ([rows, depth], columns) = (a.shape(), b.shape()[1]);
    let steps = depth.div_ceil(MOST_SLICES).max(LEAST_SLICE);
    let mut partial = Memory::stale(depth.div_ceil(steps) * out.len());
    threads::for_each(partial.chunks_mut(out.len()).enumerate(), |(slice, sums)| {
        let factors = [a.tile((rows, steps), [0, slice]), b.tile((steps, columns), [slice, 0])];
        alone(level, Off, &mut rows_of(sums, columns), factors, false, None);
    });
    out.fill(T::ZERO);
    let partial = View::new(&*partial, (depth.div_ceil(steps), out.len()));
    reduce_rows::across(level, ReduceOp::Sum, out, partial);
}

/// `out = a · b` on this thread, or if `is_begun`, `out += a · b`.
pub fn alone<T: Float, P: Probe>(
    level: Level,
    probe: P,
    out: &mut [&mut [T]],
    [a, b]: [Matrix<T>; 2],
    is_begun: bool,
    finish: Finish<T>,
) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    let is_thin = (rows <= 4 && depth >= 32) || (columns <= 12 && depth >= 128);
    if P::IS_ON || !is_thin || a.strides()[1] != 1 || b.strides()[0] != 1 {
        return by_blocks(level, probe, out, [a, b], is_begun, finish);
    }
    if !is_begun {
        out.iter_mut().for_each(|row| row.fill(T::ZERO));
    }
    by_dots(level, out, a, b.t());
    finish.inspect(|finish| finish([0, 0], out, 0..columns));
}

#[inline(always)]
fn rows_of<T>(matrix: &mut [T], columns: usize) -> SmallVec<[&mut [T]; 8]> {
    matrix.chunks_exact_mut(columns).collect()
}

/// Cuts a row-major matrix into rectangles, each with its position among them and its rows.
pub fn rectangles<T>(
    out: &mut [T],
    columns: usize,
    [height, width]: [usize; 2],
) -> impl Iterator<Item = ([usize; 2], Vec<&mut [T]>)> {
    out.chunks_mut(height * columns).enumerate().flat_map(move |(down, band)| {
        let mut rest = Vec::from_iter(band.chunks_mut(columns));
        (0..columns.div_ceil(width)).map(move |across| {
            let rows = match rest[0].len() > width {
                true => rest.iter_mut().flat_map(|row| row.split_off_mut(..width)).collect(),
                false => std::mem::take(&mut rest),
            };
            ([down, across], rows)
        })
    })
}

fn by_blocks<T: Float>(
    level: Level,
    probe: impl Probe,
    out: &mut [&mut [T]],
    [a, b]: [Matrix<T>; 2],
    is_begun: bool,
    finish: Finish<T>,
) {
    let ([rows, depth], [_, columns], [lanes, tile_width]) =
        (a.shape(), b.shape(), widths::<T>(level));
    // Packing pays only if an element is read more than once.
    let is_read_once = rows <= TILE_ROWS && b.strides()[0] > 0 && b.strides()[1] == 1;
    let (steps, width) = match is_read_once {
        true => (UNPACKED_DEPTH, 8 * WIDTH_BYTES),
        false => (depth.div_ceil(depth.div_ceil(DEPTH)), WIDTH_BYTES / size_of::<T>()),
    };
    let panel_width = tile_width.min(columns.next_multiple_of(lanes));
    let mut packed_b = Memory::stale(steps * width.min(columns).next_multiple_of(panel_width));
    let mut packed_a =
        Memory::stale(if a.strides()[1] == 1 { 0 } else { rows.min(BAND_ROWS) * steps });
    probe.name("packed b", &packed_b, panel_width);
    let mut starts = SmallVec::<[usize; 16]>::new();

    // Loop 2: stretches of the shared axis.
    for stretch in 0..depth.div_ceil(steps) {
        // Loop 3: blocks of `b`. The microkernel has the other three.
        for (block, left) in (0..columns).step_by(width).enumerate() {
            let b = b.tile((steps, width), [stretch, block]);
            let ([length, breadth], (memory, corner)) = (b.shape(), b.locate([0, 0]));
            let reach = || (length - 1) * b.strides()[0] as usize + breadth.next_multiple_of(lanes);
            let (values, row_pitch, pitch) = if is_read_once && corner + reach() <= memory.len() {
                (&memory[corner..], b.strides()[0] as usize, tile_width)
            } else {
                pack(level, probe, &mut packed_b, panel_width, b);
                (&*packed_b, panel_width, length * panel_width)
            };
            starts.clear();
            starts.extend((0..length).map(|step| step * row_pitch));

            let finish = finish.filter(|_| (stretch + 1) * steps >= depth);
            let band_rows = if packed_a.is_empty() && finish.is_none() { rows } else { BAND_ROWS };
            for (band, rows) in out.chunks_mut(band_rows).enumerate() {
                let mut a = a.tile((band_rows, steps), [band, stretch]);
                if !packed_a.is_empty() {
                    probe.name("packed a", &packed_a, length);
                    let (room, shape) =
                        (&mut packed_a[..rows.len() * length], (rows.len(), length));
                    copy(level, probe, View::new(&mut *room, shape), a);
                    a = View::new(&*room, shape);
                }
                let (columns, is_begun) = (left..left + breadth, is_begun || stretch > 0);
                let out = Target { rows, columns: columns.clone(), is_begun };
                microkernel::multiply(
                    level,
                    probe,
                    out,
                    a,
                    Panels { values, starts: &starts, pitch },
                );
                finish.inspect(|finish| finish([band * band_rows, 0], rows, columns));
            }
        }
    }
}

/// At an edge a panel is wider than what is left. The rest of it is never stored from.
fn pack<T: Float>(level: Level, probe: impl Probe, panels: &mut [T], width: usize, b: Matrix<T>) {
    let [length, breadth] = b.shape();
    for (number, panel) in (0..breadth.div_ceil(width)).zip(panels.chunks_mut(length * width)) {
        let source = b.tile((length, width), [0, number]);
        if source.shape()[1] < width {
            // Stale bits might be subnormal numbers, which some processors multiply very slowly.
            panel.fill(T::ZERO);
        }
        let panel = View::new(panel, (length, width)).tile((length, source.shape()[1]), [0, 0]);
        copy(level, probe, panel, source);
    }
}

fn by_dots<T: Float>(level: Level, out: &mut [&mut [T]], a: Matrix<T>, b_columns: Matrix<T>) {
    for stretch in 0..a.shape()[1].div_ceil(DOT_LENGTH) {
        let [a, b] = [a, b_columns].map(|x| x.tile((x.shape()[0], DOT_LENGTH), [0, stretch]));
        dots::add(level, out, &|row| a.row(row), &|column| b.row(column));
    }
}
