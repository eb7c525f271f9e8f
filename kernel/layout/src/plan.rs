//! The order in which to visit strided operands so that memory is read as directly as possible.
//!
//! An elementwise op may visit its indices in any order. So drop the axes of length 1, sort the
//! rest by stride, merge neighbours that move as one, and tile where the operands disagree about
//! which axis is fastest. What is left is a few loops around a long, even [`Run`].

use std::cmp::Reverse;
use std::fmt;

use crate::{PerAxis, Strided};

/// The side of a tile. Two tiles of 32 × 32 `f64` fit in any L1 cache.
const TILE: usize = 32;

/// Nested loops that visit every index of `N` equally shaped layouts once.
///
/// The first layout leads: the loops walk through its storage from low offsets to high.
///
/// ```
/// # use stridewise_layout::{Strided, Plan};
/// let matrices = Strided::row_major(&[2, 3, 4])?;
/// let row = Strided::row_major(&[4])?.broadcast_to(&[2, 3, 4])?;
/// let plan = Plan::new([&matrices, &row]);
/// assert_eq!(plan.to_string(), "from [0, 0]: 6 × [4, 0], 4 × [1, 1]");
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan<const N: usize> {
    starts: [i64; N],
    /// Outermost first, and never empty.
    loops: PerAxis<Loop<N>>,
}

#[derive(Clone, Copy, Debug)]
struct Loop<const N: usize> {
    length: usize,
    strides: [i64; N],
}

/// The innermost loop of a [`Plan`]: elements evenly spaced in each operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run<const N: usize> {
    /// The offset of the first element in each operand.
    pub starts: [i64; N],
    /// The distance between elements in each operand.
    pub strides: [i64; N],
    /// The number of elements.
    pub length: usize,
}

impl<const N: usize> Run<N> {
    /// The offset in `operand` after `steps` steps.
    #[inline]
    pub fn offset(&self, operand: usize, steps: usize) -> i64 {
        self.starts[operand] + self.strides[operand] * steps as i64
    }
}

impl<const N: usize> Plan<N> {
    /// Plans a walk over `layouts`. Panics unless they have one shape.
    pub fn new(layouts: [&Strided; N]) -> Plan<N> {
        let leader = layouts[0];
        assert!(layouts.iter().all(|layout| layout.shape == leader.shape), "shapes differ");
        let mut starts = layouts.map(Strided::start);
        let mut loops = PerAxis::new();
        for axis in leader.moving_axes().filter(|_| !leader.is_empty()) {
            let length = leader.shape[axis];
            let mut strides = layouts.map(|layout| layout.strides[axis]);
            if strides[0] < 0 {
                starts = advance(starts, strides, length - 1);
                strides = strides.map(|stride| -stride);
            }
            loops.push(Loop { length, strides });
        }
        // A leader's stride of 0 goes outermost, where it breaks up no run.
        loops.sort_by_key(|each: &Loop<N>| Reverse((each.strides[0] == 0, each.strides[0])));
        loops.dedup_by(|inner, outer| outer.absorb(inner));
        if loops.is_empty() {
            loops.push(Loop { length: leader.count() as usize, strides: [1; N] });
        }
        Plan { starts, loops }
    }

    /// The number of indices visited.
    pub fn count(&self) -> u64 {
        self.loops.iter().map(|each| each.length as u64).product()
    }

    /// Two plans that share this one's work, and an offset in the leader that parts them: the
    /// first stays below it and the second starts at it. Two threads can then write at once.
    pub fn split(&self) -> Option<(Plan<N>, Plan<N>, i64)> {
        let (outer, inner) = self.loops.split_first()?;
        let inner_reach: i64 =
            inner.iter().map(|each| (each.length as i64 - 1) * each.strides[0]).sum();
        if outer.length < 2 || inner_reach >= outer.strides[0] {
            return None;
        }
        let half = outer.length / 2;
        let first = self.with_outer_length(half);
        let mut second = self.with_outer_length(outer.length - half);
        second.starts = advance(self.starts, outer.strides, half);
        let border = second.starts[0];
        Some((first, second, border))
    }

    fn with_outer_length(&self, length: usize) -> Plan<N> {
        let mut part = self.clone();
        part.loops[0].length = length;
        if length == 1 && part.loops.len() > 1 {
            part.loops.remove(0);
        }
        part
    }

    /// Calls `visit` with each run.
    pub fn for_each_run(&self, mut visit: impl FnMut(Run<N>)) {
        let mut outer = self.loops.clone();
        let Loop { length, strides } = outer.pop().expect("a plan has a loop");
        if length == 0 {
            return;
        }
        let Some(across) = self.loop_to_tile().map(|position| outer.remove(position)) else {
            return nest(&outer, self.starts, &mut |starts| visit(Run { starts, strides, length }));
        };
        nest(&outer, self.starts, &mut |corner| {
            for top in (0..across.length).step_by(TILE) {
                for left in (0..length).step_by(TILE) {
                    for row in top..(top + TILE).min(across.length) {
                        let starts = advance(advance(corner, across.strides, row), strides, left);
                        visit(Run { starts, strides, length: TILE.min(length - left) });
                    }
                }
            }
        });
    }

    /// An outer loop along which some operand moves more closely than it does along the run.
    /// Visiting the two in tiles uses each of that operand's cache lines before it is evicted.
    fn loop_to_tile(&self) -> Option<usize> {
        let (run, outer) = self.loops.split_last()?;
        (1..N).filter(|_| run.length > TILE).find_map(|operand| {
            let distances = outer.iter().map(|each| each.strides[operand].abs()).enumerate();
            let closer = 1..run.strides[operand].abs();
            let candidates = distances.filter(|(_, distance)| closer.contains(distance));
            Some(candidates.min_by_key(|&(_, distance)| distance)?.0)
        })
    }
}

impl<const N: usize> Loop<N> {
    /// Merges `inner` into this loop if, in every operand, one step here is one whole run of it.
    fn absorb(&mut self, inner: &Loop<N>) -> bool {
        let spans = inner.strides.map(|stride| stride.checked_mul(inner.length as i64));
        let merges = spans == self.strides.map(Some);
        if merges {
            *self = Loop { length: self.length * inner.length, strides: inner.strides };
        }
        merges
    }
}

fn advance<const N: usize>(offsets: [i64; N], strides: [i64; N], steps: usize) -> [i64; N] {
    std::array::from_fn(|operand| offsets[operand] + strides[operand] * steps as i64)
}

fn nest<const N: usize>(loops: &[Loop<N>], starts: [i64; N], body: &mut impl FnMut([i64; N])) {
    let Some((outer, inner)) = loops.split_first() else {
        return body(starts);
    };
    for step in 0..outer.length {
        nest(inner, advance(starts, outer.strides, step), body);
    }
}

/// Prints each loop as its length and its stride in every operand, outermost first.
impl<const N: usize> fmt::Display for Plan<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let loops = self.loops.iter().map(|each| format!("{} × {:?}", each.length, each.strides));
        write!(f, "from {:?}: {}", self.starts, loops.collect::<Vec<_>>().join(", "))?;
        if self.loop_to_tile().is_some() {
            write!(f, ", in tiles of {TILE} × {TILE}")?;
        }
        Ok(())
    }
}
