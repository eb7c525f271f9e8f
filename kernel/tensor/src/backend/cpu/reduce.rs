//! A reduction is a broadcast in reverse: give the output stride 0 along the folded axes, walk
//! the input in memory order, and many elements land on one total.

use fearless_simd::Level;
use stridewise_layout::{Plan, Slice};

use super::walk::{Reader, for_each_piece};
use super::{WORTH_SHARING, loops};
use crate::backend::{Input, Number, Output, ReduceOp};
use crate::{Result, Strided};

pub fn reduce<T: Number>(level: Level, op: ReduceOp, out: Output, x: Input) -> Result<()> {
    let ((out, out_layout), (values, layout)) = (out.typed(), x.typed());
    let totals = &mut out[out_layout.start() as usize..][..out_layout.count() as usize];
    Reduction::<T> { level, op, values }.halve(totals, out_layout.shape(), layout)
}

struct Reduction<'a, T> {
    level: Level,
    op: ReduceOp,
    values: &'a [T],
}

impl<T: Number> Reduction<'_, T> {
    /// Cuts a large input in two. The cuts depend on sizes alone, so the rounding, and with it
    /// the result, is the same for any number of threads.
    fn halve(&self, totals: &mut [T], kept: &[usize], x: &Strided) -> Result<()> {
        let Some(axis) = axis_to_cut(kept, x) else {
            return self.accumulate(totals, kept, x);
        };
        let (length, half) = (x.shape()[axis], x.shape()[axis] / 2);
        let part = |range: std::ops::Range<usize>, totals: &mut [T]| {
            let mut kept = kept.to_vec();
            kept[axis] = kept[axis].min(range.len());
            self.halve(totals, &kept, &x.slice(&Slice::along(axis, range))?)
        };
        let both = |first: &mut [T], second: &mut [T]| {
            let (first, second) =
                rayon::join(|| part(0..half, first), || part(half..length, second));
            first.and(second)
        };
        if kept[axis] > 1 {
            let (first, second) = totals.split_at_mut(totals.len() / length * half);
            return both(first, second);
        }
        let mut second = totals.to_vec();
        both(totals, &mut second)?;
        loops::zip_assign(self.level, self.op.step(), totals, &second);
        Ok(())
    }

    fn accumulate(&self, totals: &mut [T], kept: &[usize], x: &Strided) -> Result<()> {
        let (level, step) = (self.level, self.op.step());
        totals.fill(self.op.identity());
        let landing = Strided::row_major(kept)?.broadcast_to(x.shape())?;
        let mut reader = Reader::new(self.values);
        for_each_piece(&Plan::new([x, &landing]), |piece| {
            let (values, first) = (reader.read(piece, 0), piece.starts[1] as usize);
            match piece.strides[1] {
                0 => totals[first] = step.apply(totals[first], loops::fold(level, self.op, values)),
                1 => loops::zip_assign(level, step, &mut totals[first..][..piece.length], values),
                _ => {
                    for (steps, &value) in values.iter().enumerate() {
                        let total = &mut totals[piece.offset(1, steps) as usize];
                        *total = step.apply(*total, value);
                    }
                }
            }
        });
        Ok(())
    }
}

/// The slowest axis that is either folded, or the first that is kept: cutting any other would
/// interleave the two halves' totals.
fn axis_to_cut(kept: &[usize], x: &Strided) -> Option<usize> {
    if x.count() < WORTH_SHARING {
        return None;
    }
    let first_kept = kept.iter().position(|&length| length > 1);
    let candidates = x.moving_axes().filter(|&axis| kept[axis] == 1 || Some(axis) == first_kept);
    candidates.max_by_key(|&axis| x.strides()[axis].abs())
}
