//! Blocked, packed matrix multiplication, after Goto and van de Geijn.
//!
//! Whatever its strides, a block of `b` is first copied into narrow panels, in the exact order in
//! which the microkernel will read it. That costs n², makes all n³ reads sequential, and is why
//! multiplying by a transposed view is no slower than by a contiguous one.
//!
//! The plain loop is `naive` in `ladder/matmul.rs`, which climbs to here one idea at a time.

use fearless_simd::Level;
use smallvec::SmallVec;
use stridewise_trace::{Off, Probe};

use super::copy::copy;
use super::microkernel::{self, Float, Panels, TILE_ROWS, Target, widths};
use super::{dots, threads};
use crate::backend::memory::Memory;
use crate::backend::{Input, Output};
use crate::typed::{Matrix, View};

/// The size of a block of `b`, which must stay in L2 while every row of `a` passes by.
const DEPTH: usize = 512;
const WIDTH_BYTES: usize = 768;
/// How many rows of `a` are packed at a time, if they are not slices already.
const BAND_ROWS: usize = 8 * TILE_ROWS;
/// Without packing, each row of a block is a stream of its own, and a core follows only so many.
const UNPACKED_DEPTH: usize = 16;
/// How much of a dot product is summed before it joins its total.
const DOT_LENGTH: usize = 4096;
/// The least [`work`] for a job.
pub const WORTH_SHARING: usize = 1 << 20;

/// The multiply-adds of a product. Fetching an element costs about as much as sixteen.
pub fn work([rows, depth, columns]: [usize; 3]) -> usize {
    (rows * columns + 16 * (rows + columns)).saturating_mul(depth)
}

pub fn batched<T: Float>(level: Level, out: Output, a: Input, b: Input) {
    let (layout, out) = (out.layout, out.contiguous::<T>());
    if layout.is_empty() {
        return;
    }
    let (_, &[rows, columns]) = layout.shape().split_last_chunk().expect("rank 2 or more");
    let (count, depth) = (out.len() / (rows * columns), a.layout.shape()[layout.rank() - 1]);
    if depth == 0 {
        return out.fill(T::ZERO);
    }
    let work = work([rows, depth, columns]);
    let jobs = threads::jobs_for(work.saturating_mul(count), WORTH_SHARING);
    // Many products are dealt out whole, and few are each cut up.
    let (each, inner_jobs) = match count >= jobs {
        true => (count.div_ceil(jobs), 1),
        false => (count, threads::jobs_for(work, WORTH_SHARING)),
    };
    threads::for_each(out.chunks_mut(each * rows * columns).enumerate(), |(job, out)| {
        for (number, out) in (job * each..).zip(out.chunks_mut(rows * columns)) {
            multiply(level, Off, inner_jobs, out, matrix_at(a, number), matrix_at(b, number));
        }
    });
}

/// The matrix in the last two axes, at position `number` of the others.
fn matrix_at<T: Float>(input: Input<'_>, mut number: usize) -> Matrix<'_, T> {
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
    a: Matrix<T>,
    b: Matrix<T>,
) {
    let ([rows, depth], [_, columns]) = (a.shape(), b.shape());
    if columns == 1 && rows > 1 {
        // Vectors run along rows, and one column lies in memory just as one row does.
        return multiply(level, probe, jobs, out, b.t(), a.t());
    }
    let is_thin = rows <= 4 || columns <= 12;
    let suits_dots = is_thin && depth >= 128 && a.strides()[1] == 1 && b.strides()[0] == 1;

    let part = |probe: P, out: &mut [&mut [T]], a: Matrix<T>, b: Matrix<T>| match suits_dots
        && !P::IS_ON
    {
        true => by_dots(level, out, a, b.t()),
        false => by_blocks(level, probe, out, a, b),
    };
    if jobs == 1 {
        return part(probe, &mut rows_of(out, columns), a, b);
    }

    // Loop 1: rectangles of the result, one for each job. The squarer, the less each must read.
    let sides = |across: usize| {
        let width = columns.div_ceil(across).next_multiple_of(widths::<T>(level)[0]);
        [rows.div_ceil(jobs / across).next_multiple_of(2), width]
    };
    let shapes = (1..=jobs).filter(|&across| jobs.is_multiple_of(across)).map(sides);
    let cost = |&[height, width]: &[usize; 2]| height * width + 16 * height + 32 * width;
    let [height, width] = shapes.min_by_key(cost).expect("there is a job");
    if width >= columns {
        let bands = out.chunks_mut(height * columns).enumerate();
        return threads::for_each_watched(probe, bands, |probe, (down, band)| {
            part(probe, &mut rows_of(band, columns), a.tile((height, depth), [down, 0]), b);
        });
    }
    let parts = rectangles(out, columns, [height, width]);
    threads::for_each_watched(probe, parts, |probe, ([down, across], mut out)| {
        part(
            probe,
            &mut out,
            a.tile((height, depth), [down, 0]),
            b.tile((depth, width), [0, across]),
        );
    });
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
    a: Matrix<T>,
    b: Matrix<T>,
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

            let band_rows = if packed_a.is_empty() { rows } else { BAND_ROWS };
            for (band, rows) in out.chunks_mut(band_rows).enumerate() {
                let mut a = a.tile((band_rows, steps), [band, stretch]);
                if !packed_a.is_empty() {
                    probe.name("packed a", &packed_a, length);
                    let (room, shape) =
                        (&mut packed_a[..rows.len() * length], (rows.len(), length));
                    copy(level, probe, View::new(&mut *room, shape), a);
                    a = View::new(&*room, shape);
                }
                let out = Target { rows, columns: left..left + breadth, is_begun: stretch > 0 };
                microkernel::multiply(
                    level,
                    probe,
                    out,
                    a,
                    Panels { values, starts: &starts, pitch },
                );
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
    out.iter_mut().for_each(|row| row.fill(T::ZERO));
    for stretch in 0..a.shape()[1].div_ceil(DOT_LENGTH) {
        let [a, b] = [a, b_columns].map(|x| x.tile((x.shape()[0], DOT_LENGTH), [0, stretch]));
        dots::add(level, out, &|row| a.row(row), &|column| b.row(column));
    }
}
