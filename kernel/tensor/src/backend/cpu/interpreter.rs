//! A formula on a piece that stays in the L1 cache, without compiling it.
//!
//! Each op runs its usual loop over the whole piece, so looking up what to do next costs next to
//! nothing for each element. A term that is the same all along a row is computed once for each row.
//!
//! The plain version is `Formula::term_by_term`, in `../formula.rs`.

use fearless_simd::Level;
use smallvec::SmallVec;
use stridewise_trace::Off;

use super::copy::{Lane, copy};
use super::{curves, loops, reduce_rows};
use crate::backend::memory::Memory;
use crate::backend::{Formula, MapOp, Term};
use crate::typed::{Matrix, MatrixMut, View};

/// The elements in a piece, unless one row has more and must be whole.
pub const PIECE: usize = 1024;

type MapLoop<T> = fn(Level, MapOp, MatrixMut<T>, Matrix<T>);

/// A number with its loop for a `MapOp`. That of `f32` has curves of its own.
pub trait Curved: Lane {
    const MAP: MapLoop<Self> = loops::map;
}

impl Curved for i64 {}
impl Curved for f64 {}
impl Curved for f32 {
    const MAP: MapLoop<f32> = curves::map;
}

/// What it takes to run a formula, which threads can share.
#[derive(Clone, Copy)]
pub struct Recipe<'a, T> {
    pub level: Level,
    pub formula: &'a Formula,
    pub map: MapLoop<T>,
}

pub struct Interpreter<'a, T: Lane> {
    recipe: Recipe<'a, T>,
    /// Which part of `scratch` holds each term. Part 0 is for a term's rows, spread out.
    registers: [u8; Formula::MAX_TERMS],
    scratch: Memory<T>,
    /// The length of a part.
    room: usize,
}

/// How many numbers a term has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    /// One, which fills its register.
    Constant,
    PerRow,
    PerElement,
}

