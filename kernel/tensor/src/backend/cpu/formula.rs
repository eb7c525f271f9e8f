//! A formula in one pass over memory, without compiling it.
//!
//! Rows are cut into chunks that stay in the L1 cache. Each op then runs its usual loop over a
//! whole chunk, so looking up what to do next costs next to nothing for each element.
//!
//! The plain version is `Formula::term_by_term`, in `../formula.rs`.

use fearless_simd::Level;

use super::copy::Movable;
use super::{loops, walk};
use crate::backend::memory::Memory;
use crate::backend::{Formula, Input, MapOp, Number, Output, Term};
use crate::typed::{Matrix, MatrixMut, View};

const CHUNK: usize = 512;

/// The loop for one op on floats differs from that for other types.
pub type MapLoop<T> = fn(Level, MapOp, MatrixMut<T>, Matrix<T>);

pub fn run<T: Number + Movable>(
    (level, jobs): (Level, usize),
    (formula, map): (&Formula, MapLoop<T>),
    out: Output,
    inputs: &[Input],
) {
    let (terms, chunk) = (&formula.terms[..], CHUNK.min(out.layout.count() as usize));
    let (registers, count) = registers_for(terms);
    let prepare = || {
        let mut scratch = Memory::<T>::stale(count * chunk);
        for (term, &register) in terms.iter().zip(&registers) {
            if let Term::Constant(number) = *term {
                scratch[register * chunk..][..chunk].fill(T::from_scalar(number));
            }
        }
        scratch
    };
    walk::many(level, jobs, (out, inputs), prepare, |scratch, out: &mut [T], rows| {
        for (number, out) in out.chunks_mut(chunk).enumerate() {
            let (start, length) = (number * chunk, out.len());
            for (place, &term) in terms.iter().enumerate() {
                let is_last = place + 1 == terms.len();
                if !is_last && matches!(term, Term::Input(_) | Term::Constant(_)) {
                    continue;
                }
                // The last term goes straight to memory, so its own register is only in the way.
                let own = registers[place];
                let (before, rest) = scratch.split_at_mut(own * chunk);
                let (register, after) = rest.split_at_mut(chunk);
                let value = |place: usize| match (terms[place], registers[place]) {
                    (Term::Input(number), _) => &rows[number][start..][..length],
                    (_, other) if other < own => &before[other * chunk..][..length],
                    (_, other) => &after[(other - own - 1) * chunk..][..length],
                };
                let (register, shape) = (&mut register[..length], (1, length));
                match term {
                    Term::Old => register.copy_from_slice(out),
                    Term::Constant(_) => out.copy_from_slice(register),
                    Term::Input(_) => out.copy_from_slice(value(place)),
                    Term::Map(op, x) => {
                        let to = if is_last { &mut *out } else { register };
                        map(level, op, View::new(to, shape), View::new(value(x), shape));
                    }
                    Term::Zip(op, a, b) => {
                        let (to, [a, b]) =
                            (if is_last { &mut *out } else { register }, [a, b].map(value));
                        loops::zip(
                            level,
                            op,
                            View::new(to, shape),
                            View::new(a, shape),
                            View::new(b, shape),
                        );
                    }
                }
            }
        }
    });
}

/// Which chunk of scratch holds each term, and how many there are. One is used again once its
/// term has been read for the last time, unless that is a constant.
fn registers_for(terms: &[Term]) -> ([usize; Formula::MAX_TERMS], usize) {
    let (mut registers, mut last_use) = ([0; Formula::MAX_TERMS], [0; Formula::MAX_TERMS]);
    for (place, term) in terms.iter().enumerate() {
        term.uses().for_each(|used| last_use[used] = place);
    }
    let mut busy_until: smallvec::SmallVec<[usize; 16]> = smallvec::smallvec![];
    for (place, term) in terms.iter().enumerate() {
        let is_constant = matches!(term, Term::Constant(_));
        let free = busy_until.iter().position(|&until| until < place).filter(|_| !is_constant);
        registers[place] = free.unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(registers[place] + 1), 0);
        busy_until[registers[place]] = match term {
            Term::Constant(_) => usize::MAX,
            Term::Input(_) => place,
            Term::Old | Term::Map(..) | Term::Zip(..) => last_use[place],
        };
    }
    (registers, busy_until.len())
}
