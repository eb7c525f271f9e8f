//! From strided operands to plain rows, so that no arithmetic loop has to know about strides.
//!
//! A block whose runs have stride 1 already is that. Any other is copied, a piece at a time,
//! through a scratch buffer that stays in the cache.

use std::ops::Range;

use fearless_simd::Level;
use smallvec::SmallVec;
use stridewise_layout::{Block, PerAxis, Plan, Run};
use stridewise_trace::{Off, Probe};

use super::copy::{Movable, copy};
use super::threads;
use crate::backend::memory::Memory;
use crate::backend::{Formula, Input, Output};
use crate::typed::{Matrix, MatrixMut, View};
use crate::{Element, OrPanic, Strided};

/// The most elements in a piece. A tile of the plan is small already, and stays whole.
const PIECE: usize = 4096;
/// Rows of scratch that long get a gap after them, so that they do not all share cache sets.
const LONG_ROW: usize = 128;
const GAP: usize = 16;
const SHORT_ROW: usize = 16;

type Unary<'a, To, From> = &'a (dyn Fn(MatrixMut<To>, Matrix<From>) + Sync);
type Binary<'a, T> = &'a (dyn Fn(MatrixMut<T>, Matrix<T>, Matrix<T>) + Sync);

/// Calls `kernel` on matching pieces of `out` and `x`, in so many `jobs`.
pub fn unary<To: Movable, From: Movable>(
    level: Level,
    jobs: usize,
    (out, x): (Output, Input),
    kernel: Unary<To, From>,
) {
    let ((out, out_layout), (x, x_layout)) = (out.typed(), x.typed());
    let work = |pieces: Pieces<2>, mut out: Writer<To>| {
        let mut x = Reader::new(level, x);
        pieces.for_each(|piece| {
            let is_flat = wants_flattening(piece);
            out.edit(level, piece, is_flat, |out| kernel(out, x.read(piece, 1, is_flat)));
        });
    };
    share([out_layout, x_layout], out, jobs, work);
}

/// Calls `kernel` on matching pieces of `out`, `a` and `b`.
pub fn binary<T: Movable>(
    level: Level,
    jobs: usize,
    (out, a, b): (Output, Input, Input),
    kernel: Binary<T>,
) {
    let ((out, out_layout), (a, a_layout), (b, b_layout)) = (out.typed(), a.typed(), b.typed());
    let work = |pieces: Pieces<3>, mut out: Writer<T>| {
        let (mut a, mut b) = (Reader::new(level, a), Reader::new(level, b));
        pieces.for_each(|piece| {
            let is_flat = wants_flattening(piece);
            let (a, b) = (a.read(piece, 1, is_flat), b.read(piece, 2, is_flat));
            out.edit(level, piece, is_flat, |out| kernel(out, a, b));
        });
    };
    share([out_layout, a_layout, b_layout], out, jobs, work);
}

/// Calls `kernel` on matching pieces of `out` and of all `inputs`, with their strides as they are.
/// Each job gets a state of its own.
pub fn many<T: Movable, State>(
    jobs: usize,
    (out, inputs): (Output, &[Input]),
    prepare: impl Fn() -> State + Sync,
    kernel: impl Fn(&mut State, MatrixMut<T>, &[Matrix<T>]) + Sync,
) {
    const MOST: usize = Formula::MAX_INPUTS;
    let (out, out_layout) = out.typed();
    let layout =
        |operand: usize| inputs.get(operand.wrapping_sub(1)).map_or(out_layout, |it| it.layout);
    let work = |pieces: Pieces<{ MOST + 1 }>, mut out: Writer<T>| {
        let values = SmallVec::<[&[T]; MOST]>::from_iter(inputs.iter().map(|it| it.typed().0));
        let mut state = prepare();
        pieces.for_each(|piece| {
            let views = (1..).zip(&values).map(|(operand, values)| view(values, piece, operand));
            kernel(&mut state, out.view(piece), &SmallVec::<[_; MOST]>::from_iter(views));
        });
    };
    if !out_layout.is_empty() {
        share(std::array::from_fn(layout), out, jobs, work);
    }
}