impl<'a, T: Lane> Interpreter<'a, T> {
    /// For pieces of up to `room` elements.
    pub fn new(recipe: Recipe<'a, T>, room: usize) -> Interpreter<'a, T> {
        let (registers, count) = registers_for(&recipe.formula.terms);
        let room = room.next_multiple_of(16);
        let mut scratch = Memory::stale(count * room);
        for (term, &register) in recipe.formula.terms.iter().zip(&registers) {
            if let Term::Constant(number) = *term {
                scratch[usize::from(register) * room..][..room].fill(T::from_scalar(number));
            }
        }
        Interpreter { recipe, registers, scratch, room }
    }

    /// Cuts operands of any strides into pieces, with rows as long as there is room for. If the formula
    /// reduces, `out` may have one column.
    pub fn run(&mut self, mut out: MatrixMut<T>, inputs: &[Matrix<T>]) {
        let [rows, columns] = inputs.first().map_or(out.shape(), Matrix::shape);
        let piece = ((self.room / columns).max(1), columns.min(self.room));
        for down in 0..rows.div_ceil(piece.0) {
            for across in 0..columns.div_ceil(piece.1) {
                let inputs = inputs.iter().map(|input| input.tile(piece, [down, across]));
                let inputs = SmallVec::<[_; Formula::MAX_INPUTS]>::from_iter(inputs);
                self.run_piece(out.as_mut().tile(piece, [down, across]), &inputs);
            }
        }
    }

    fn run_piece(&mut self, mut out: MatrixMut<T>, inputs: &[Matrix<T>]) {
        let (Recipe { level, formula, map }, room) = (self.recipe, self.room);
        let [rows, columns] = inputs.first().map_or(out.shape(), Matrix::shape);
        let (spread, scratch) = self.scratch.split_at_mut(room);
        let mut extents = [Extent::Constant; Formula::MAX_TERMS];
        // The inputs that are read where they lie.
        let mut borrowed: [Option<&[T]>; Formula::MAX_INPUTS] = [None; Formula::MAX_INPUTS];

        for (place, &term) in formula.terms.iter().enumerate() {
            let extent = match term {
                Term::Constant(_) => Extent::Constant,
                Term::Input(number) if inputs[number].strides()[1] == 0 => Extent::PerRow,
                Term::Input(_) | Term::Old => Extent::PerElement,
                Term::Reduce(..) => Extent::PerRow,
                Term::Map(_, x) => extents[x].max(Extent::PerRow),
                Term::Zip(_, a, b) => extents[a].max(extents[b]).max(Extent::PerRow),
            };
            extents[place] = extent;
            let width = if extent == Extent::PerRow { 1 } else { columns };
            let (count, is_last) = (rows * width, place + 1 == formula.terms.len());
            let own = usize::from(self.registers[place]) - 1;
            let (before, rest) = scratch.split_at_mut(own * room);
            let (register, after) = rest.split_at_mut(room);
            let register = &mut register[..count];
            match term {
                Term::Constant(_) => {}
                Term::Old => {
                    copy(level, Off, View::new(&mut *register, (rows, width)), out.as_ref())
                }
                Term::Input(number) => {
                    let input = inputs[number].tile((rows, width), [0, 0]);
                    borrowed[number] = input.into_slice().filter(|_| !is_last);
                    if borrowed[number].is_none() {
                        copy(level, Off, View::new(&mut *register, (rows, width)), input);
                    }
                }
                Term::Map(..) | Term::Zip(..) | Term::Reduce(..) => {
                    let stored = |used: usize| {
                        let start = (usize::from(self.registers[used]) - 1) * room;
                        match formula.terms[used] {
                            Term::Input(number) if let Some(values) = borrowed[number] => values,
                            _ if start < own * room => &before[start..],
                            _ => &after[start - (own + 1) * room..],
                        }
                    };
                    // At most one operand has too few numbers, since the other decides the extent.
                    let is_wide = extent == Extent::PerElement || matches!(term, Term::Reduce(..));
                    let narrow = term.uses().find(|&it| is_wide && extents[it] == Extent::PerRow);
                    let length = if is_wide { rows * columns } else { rows };
                    if let Some(narrow) = narrow {
                        let rows_of = View::new(&mut spread[..length], (rows, columns));
                        copy(level, Off, rows_of, each_row(stored(narrow), [rows, columns]));
                    }
                    let value = |used: usize| {
                        if Some(used) == narrow {
                            &spread[..length]
                        } else {
                            &stored(used)[..length]
                        }
                    };
                    let flat = |used: usize| View::new(value(used), (1, length));
                    // The last term goes straight to memory, if that has no gaps.
                    let is_whole = is_last && out.shape()[1] == width;
                    let direct = if is_whole { out.as_mut().into_slice_mut() } else { None };
                    let is_done = direct.is_some();
                    let to = direct.unwrap_or(register);
                    match term {
                        Term::Map(op, x) => map(level, op, View::new(to, (1, count)), flat(x)),
                        Term::Zip(op, a, b) => {
                            loops::zip(level, op, View::new(to, (1, count)), flat(a), flat(b));
                        }
                        Term::Reduce(op, x) => {
                            to.fill(op.identity());
                            let x = View::new(value(x), (rows, columns));
                            reduce_rows::along(level, op, View::new(to, (rows, 1)), x);
                        }
                        Term::Constant(_) | Term::Old | Term::Input(_) => {}
                    }
                    if is_done {
                        return;
                    }
                }
            }
        }
        let last = formula.terms.len() - 1;
        let result = &scratch[(usize::from(self.registers[last]) - 1) * room..];
        let result = match extents[last] {
            Extent::PerElement => View::new(&result[..rows * columns], (rows, columns)),
            Extent::Constant | Extent::PerRow => each_row(result, out.shape()),
        };
        copy(level, Off, out, result);
    }
}

/// A matrix in which each of `values` fills a row.
fn each_row<T>(values: &[T], [rows, columns]: [usize; 2]) -> Matrix<'_, T> {
    View::from_parts(values, (rows, columns), [1, 0], 0)
}

/// Which part of scratch holds each term, and how many there are. One is used again once its term
/// has been read for the last time, unless that is a constant.
fn registers_for(terms: &[Term]) -> ([u8; Formula::MAX_TERMS], usize) {
    let (mut registers, last_uses) = ([0; Formula::MAX_TERMS], Term::last_uses(terms));
    let mut busy_until: SmallVec<[usize; 16]> = smallvec::smallvec![usize::MAX];
    for (place, term) in terms.iter().enumerate() {
        let is_constant = matches!(term, Term::Constant(_));
        let free = busy_until.iter().position(|&until| until < place).filter(|_| !is_constant);
        let register = free.unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(register + 1), 0);
        busy_until[register] = if is_constant { usize::MAX } else { last_uses[place] };
        registers[place] = register as u8;
    }
    (registers, busy_until.len())
}
