//! Several ops as one, so that what passes between them need never go to memory.

use serde::{Deserialize, Serialize};

use super::{Backend, Buffer, Input, MapOp, Output, ReduceOp, ZipOp};
use crate::element::with_number;
use crate::{Element, Result, Scalar, Strided};

/// A list of terms in one numeric type. Each may use those before it, and the last is the result.
///
/// ```
/// # use stridewise_tensor::ZipOp;
/// # use stridewise_tensor::backend::{Formula, Term};
/// let square = Formula { terms: vec![Term::Input(0), Term::Zip(ZipOp::Mul, 0, 0)] };
/// assert_eq!(square.op_names().collect::<Vec<_>>(), ["mul"]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Formula {
    /// At most [`Formula::MAX_TERMS`].
    pub terms: Vec<Term>,
}

/// One step of a [`Formula`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    /// The element of this input.
    Input(usize),
    /// What the output's element was before.
    Old,
    /// The same number everywhere.
    Constant(Scalar),
    /// An op on the term at this place.
    Map(MapOp, usize),
    /// An op on the terms at these places.
    Zip(ZipOp, usize, usize),
    /// The term at this place, reduced along the last axis. Only [`Backend::rows`] takes it.
    Reduce(ReduceOp, usize),
}

impl Term {
    /// The places of the terms that it uses.
    pub fn uses(self) -> impl Iterator<Item = usize> {
        match self {
            Term::Map(_, x) | Term::Reduce(_, x) => [Some(x), None],
            Term::Zip(_, a, b) => [Some(a), Some(b)],
            Term::Input(_) | Term::Old | Term::Constant(_) => [None; 2],
        }
        .into_iter()
        .flatten()
    }

    /// For each of `terms`, the place of the last that uses it, or 0.
    pub(crate) fn last_uses(terms: &[Term]) -> [usize; Formula::MAX_TERMS] {
        let mut last_uses = [0; Formula::MAX_TERMS];
        for (place, term) in terms.iter().enumerate() {
            term.uses().for_each(|used| last_uses[used] = place);
        }
        last_uses
    }
}

impl Formula {
    /// Every GPU binds eight buffers, and each input is one.
    pub const MAX_INPUTS: usize = 6;
    /// This bounds a shader's length and a CPU's scratch memory.
    pub const MAX_TERMS: usize = 64;

    /// Its ops, in order.
    pub fn op_names(&self) -> impl Iterator<Item = &'static str> {
        self.terms.iter().filter_map(|term| match term {
            Term::Map(op, _) => Some(op.name()),
            Term::Zip(op, ..) => Some(op.name()),
            Term::Reduce(op, _) => Some(op.name()),
            Term::Input(_) | Term::Old | Term::Constant(_) => None,
        })
    }

    /// Whether any term is a reduction.
    pub fn reduces(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Reduce(..)))
    }

    /// For each term, whether it is the same all along a row, given which inputs are.
    pub fn per_row(&self, is_input_so: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut per_row: Vec<bool> = Vec::with_capacity(self.terms.len());
        for &term in &self.terms {
            per_row.push(match term {
                Term::Input(number) => is_input_so(number),
                Term::Old => false,
                Term::Constant(_) | Term::Reduce(..) => true,
                Term::Map(..) | Term::Zip(..) => term.uses().all(|used| per_row[used]),
            });
        }
        per_row
    }

    /// What a backend must compute, here with one pass over memory for each term.
    pub fn term_by_term<B: Backend + ?Sized>(
        &self,
        on: &B,
        out: Output,
        inputs: &[Input],
    ) -> Result<()> {
        let shape = inputs.first().map_or(out.layout, |input| input.layout).shape();
        let (dtype, layout) = (out.dtype, &Strided::row_major(shape)?);
        let (mut values, last_uses) = (Vec::<Buffer>::new(), Term::last_uses(&self.terms));
        for (place, &term) in self.terms.iter().enumerate() {
            let mut value = on.allocate(dtype, layout.count())?;
            let to = Output { buffer: &mut value, layout, dtype };
            let earlier = |place: usize| Input { buffer: &values[place], layout, dtype };
            let spread = |to, buffer: &Buffer, layout: &Strided| {
                on.copy(to, Input { buffer, layout: &layout.broadcast_to(shape)?, dtype })
            };
            match term {
                Term::Input(number) => on.copy(to, inputs[number]),
                Term::Old => on.copy(to, Input { buffer: out.buffer, layout: out.layout, dtype }),
                Term::Constant(number) => {
                    let one = with_number!(dtype, T => Buffer::new(vec![T::from_scalar(number)]));
                    spread(to, &on.upload(one)?, &Strided::row_major(&[])?)
                }
                Term::Map(op, x) => on.map(op, to, earlier(x)),
                Term::Zip(op, a, b) => on.zip(op, to, earlier(a), earlier(b)),
                Term::Reduce(op, x) => {
                    let layout = &Strided::row_major(&[&shape[..shape.len() - 1], &[1]].concat())?;
                    let mut totals = on.allocate(dtype, layout.count())?;
                    on.reduce(op, Output { buffer: &mut totals, layout, dtype }, earlier(x))?;
                    spread(to, &totals, layout)
                }
            }?;
            values.push(value);
            for dead in term.uses().filter(|&used| last_uses[used] == place) {
                values[dead] = Buffer(Box::new(()));
            }
        }
        // If `out` has one column, it gets the first.
        let layout = &Strided::new(out.layout.shape(), layout.strides(), 0)?;
        on.copy(out, Input { buffer: &values[values.len() - 1], layout, dtype })
    }
}