/// Copies `x` to `out`. No scratch buffer is needed for that.
pub fn copy_all<T: Movable>(
    level: Level,
    probe: impl Probe,
    jobs: usize,
    (out, out_layout): (&mut [T], &Strided),
    (x, x_layout): (&[T], &Strided),
) {
    if let Some(block) = Block::if_small([out_layout, x_layout]) {
        return copy(level, probe, Writer { values: out, base: 0 }.view(block), view(x, block, 1));
    }
    let parts = parts(Plan::new([out_layout, x_layout]), out, jobs);
    threads::for_each_watched(probe, parts, |probe, (plan, mut out)| {
        plan.for_each_block(|block| copy(level, probe, out.view(block), view(x, block, 1)));
    });
}

#[inline(always)]
fn share<T: Send, const N: usize>(
    layouts: [&Strided; N],
    out: &mut [T],
    jobs: usize,
    work: impl Fn(Pieces<N>, Writer<T>) + Sync,
) {
    match Block::if_small(layouts) {
        Some(block) => work(Pieces::One(block), Writer { values: out, base: 0 }),
        None => threads::for_each(parts(Plan::new(layouts), out, jobs), |(plan, out)| {
            work(Pieces::Planned(&plan), out)
        }),
    }
}

/// Halves a plan until there are at least `jobs` parts. Each gets its own stretch of `out`.
pub fn parts<T, const N: usize>(
    plan: Plan<N>,
    out: &mut [T],
    jobs: usize,
) -> impl Iterator<Item = (Plan<N>, Writer<'_, T>)> {
    let mut later = Vec::new();
    let mut next = Some((plan, Writer { values: out, base: 0 }, jobs));
    std::iter::from_fn(move || {
        let (mut plan, mut out, mut jobs) = next.take().or_else(|| later.pop())?;
        while let Some((first, second, border)) = (jobs > 1).then(|| plan.split()).flatten() {
            let (below, above) = out.values.split_at_mut((border - out.base) as usize);
            (plan, out.values, jobs) = (first, below, jobs.div_ceil(2));
            later.push((second, Writer { values: above, base: border }, jobs));
        }
        Some((plan, out))
    })
}

/// The `range` of one axis: `Strided::narrow`, without its cost, for a range that is known to fit.
pub fn narrowed(x: &Strided, axis: usize, range: Range<usize>) -> Strided {
    let mut shape = PerAxis::from_slice(x.shape());
    shape[axis] = range.len();
    Strided::new(&shape, x.strides(), x.start() + range.start as i64 * x.strides()[axis]).or_panic()
}

/// What one job visits.
pub enum Pieces<'a, const N: usize> {
    One(Block<N>),
    Planned(&'a Plan<N>),
}

impl<const N: usize> Pieces<'_, N> {
    /// Visits each block. One that will need a scratch buffer is cut to fit it.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(Block<N>)) {
        let plan = match self {
            Pieces::One(block) => return visit(block),
            Pieces::Planned(plan) => plan,
        };
        let is_tiled = plan.is_tiled();
        plan.for_each_block(|block| {
            if is_tiled || (block.run.strides == [1; N] && !wants_flattening(block)) {
                return visit(block);
            }
            let columns = block.run.length.min(PIECE);
            block.for_each_tile([PIECE / columns, columns], &mut visit);
        });
    }
}

/// A loop spends longer starting on a short row than running along it. So many short rows are
/// made one long one, if those of the output are that already.
#[inline(always)]
fn wants_flattening<const N: usize>(block: Block<N>) -> bool {
    block.run.length < SHORT_ROW && block.rows >= SHORT_ROW && is_dense(block, 0)
}

