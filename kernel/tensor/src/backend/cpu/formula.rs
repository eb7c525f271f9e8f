//! Three ways in which a formula meets memory: element by element, row by row, and as the last step
//! of a matrix product. `interpreter.rs` does the arithmetic.
//!
//! The plain version is `Formula::term_by_term`, in `../formula.rs`.

use std::ops::Range;

use smallvec::SmallVec;
use stridewise_layout::Plan;

use super::copy::Lane;
use super::interpreter::{Interpreter, PIECE, Recipe};
use super::{loops, threads, walk};
use crate::backend::memory::Memory;
use crate::backend::{Formula, Input, Output, Term, ZipOp};
use crate::typed::{Matrix, View};
use crate::{OrPanic, Strided};

const MOST: usize = Formula::MAX_INPUTS;
type Matrices<'a, T> = SmallVec<[Matrix<'a, T>; MOST]>;

pub fn elementwise<T: Lane>(recipe: Recipe<T>, jobs: usize, out: Output, inputs: &[Input]) {
    let room = PIECE.min(out.layout.count() as usize);
    walk::many(jobs, (out, inputs), || Interpreter::new(recipe, room), Interpreter::run);
}

/// Each row of the inputs is one element of a plan over their other axes.
pub fn rows<T: Lane>(recipe: Recipe<T>, jobs: usize, out: Output, inputs: &[Input]) {
    let ((out, out_layout), whole) = (out.typed::<T>(), inputs[0].layout);
    let last = whole.rank() - 1;
    let (length, width) = (whole.shape()[last], out_layout.shape()[last]);
    let outer = |layout: &Strided| {
        Strided::new(&layout.shape()[..last], &layout.strides()[..last], layout.start()).or_panic()
    };
    let layouts = [out_layout].into_iter().chain(inputs.iter().map(|input| input.layout));
    let layouts = SmallVec::<[_; MOST + 1]>::from_iter(layouts.map(outer));
    let plan =
        Plan::<{ MOST + 1 }>::new(std::array::from_fn(|it| layouts.get(it).unwrap_or(&layouts[0])));
    let room = PIECE.min(whole.count() as usize).max(length);

    threads::for_each(walk::parts(plan, out, jobs), |(plan, out)| {
        let mut interpreter = Interpreter::new(recipe, room);
        plan.for_each_run(|run| {
            let matrix = |(operand, input): (usize, &_)| {
                let (values, layout) = Input::typed(*input);
                let strides = [run.strides[operand], layout.strides()[last]];
                View::from_parts(values, (run.length, length), strides, run.starts[operand])
            };
            let (shape, strides) = ((run.length, width), [run.strides[0], 1]);
            let out = View::from_parts(&mut *out.values, shape, strides, run.starts[0] - out.base);
            interpreter.run(out, &Matrices::from_iter((1..).zip(inputs).map(matrix)));
        });
    });
}

/// What is done to a matrix product while it is still in the cache.
pub struct Epilogue<'a, T> {
    pub recipe: Recipe<'a, T>,
    /// Each has the shape of the whole product.
    pub inputs: Matrices<'a, T>,
}

impl<T: Lane> Epilogue<'_, T> {
    /// Finishes `columns` of some `rows`, which begin at `corner` of the product.
    pub fn apply(&self, corner: [usize; 2], rows: &mut [&mut [T]], columns: Range<usize>) {
        let (level, width) = (self.recipe.level, columns.len());
        let inputs = |top: usize, height: usize| {
            let corner = [corner[0] + top, corner[1] + columns.start];
            Matrices::from_iter(self.inputs.iter().map(|it| it.part(corner, [height, width])))
        };
        // A bias alone needs no interpreter.
        if let [Term::Old, Term::Input(0), Term::Zip(ZipOp::Add, 0, 1)] =
            self.recipe.formula.terms[..]
            && self.inputs[0].strides()[1] == 1
        {
            return loops::add_to_rows(level, rows, columns.start, inputs(0, rows.len())[0]);
        }
        let height = (PIECE / width).clamp(1, rows.len());
        let mut interpreter = Interpreter::new(self.recipe, PIECE.min(height * width));
        let mut together = Memory::stale(height * width);
        for (top, rows) in (0..).step_by(height).zip(rows.chunks_mut(height)) {
            for (copy, row) in together.chunks_mut(width).zip(&*rows) {
                copy.copy_from_slice(&row[columns.clone()]);
            }
            let piece = View::new(&mut together[..rows.len() * width], (rows.len(), width));
            interpreter.run(piece, &inputs(top, rows.len()));
            for (copy, row) in together.chunks(width).zip(rows) {
                row[columns.clone()].copy_from_slice(copy);
            }
        }
    }
}
