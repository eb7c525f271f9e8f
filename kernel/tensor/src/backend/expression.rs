//! A way to write a [`Formula`] as arithmetic, and not as a list of terms.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use super::{Formula, MapOp, ReduceOp, Term, ZipOp};

/// One term of a formula that is being written. Each op on it adds another.
#[derive(Clone, Copy)]
pub struct Expression<'a> {
    terms: &'a RefCell<Vec<Term>>,
    place: usize,
}

impl Formula {
    /// The formula that `write` computes from its inputs.
    ///
    /// ```
    /// # use stridewise_tensor::backend::Formula;
    /// let share = Formula::of(|[x]| x / x.sum());
    /// assert_eq!(share.op_names().collect::<Vec<_>>(), ["sum", "div"]);
    /// ```
    pub fn of<const N: usize>(write: impl FnOnce([Expression; N]) -> Expression) -> Formula {
        let mut terms = Vec::with_capacity(24);
        terms.extend((0..N).map(Term::Input));
        let terms = RefCell::new(terms);
        let last = write(std::array::from_fn(|place| Expression { terms: &terms, place })).place;
        let mut terms = terms.into_inner();
        terms.truncate(last + 1);
        Formula { terms }
    }
}

impl Expression<'_> {
    fn then(self, term: Term) -> Self {
        let mut terms = self.terms.borrow_mut();
        terms.push(term);
        Expression { place: terms.len() - 1, ..self }
    }

    fn constant(self, number: f64) -> Self {
        self.then(Term::Constant(number.into()))
    }

    /// `op` of each element.
    #[must_use]
    pub fn map(self, op: MapOp) -> Self {
        self.then(Term::Map(op, self.place))
    }

    /// `op` of each pair of elements.
    #[must_use]
    pub fn zip(self, op: ZipOp, other: Self) -> Self {
        self.then(Term::Zip(op, self.place, other.place))
    }

    /// The total of each row.
    #[must_use]
    pub fn sum(self) -> Self {
        self.then(Term::Reduce(ReduceOp::Sum, self.place))
    }

    /// The largest element of each row.
    #[must_use]
    pub fn max(self) -> Self {
        self.then(Term::Reduce(ReduceOp::Max, self.place))
    }

    /// The softmax of each row, or its logarithm.
    #[must_use]
    pub fn softmax(self, logarithm: bool) -> Self {
        let shifted = self - self.max();
        let weights = shifted.map(MapOp::Exp);
        if logarithm { shifted - weights.sum().map(MapOp::Log) } else { weights / weights.sum() }
    }
}

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Expression<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.zip(ZipOp::$op, other)
            }
        }

        impl $op<f64> for Expression<'_> {
            type Output = Self;

            fn $method(self, number: f64) -> Self {
                self.zip(ZipOp::$op, self.constant(number))
            }
        }

        impl<'a> $op<Expression<'a>> for f64 {
            type Output = Expression<'a>;

            fn $method(self, other: Expression<'a>) -> Expression<'a> {
                other.constant(self).zip(ZipOp::$op, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);