#[inline(always)]
fn is_dense<const N: usize>(block: Block<N>, operand: usize) -> bool {
    block.run.strides[operand] == 1 && block.pitches[operand] == block.run.length as i64
}

#[inline(always)]
fn flattened<const N: usize>(block: Block<N>) -> Block<N> {
    Block { run: Run { length: block.rows * block.run.length, ..block.run }, rows: 1, ..block }
}

#[inline]
fn view<T, const N: usize>(values: &[T], block: Block<N>, operand: usize) -> Matrix<'_, T> {
    let Block { run, pitches, rows } = block;
    let strides = [pitches[operand], run.strides[operand]];
    View::from_parts(values, (rows, run.length), strides, run.starts[operand])
}

/// Presents the pieces of one input as matrices whose rows are slices.
pub struct Reader<'a, T: Element> {
    level: Level,
    values: &'a [T],
    scratch: Memory<T>,
    /// The start and shape of what `scratch` holds, which a broadcast may ask for again.
    held: Option<(usize, [usize; 2])>,
}

impl<'a, T: Movable> Reader<'a, T> {
    pub fn new(level: Level, values: &'a [T]) -> Reader<'a, T> {
        Reader { level, values, scratch: Memory::from(Vec::new()), held: None }
    }

    #[inline(always)]
    pub fn read<const N: usize>(
        &mut self,
        piece: Block<N>,
        operand: usize,
        is_flat: bool,
    ) -> Matrix<'_, T> {
        match is_flat {
            true if is_dense(piece, operand) => view(self.values, flattened(piece), operand),
            false if piece.run.strides[operand] == 1 => view(self.values, piece, operand),
            _ => self.copied(view(self.values, piece, operand), is_flat),
        }
    }

    fn copied(&mut self, source: Matrix<T>, is_flat: bool) -> Matrix<'_, T> {
        let [all_rows, columns] = source.shape();
        let rows = if source.strides()[0] == 0 && !is_flat { 1 } else { all_rows };
        let pitch = if columns >= LONG_ROW { columns + GAP } else { columns };
        if self.scratch.len() < rows * pitch {
            self.scratch = Memory::stale(rows * pitch);
        }
        let strides = [if rows == 1 { 0 } else { pitch as i64 }, 1];
        let wanted = (source.locate([0, 0]).1, [rows, columns]);
        if self.held.replace(wanted) != Some(wanted) {
            let scratch = View::from_parts(&mut *self.scratch, (rows, columns), strides, 0);
            copy(self.level, Off, scratch, source.tile((rows, columns), [0, 0]));
        }
        let shape = if is_flat { (1, rows * columns) } else { (all_rows, columns) };
        View::from_parts(&self.scratch, shape, strides, 0)
    }
}

/// One job's stretch of the output, which is operand 0. It begins at the offset `base`.
pub struct Writer<'a, T> {
    pub values: &'a mut [T],
    pub base: i64,
}

impl<T: Movable> Writer<'_, T> {
    #[inline]
    fn view<const N: usize>(&mut self, Block { run, pitches, rows }: Block<N>) -> MatrixMut<'_, T> {
        let (strides, start) = ([pitches[0], run.strides[0]], run.starts[0] - self.base);
        View::from_parts(self.values, (rows, run.length), strides, start)
    }

    #[inline]
    fn edit<const N: usize>(
        &mut self,
        level: Level,
        piece: Block<N>,
        is_flat: bool,
        change: impl FnOnce(MatrixMut<T>),
    ) {
        let piece = if is_flat { flattened(piece) } else { piece };
        let (out, shape) = (self.view(piece), (piece.rows, piece.run.length));
        if piece.run.strides[0] == 1 {
            return change(out);
        }
        let mut scratch = Memory::stale(shape.0 * shape.1);
        let mut scratch = View::new(&mut *scratch, shape);
        copy(level, Off, scratch.as_mut(), out.as_ref());
        change(scratch.as_mut());
        copy(level, Off, out, scratch.as_ref());
    }
}
