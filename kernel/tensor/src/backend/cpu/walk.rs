//! From strided operands to plain slices, so that no arithmetic loop has to know about strides.
//!
//! A run with stride 1 already is a slice. Any other is copied, a piece at a time, through a
//! scratch buffer that stays in the L1 cache.

use stridewise_layout::{Plan, Run};

use super::WORTH_SHARING;
use crate::Element;
use crate::backend::{Input, Output};

/// The most elements in one piece of a run.
const PIECE: usize = 1024;

type Unary<'a, To, From> = &'a (dyn Fn(&mut [To], &[From]) + Sync);
type Binary<'a, T> = &'a (dyn Fn(&mut [T], &[T], &[T]) + Sync);

/// Calls `kernel` on matching pieces of `out` and `x`.
pub fn unary<To: Element, From: Element>(out: Output, x: Input, kernel: Unary<To, From>) {
    let ((out, out_layout), (x, x_layout)) = (out.typed(), x.typed());
    share(&Plan::new([out_layout, x_layout]), out, 0, &|plan, mut out| {
        let mut x = Reader::new(x);
        for_each_piece(plan, |piece| out.edit(piece, |out| kernel(out, x.read(piece, 1))));
    });
}

/// Calls `kernel` on matching pieces of `out`, `a` and `b`.
pub fn binary<T: Element>(out: Output, a: Input, b: Input, kernel: Binary<T>) {
    let ((out, out_layout), (a, a_layout), (b, b_layout)) = (out.typed(), a.typed(), b.typed());
    share(&Plan::new([out_layout, a_layout, b_layout]), out, 0, &|plan, mut out| {
        let (mut a, mut b) = (Reader::new(a), Reader::new(b));
        for_each_piece(plan, |piece| {
            out.edit(piece, |out| kernel(out, a.read(piece, 1), b.read(piece, 2)));
        });
    });
}

/// Halves a large plan among threads. Each gets its own part of `out`, which begins at `base`.
fn share<T: Element, const N: usize>(
    plan: &Plan<N>,
    out: &mut [T],
    base: i64,
    work: &(dyn Fn(&Plan<N>, Writer<T>) + Sync),
) {
    match (plan.count() >= WORTH_SHARING).then(|| plan.split()).flatten() {
        Some((first, second, border)) => {
            let (below, above) = out.split_at_mut((border - base) as usize);
            rayon::join(
                || share(&first, below, base, work),
                || share(&second, above, border, work),
            );
        }
        None => work(plan, Writer { values: out, base, scratch: Vec::new() }),
    }
}

/// Visits the runs of `plan`, cut into pieces that fit a scratch buffer.
pub fn for_each_piece<const N: usize>(plan: &Plan<N>, mut visit: impl FnMut(Run<N>)) {
    plan.for_each_run(|run| {
        for done in (0..run.length).step_by(PIECE) {
            let starts = std::array::from_fn(|operand| run.offset(operand, done));
            visit(Run { starts, length: PIECE.min(run.length - done), ..run });
        }
    });
}

/// Presents the pieces of one input as slices.
pub struct Reader<'a, T> {
    values: &'a [T],
    scratch: Vec<T>,
    /// The offset of the one element that fills `scratch`, while a broadcast repeats it.
    repeated: Option<usize>,
}

impl<'a, T: Element> Reader<'a, T> {
    pub fn new(values: &'a [T]) -> Reader<'a, T> {
        Reader { values, scratch: Vec::new(), repeated: None }
    }

    #[inline]
    pub fn read<const N: usize>(&mut self, piece: Run<N>, operand: usize) -> &[T] {
        let start = piece.starts[operand] as usize;
        match piece.strides[operand] {
            1 => return &self.values[start..][..piece.length],
            0 => {
                if self.repeated.replace(start) != Some(start) {
                    self.scratch.clear();
                }
                self.scratch.resize(piece.length, self.values[start]);
            }
            _ => {
                let offsets = (0..piece.length).map(|step| piece.offset(operand, step) as usize);
                self.scratch.clear();
                self.scratch.extend(offsets.map(|offset| self.values[offset]));
            }
        }
        &self.scratch
    }
}

/// Presents the pieces of the output, which is operand 0, as slices.
struct Writer<'a, T> {
    values: &'a mut [T],
    base: i64,
    scratch: Vec<T>,
}

impl<T: Element> Writer<'_, T> {
    #[inline]
    fn edit<const N: usize>(&mut self, piece: Run<N>, change: impl FnOnce(&mut [T])) {
        let values = &mut self.values[(piece.starts[0] - self.base) as usize..];
        let stride = piece.strides[0] as usize;
        if stride == 1 {
            return change(&mut values[..piece.length]);
        }
        self.scratch.clear();
        self.scratch.extend(values.iter().step_by(stride).take(piece.length));
        change(&mut self.scratch);
        values.iter_mut().step_by(stride).zip(&self.scratch).for_each(|(slot, &new)| *slot = new);
    }
}
