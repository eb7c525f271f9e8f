//! Each kernel as a textbook would write it: for every index, find the offsets and compute.

use std::ops::Range;

use stridewise_layout::{PerAxis, indices};

use super::{Backend, Input, MapOp, Number, Output, ReduceOp, ZipOp, checked_position};
use crate::element::{with_element, with_number};
use crate::{Element, Result, Scalar};

pub(crate) struct Reference;

fn read<T: Element>(input: Input, index: &[usize]) -> T {
    let (values, layout) = input.typed();
    values[layout.offset_of(index) as usize]
}

/// Sets each element of `out` to what `value` gives for its index.
fn fill<T: Element>(out: Output, value: impl Fn(&[usize]) -> Result<T>) -> Result<()> {
    let (values, layout) = out.typed();
    for index in indices(layout.shape()) {
        values[layout.offset_of(&index) as usize] = value(&index)?;
    }
    Ok(())
}

/// `index`, but with `position` along `axis`.
fn replaced(index: &[usize], axis: usize, position: usize) -> Vec<usize> {
    let mut index = index.to_vec();
    index[axis] = position;
    index
}

/// Combines the terms in `range` half by half. A running total would grow until each further term
/// is lost in its rounding; here the error grows only with the logarithm of the count.
fn pairwise<T: Number>(op: ReduceOp, range: Range<usize>, term: &impl Fn(usize) -> T) -> T {
    if range.len() <= 8 {
        return range.map(term).fold(op.identity(), |total, term| op.step().apply(total, term));
    }
    let middle = range.start + range.len() / 2;
    op.step().apply(pairwise(op, range.start..middle, term), pairwise(op, middle..range.end, term))
}

/// The index that comes `number` places after `corner`, in a block of this shape.
fn stepped(corner: &[usize], shape: &[usize], mut number: usize) -> PerAxis<usize> {
    let mut index = PerAxis::from_slice(corner);
    for (position, length) in index.iter_mut().zip(shape).rev() {
        *position += number % length;
        number /= length;
    }
    index
}

impl Backend for Reference {
    fn name(&self) -> &str {
        "reference"
    }

    fn map(&self, op: MapOp, out: Output, x: Input) -> Result<()> {
        with_number!(out.dtype, T => fill::<T>(out, |i| Ok(op.apply(read(x, i)))))
    }

    fn zip(&self, op: ZipOp, out: Output, a: Input, b: Input) -> Result<()> {
        with_number!(out.dtype, T => fill::<T>(out, |i| Ok(op.apply(read(a, i), read(b, i)))))
    }

    fn reduce(&self, op: ReduceOp, out: Output, x: Input) -> Result<()> {
        let lengths = out.layout.shape().iter().zip(x.layout.shape());
        let reduced: Vec<usize> =
            lengths.map(|(&kept, &all)| if kept == 1 { all } else { 1 }).collect();
        with_number!(out.dtype, T => fill::<T>(out, |corner| {
            let term = |number| read(x, &stepped(corner, &reduced, number));
            Ok(pairwise(op, 0..reduced.iter().product(), &term))
        }))
    }

    fn matmul(&self, out: Output, a: Input, b: Input) -> Result<()> {
        let (rows, columns) = (out.layout.rank() - 2, out.layout.rank() - 1);
        with_number!(out.dtype, T => fill(out, |index| {
            let term = |k| {
                let from_a: T = read(a, &replaced(index, columns, k));
                from_a.times(read(b, &replaced(index, rows, k)))
            };
            Ok(pairwise(ReduceOp::Sum, 0..a.layout.shape()[columns], &term))
        }))
    }

    fn copy(&self, out: Output, x: Input) -> Result<()> {
        let value: &dyn Fn(&[usize]) -> Scalar =
            with_element!(x.dtype, From => &move |i| read::<From>(x, i).into());
        match out.dtype == x.dtype {
            // Through a `Scalar`, a NaN might lose some of its bits.
            true => with_element!(out.dtype, T => fill::<T>(out, |i| Ok(read(x, i)))),
            false => with_element!(out.dtype, To => fill(out, |i| Ok(To::from_scalar(value(i))))),
        }
    }

    fn gather(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        with_element!(out.dtype, T => fill::<T>(out, |i| {
            let position = checked_position(read(index, i), x.layout.shape()[axis])?;
            Ok(read(x, &replaced(i, axis, position)))
        }))
    }

    fn scatter_add(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        with_number!(out.dtype, T => {
            let (totals, layout) = out.typed::<T>();
            for i in indices(x.layout.shape()) {
                let position = checked_position(read(index, &i), layout.shape()[axis])?;
                let total = &mut totals[layout.offset_of(&replaced(&i, axis, position)) as usize];
                *total = total.plus(read(x, &i));
            }
            Ok(())
        })
    }
}
