//! A shader sees a buffer through a window of limited size. Larger operands are cut into pieces.

use std::ops::Range;

use stridewise_layout::{PerAxis, Result, Strided};
use stridewise_tensor::backend::{Buffer, Input, Output, launch};
use stridewise_tensor::{DType, Tensor};

use super::Shaders;
use super::transfer::{LEAST_WORDS, Stored, allocate, bytes_of};
use crate::{Limits, Window};

/// The most indices that one dispatch counts through. With room to spare, that fits an `i32`.
pub const MOST_INDICES: u64 = 1 << 30;

/// A window, and where in it the elements are.
#[derive(Clone)]
pub struct Operand {
    pub window: Window,
    pub layout: Strided,
    pub dtype: DType,
}

impl From<Input<'_>> for Operand {
    fn from(Input { buffer, layout, dtype }: Input) -> Operand {
        Operand::new(buffer, layout.clone(), dtype)
    }
}

impl From<Output<'_>> for Operand {
    fn from(Output { buffer, layout, dtype }: Output) -> Operand {
        Operand::new(buffer, layout.clone(), dtype)
    }
}

impl Operand {
    pub(super) fn new(buffer: &Buffer, layout: Strided, dtype: DType) -> Operand {
        let Stored { memory, words, .. } = Stored::inside(buffer);
        // Nothing checks our shaders' indices at run time, so this stands in for a slice's check.
        let fits = layout.is_empty() || layout.storage_needed() * bytes_of(dtype) <= 4 * words;
        assert!(fits, "{layout} does not fit its buffer");
        let window = Window { memory: memory.clone(), words: 0..LEAST_WORDS.max(*words) };
        Operand { window, layout, dtype }
    }

    /// No lock need outlast this: a runner works in the order in which it is asked.
    pub fn of(tensor: &Tensor, is_written: bool) -> Result<Operand> {
        match is_written {
            true => launch([tensor], [], |[out], []| Ok(out.into())),
            false => launch([], [tensor], |[], [x]| Ok(x.into())),
        }
    }

    /// Row-major, and holding anything.
    pub fn scratch(on: &Shaders, dtype: DType, shape: &[usize]) -> Result<Operand> {
        let layout = Strided::row_major(shape)?;
        Ok(Operand::new(&allocate(on, dtype, layout.count())?, layout, dtype))
    }

    pub fn seen_as(&self, layout: Strided) -> Operand {
        Operand { window: self.window.clone(), layout, dtype: self.dtype }
    }

    pub fn stretched(&self, shape: &[usize]) -> Result<Operand> {
        Ok(self.seen_as(self.layout.broadcast_to(shape)?))
    }

    /// The words from its first element to its last, widened to where a window may start.
    fn span(&self, limits: &Limits) -> Range<u64> {
        let (layout, width) = (&self.layout, bytes_of(self.dtype));
        let back: i64 = reaches(layout).map(|reach| reach.min(0)).sum();
        let first = (layout.start() + back) as u64 * width / 4;
        let first = first - first % limits.alignment_words.max(LEAST_WORDS);
        first..(layout.storage_needed() * width).div_ceil(4)
    }

    /// The same elements through a window that a shader can take, if there is one.
    pub fn within(&self, limits: &Limits) -> Option<Operand> {
        let Window { memory, words: old } = &self.window;
        if old.end - old.start <= limits.window_words {
            return Some(self.clone());
        }
        let span = Some(self.span(limits)).filter(|it| it.end - it.start <= limits.window_words)?;
        let start = self.layout.start() - (4 * span.start / bytes_of(self.dtype)) as i64;
        let layout = Strided::new(self.layout.shape(), self.layout.strides(), start).ok()?;
        let words = old.start + span.start..old.start + span.end;
        Some(Operand { window: Window { memory: memory.clone(), words }, layout, ..*self })
    }
}

/// How far each axis carries the offset.
fn reaches(layout: &Strided) -> impl Iterator<Item = i64> {
    layout
        .shape()
        .iter()
        .zip(layout.strides())
        .map(|(&length, stride)| (length as i64 - 1) * stride)
}

/// `layout`, with only the first position of each axis that is not `kept`.
pub fn only(layout: &Strided, kept: impl Fn(usize) -> bool) -> Result<Strided> {
    let length = |axis| if kept(axis) { layout.shape()[axis] } else { 1 };
    Strided::new(
        &PerAxis::from_iter((0..layout.rank()).map(length)),
        layout.strides(),
        layout.start(),
    )
}

fn narrowed(layout: &Strided, axis: usize, part: Range<usize>) -> Result<Strided> {
    let mut shape = PerAxis::from_slice(layout.shape());
    shape[axis] = part.len();
    Strided::new(
        &shape,
        layout.strides(),
        layout.start() + part.start as i64 * layout.strides()[axis],
    )
}

/// A part of some operands of one shape, which one dispatch can take.
pub struct Piece<const N: usize> {
    /// Where it starts in the whole.
    pub corner: PerAxis<usize>,
    pub operands: [Operand; N],
}

/// Halves `operands` until each fits a window, and the axes `counted` have at `most` so many
/// indices. Along any axis, earlier pieces come first.
pub fn pieces<const N: usize>(
    limits: &Limits,
    operands: [Operand; N],
    (counted, most): (Range<usize>, u64),
) -> Result<Vec<Piece<N>>> {
    let corner = PerAxis::from_elem(0, operands[0].layout.rank());
    let (mut ready, mut waiting) = (Vec::new(), vec![Piece { corner, operands }]);
    while let Some(Piece { corner, operands }) = waiting.pop() {
        let shape = operands[0].layout.shape();
        if shape.contains(&0) {
            continue;
        }
        let fitted = operands.each_ref().map(|operand| operand.within(limits));
        let axis = if let Some(large) = fitted.iter().position(Option::is_none) {
            reaches(&operands[large].layout).enumerate().max_by_key(|it| it.1.abs()).map(|it| it.0)
        } else if shape[counted.clone()].iter().map(|&n| n as u64).product::<u64>() > most {
            counted.clone().max_by_key(|&axis| shape[axis])
        } else {
            ready.push(Piece { corner, operands: fitted.map(|it| it.expect("all fit")) });
            continue;
        };
        let axis = axis.filter(|&axis| shape[axis] > 1).expect("one element fits any window");
        for part in [shape[axis] / 2..shape[axis], 0..shape[axis] / 2] {
            let mut half = Piece { corner: corner.clone(), operands: operands.clone() };
            half.corner[axis] += part.start;
            for operand in &mut half.operands {
                operand.layout = narrowed(&operand.layout, axis, part.clone())?;
            }
            waiting.push(half);
        }
    }
    Ok(ready)
}
