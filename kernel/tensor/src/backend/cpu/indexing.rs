//! Gather and scatter. Along one axis the position comes from a tensor, so that axis is given
//! stride 0 in the plan and its share of the offset is added afterwards.
//!
//! The plain loops are `gather` and `scatter_add` in `../reference.rs`.

use std::sync::OnceLock;

use stridewise_layout::{PerAxis, Plan, Run};

use super::{threads, walk};
use crate::backend::{Input, Number, Output, checked_position};
use crate::{Element, Error, Result, Strided};

const WORTH_SHARING: usize = 1 << 14;

pub fn gather<T: Element>(out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
    let ((out, out_layout), (x, x_layout)) = (out.typed::<T>(), x.typed::<T>());
    let (lookup, plan) = Lookup::new(out_layout, x_layout, axis, index)?;
    let jobs = threads::jobs_for(plan.count() as usize, WORTH_SHARING);
    threads::for_each(walk::parts(plan, out, jobs), |(plan, out)| {
        plan.for_each_run(|run| {
            let out = &mut out.values[(run.starts[0] - out.base) as usize..];
            if run.strides == [1, 1, 0] {
                // One position picks a whole row.
                return lookup.for_each(Run { length: 1, ..run }, |_, from| {
                    out[..run.length].copy_from_slice(&x[from..][..run.length]);
                });
            }
            lookup.for_each(run, |step, from| out[step * run.strides[0] as usize] = x[from]);
        });
    });
    lookup.finish()
}

pub fn scatter_add<T: Number>(out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
    let ((out, out_layout), (x, x_layout)) = (out.typed::<T>(), x.typed::<T>());
    let (lookup, plan) = Lookup::new(x_layout, out_layout, axis, index)?;
    let add = |plan: Plan<3>, out: &mut [T], base: usize| {
        plan.for_each_run(|run| {
            if run.strides == [1, 1, 0] {
                return lookup.for_each(Run { length: 1, ..run }, |_, to| {
                    let row = &x[run.starts[0] as usize..][..run.length];
                    let pairs = out[to - base..].iter_mut().zip(row);
                    pairs.for_each(|(total, &more)| *total = total.plus(more));
                });
            }
            lookup.for_each(run, |step, to| {
                out[to - base] = out[to - base].plus(x[run.offset(0, step) as usize]);
            });
        });
    };
    // Two positions may be equal, so threads can share only along another axis.
    let jobs = threads::jobs_for(plan.count() as usize, WORTH_SHARING);
    if jobs == 1 || axis == 0 || !out_layout.is_contiguous() || out_layout.is_empty() {
        add(plan, out, 0);
        return lookup.finish();
    }
    let (length, pitch) =
        (x_layout.shape()[0], out_layout.count() as usize / out_layout.shape()[0]);
    let (each, start) = (length.div_ceil(jobs), out_layout.start() as usize);
    let shares = out[start..][..length * pitch].chunks_mut(each * pitch).enumerate();
    threads::for_each(shares, |(job, out)| {
        let rows = job * each..length.min((job + 1) * each);
        let [x, others, index] = [x_layout, &lookup.others, index.layout]
            .map(|whole| walk::narrowed(whole, 0, rows.clone()));
        add(Plan::new([&x, &others, &index]), out, start + rows.start * pitch);
    });
    lookup.finish()
}

/// Turns positions into offsets in the indexed operand, and remembers if one was out of range.
struct Lookup<'a> {
    positions: &'a [i64],
    /// The indexed operand, with stride 0 along the axis.
    others: Strided,
    length: usize,
    stride: i64,
    mistake: OnceLock<Error>,
}

impl<'a> Lookup<'a> {
    /// The plan's operands are `direct`, `indexed` and `index`.
    fn new(
        direct: &Strided,
        indexed: &Strided,
        axis: usize,
        index: Input<'a>,
    ) -> Result<(Lookup<'a>, Plan<3>)> {
        let mut strides = PerAxis::from_slice(indexed.strides());
        let (length, stride) = (indexed.shape()[axis], std::mem::take(&mut strides[axis]));
        let others = Strided::new(direct.shape(), &strides, indexed.start())?;
        let (plan, positions) = (Plan::new([direct, &others, index.layout]), index.typed().0);
        Ok((Lookup { positions, others, length, stride, mistake: OnceLock::new() }, plan))
    }

    /// Calls `visit` with each step of `run`, and the offset that its position picks.
    #[inline(always)]
    fn for_each(&self, run: Run<3>, mut visit: impl FnMut(usize, usize)) {
        let Lookup { positions, length, stride, .. } = *self;
        if run.strides[1..] == [0, 1] && stride == 1 {
            // Along the last axis of contiguous tensors, a position is all that changes.
            let (first, positions) =
                (run.starts[1] as usize, &positions[run.starts[2] as usize..][..run.length]);
            if positions.iter().fold(true, |all, &at| all & ((at as u64) < length as u64)) {
                return positions
                    .iter()
                    .enumerate()
                    .for_each(|(step, &at)| visit(step, first + at as usize));
            }
        }
        for step in 0..run.length {
            match checked_position(positions[run.offset(2, step) as usize], length) {
                Ok(position) => {
                    visit(step, (run.offset(1, step) + position as i64 * stride) as usize)
                }
                Err(mistake) => return drop(self.mistake.set(mistake)),
            }
        }
    }

    fn finish(self) -> Result<()> {
        self.mistake.into_inner().map_or(Ok(()), Err)
    }
}
