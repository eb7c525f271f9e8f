//! A reduction is a broadcast in reverse: give the output stride 0 along the folded axes, walk
//! the input in memory order, and many elements land on one total.
//!
//! Every cut depends on sizes alone. So the rounding, and with it the result, is the same for any
//! number of threads.
//!
//! The plain loop is `reduce` in `../reference.rs`.

use fearless_simd::Level;
use stridewise_layout::{Block, PerAxis, Plan, Run};

use super::copy::Lane;
use super::walk::{Pieces, Reader, narrowed};
use super::{loops, reduce_rows, threads};
use crate::backend::{Input, Output, ReduceOp};
use crate::typed::View;
use crate::{OrPanic, Strided};

/// The fewest elements for a job, and the most jobs.
const WORTH_SHARING: u64 = 1 << 16;
const MOST_JOBS: u64 = 32;
/// The most runs that land on one total in turn. Each addition to a large total rounds.
const LONGEST_CHAIN: u64 = 1024;

pub fn reduce<T: Lane>(level: Level, op: ReduceOp, out: Output, x: Input) {
    let (kept, totals, (values, layout)) = (out.layout.shape(), out.contiguous(), x.typed());
    totals.fill(op.identity());
    let reduction = Reduction::<T> { level, op, values };
    match *kept {
        _ if layout.is_empty() => {}
        // A small matrix is one block, and needs no plan.
        [down, across] if layout.count() <= LONGEST_CHAIN => {
            let (rows, length) = (layout.shape()[0], layout.shape()[1]);
            let strides = [layout.strides()[1], i64::from(across > 1)];
            let pitches = [layout.strides()[0], if down > 1 { across as i64 } else { 0 }];
            let run = Run { starts: [layout.start(), 0], strides, length };
            reduction.accumulate(totals, Pieces::One(Block { run, pitches, rows }));
        }
        _ => reduction.share(totals, kept, layout),
    }
}

struct Reduction<'a, T> {
    level: Level,
    op: ReduceOp,
    values: &'a [T],
}

impl<T: Lane> Reduction<'_, T> {
    fn share(&self, totals: &mut [T], kept: &[usize], x: &Strided) {
        let jobs = (x.count() / WORTH_SHARING).min(MOST_JOBS) as usize;
        let Some(axis) = (jobs > 1).then(|| axis_to_share(kept, x)).flatten() else {
            return self.halve(totals, kept, x);
        };
        let (length, count) = (x.shape()[axis], totals.len());
        let each = length.div_ceil(jobs);
        let job = |(number, totals): (usize, &mut [T])| {
            let range = number * each..length.min((number + 1) * each);
            let mut kept = PerAxis::from_slice(kept);
            kept[axis] = kept[axis].min(range.len());
            self.halve(totals, &kept, &narrowed(x, axis, range));
        };
        if kept[axis] > 1 {
            return threads::for_each(totals.chunks_mut(count / length * each).enumerate(), job);
        }
        let mut partial = totals.repeat(length.div_ceil(each));
        threads::for_each(partial.chunks_mut(count).enumerate(), job);
        self.combine(totals, &partial);
    }

    /// Reduces the two halves of a long axis apart, and then joins them.
    fn halve(&self, totals: &mut [T], kept: &[usize], x: &Strided) {
        let landing = Strided::row_major(kept).and_then(|dense| dense.broadcast_to(x.shape()));
        let plan = Plan::new([x, &landing.or_panic()]);
        let run = plan.first_run();
        let per_total = x.count() / totals.len() as u64;
        let chain = if run.strides == [1, 0] { per_total / run.length as u64 } else { per_total };
        if chain <= LONGEST_CHAIN {
            return self.accumulate(totals, Pieces::Planned(&plan));
        }
        let folded = x.moving_axes().filter(|&axis| kept[axis] == 1);
        let axis = slowest(x, folded).expect("a long chain has a folded axis");
        let (length, mut second) = (x.shape()[axis], totals.to_vec());
        self.halve(totals, kept, &narrowed(x, axis, 0..length / 2));
        self.halve(&mut second, kept, &narrowed(x, axis, length / 2..length));
        self.combine(totals, &second);
    }

    fn combine(&self, totals: &mut [T], partial: &[T]) {
        let rows = View::new(partial, (partial.len() / totals.len(), totals.len()));
        reduce_rows::across(self.level, self.op, totals, rows);
    }

    fn accumulate(&self, totals: &mut [T], pieces: Pieces<2>) {
        let (level, op, mut reader) = (self.level, self.op, Reader::new(self.level, self.values));
        pieces.for_each(|piece| {
            let (x, start) = (reader.read(piece, 0, false), piece.run.starts[1]);
            let ([rows, columns], strides) = (x.shape(), [piece.pitches[1], piece.run.strides[1]]);
            let mut landing = View::from_parts(&mut *totals, (rows, columns), strides, start);
            match strides {
                [_, 0] => reduce_rows::along(level, op, landing, x),
                [0, 1] => reduce_rows::across(level, op, landing.row_mut(0), x),
                [_, 1] => loops::zip_assign(level, op.step(), landing, x),
                _ => {
                    for at in
                        (0..rows).flat_map(|row| (0..columns).map(move |column| [row, column]))
                    {
                        landing[at] = op.step().apply(landing[at], x[at]);
                    }
                }
            }
        });
    }
}

/// The slowest axis that is either folded, or the first that is kept: cutting any other would
/// interleave the jobs' totals. Cutting a folded one gives each job totals of its own, which pays
/// only if they are few.
fn axis_to_share(kept: &[usize], x: &Strided) -> Option<usize> {
    let first_kept = kept.iter().position(|&length| length > 1);
    if kept.iter().product::<usize>() as u64 * MOST_JOBS * 16 > x.count() {
        return first_kept.or_else(|| slowest(x, x.moving_axes()));
    }
    slowest(x, x.moving_axes().filter(|&axis| kept[axis] == 1 || Some(axis) == first_kept))
}

fn slowest(x: &Strided, axes: impl Iterator<Item = usize>) -> Option<usize> {
    axes.max_by_key(|&axis| x.strides()[axis].abs())
}
