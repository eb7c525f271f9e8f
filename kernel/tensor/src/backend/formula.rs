//! Several elementwise ops as one, so that what passes between them need never go to memory.

use serde::{Deserialize, Serialize};

use super::{Backend, Buffer, Input, MapOp, Output, ZipOp};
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
}

impl Term {
    /// The places of the terms that it uses.
    pub fn uses(self) -> impl Iterator<Item = usize> {
        match self {
            Term::Map(_, x) => [Some(x), None],
            Term::Zip(_, a, b) => [Some(a), Some(b)],
            Term::Input(_) | Term::Old | Term::Constant(_) => [None; 2],
        }
        .into_iter()
        .flatten()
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
            _ => None,
        })
    }

    /// What a backend must compute, here with one pass over memory for each term.
    pub(super) fn term_by_term<B: Backend + ?Sized>(
        &self,
        on: &B,
        out: Output,
        inputs: &[Input],
    ) -> Result<()> {
        let (dtype, layout) = (out.dtype, &Strided::row_major(out.layout.shape())?);
        let everywhere = &Strided::row_major(&[])?.broadcast_to(layout.shape())?;
        let mut values: Vec<Buffer> = Vec::new();
        for &term in &self.terms {
            let mut value = on.allocate(dtype, layout.count())?;
            let to = Output { buffer: &mut value, layout, dtype };
            let earlier = |place: usize| Input { buffer: &values[place], layout, dtype };
            match term {
                Term::Input(number) => on.copy(to, inputs[number]),
                Term::Old => on.copy(to, Input { buffer: out.buffer, layout: out.layout, dtype }),
                Term::Constant(number) => {
                    let one = with_number!(dtype, T => Buffer::new(vec![T::from_scalar(number)]));
                    on.copy(to, Input { buffer: &on.upload(one)?, layout: everywhere, dtype })
                }
                Term::Map(op, x) => on.map(op, to, earlier(x)),
                Term::Zip(op, a, b) => on.zip(op, to, earlier(a), earlier(b)),
            }?;
            values.push(value);
        }
        on.copy(out, Input { buffer: &values[values.len() - 1], layout, dtype })
    }
}
