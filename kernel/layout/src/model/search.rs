//! From an offset back to its digits: which digits make `Σ digit·stride` come to a given sum?
//!
//! Take the largest stride first. Usually the others cannot reach as far as one step of it, so
//! only one digit fits, and this is plain division. Where strides interleave, several fit and each
//! must be tried. That is the subset-sum problem, so the search gets a budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use num_integer::Integer;

use super::digits::Digits;
use super::mode::Leaf;
use crate::OrderBy;
use crate::{Error, indices};

/// Up to this many elements, a search that gives up may look at all of them instead.
pub const SMALL: u64 = 1 << 16;

/// The search ran out of steps, so the answer is neither yes nor no.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undetermined;

impl fmt::Display for Undetermined {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("undetermined: the search for it ran past its limit")
    }
}

impl std::error::Error for Undetermined {}

impl From<Undetermined> for Error {
    fn from(cause: Undetermined) -> Error {
        Error::new(format!("the answer is {cause}"))
    }
}

/// The steps that a search has left.
pub struct Budget(usize);

impl Budget {
    pub fn full() -> Budget {
        Budget(1 << 19)
    }

    /// Small enough to spend on every slot of a picture.
    pub fn brief() -> Budget {
        Budget(1 << 10)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Undetermined> {
        self.0 = self.0.checked_sub(steps).ok_or(Undetermined)?;
        Ok(())
    }
}

/// A digit to be chosen. One with a negative stride is counted from its far end.
struct Term {
    digit: usize,
    last: i128,
    stride: i128,
    /// How far all later terms can reach together, and the number that divides all their strides.
    reach: i128,
    divisor: i128,
}

/// The values that a term may take: `value`, `value + period` and so on, up to `last`.
struct Choice {
    value: i128,
    period: i128,
    last: i128,
    /// What this term and the later ones must add up to.
    sum: i128,
}

impl Term {
    fn first_choice(&self, sum: i128) -> Option<Choice> {
        if self.stride == 0 {
            return (sum == 0).then_some(Choice { value: 0, period: 1, last: self.last, sum });
        }
        let mut value = Integer::div_ceil(&(sum - self.reach), &self.stride).max(0);
        let mut period = 1;
        if self.divisor > 1 {
            // What is left must be a multiple of the divisor, which only every few values leave.
            let euclid = self.stride.extended_gcd(&self.divisor);
            if sum % euclid.gcd != 0 {
                return None;
            }
            period = self.divisor / euclid.gcd;
            value += (sum / euclid.gcd % period * euclid.x - value).rem_euclid(period);
        }
        let last = sum.div_euclid(self.stride).min(self.last);
        (value <= last).then_some(Choice { value, period, last, sum })
    }
}

/// A depth-first search that can be resumed for one more solution.
pub struct Search {
    leaves: Vec<Leaf>,
    terms: Vec<Term>,
    choices: Vec<Choice>,
    /// What the next term must make up. `None` means that it is time to try another choice.
    remainder: Option<i128>,
}

impl Search {
    pub fn new(leaves: Vec<Leaf>, sum: i128) -> Search {
        let mut moving: Vec<_> = (0..leaves.len()).filter(|&at| leaves[at].length > 1).collect();
        moving.order_by(|&digit| (leaves[digit].stride.unsigned_abs(), Reverse(digit)));
        let (mut terms, mut reach, mut divisor, mut sum) = (Vec::new(), 0, 0, sum);
        for digit in moving {
            let (last, stride) =
                (i128::from(leaves[digit].length - 1), i128::from(leaves[digit].stride));
            sum -= last * stride.min(0);
            terms.push(Term { digit, last, stride: stride.abs(), reach, divisor });
            reach += last * stride.abs();
            divisor = divisor.gcd(&stride);
        }
        terms.reverse();
        let is_empty = leaves.iter().any(|leaf| leaf.length == 0);
        Search { leaves, terms, choices: Vec::new(), remainder: (!is_empty).then_some(sum) }
    }

    pub fn next(&mut self, budget: &mut Budget) -> Result<Option<Vec<u64>>, Undetermined> {
        budget.spend(4 * self.leaves.len())?;
        loop {
            budget.spend(1)?;
            let choice = match (self.remainder.take(), self.terms.get(self.choices.len())) {
                (Some(0), None) => return Ok(Some(self.digits())),
                (Some(_), None) => None,
                (Some(sum), Some(term)) => term.first_choice(sum),
                (None, _) => {
                    let Some(tried) = self.choices.pop() else { return Ok(None) };
                    let value = tried.value + tried.period;
                    (value <= tried.last).then_some(Choice { value, ..tried })
                }
            };
            if let Some(choice) = choice {
                let stride = self.terms[self.choices.len()].stride;
                self.remainder = Some(choice.sum - choice.value * stride);
                self.choices.push(choice);
            }
        }
    }

    fn digits(&self) -> Vec<u64> {
        let mut digits = vec![0; self.leaves.len()];
        for (term, Choice { value, .. }) in self.terms.iter().zip(&self.choices) {
            let is_backwards = self.leaves[term.digit].stride < 0;
            digits[term.digit] = if is_backwards { term.last - value } else { *value } as u64;
        }
        digits
    }
}

impl Digits {
    /// The highest offset from `low` to `high` that some digits give.
    pub fn highest_within(
        &self,
        mut low: i64,
        mut high: i64,
        budget: &mut Budget,
    ) -> Result<Option<i64>, Undetermined> {
        let mut reaches = |low: i64, high: i64| {
            // One more digit takes up the slack, so that a whole range is a single sum.
            let slack = Leaf { length: (high - low + 1).max(0) as u64, stride: 1 };
            let mut search =
                Search::new([&self.leaves[..], &[slack]].concat(), (high - self.start).into());
            Ok(search.next(budget)?.is_some())
        };
        if !reaches(low, high)? {
            return Ok(None);
        }
        let mut middle = high;
        while low < high {
            if reaches(middle, high)? {
                low = middle
            } else {
                high = middle - 1
            }
            middle = high - (high - low) / 2;
        }
        Ok(Some(low))
    }
}

/// Two different sets of digits with one offset. Their difference adds up to 0, and its first
/// digit that is not 0 may be taken as positive.
pub fn collision(leaves: &[Leaf]) -> Result<Option<[Vec<u64>; 2]>, Undetermined> {
    let mut moving: Vec<_> = (0..leaves.len()).filter(|&at| leaves[at].length > 1).collect();
    moving.order_by(|&digit| leaves[digit].stride.unsigned_abs());
    let budget = &mut Budget::full();
    for first in 0..moving.len() {
        let in_play = &moving[..=first];
        // Each difference is counted from its lowest value, since the search counts from 0.
        let lowest = |digit: usize| {
            if digit == moving[first] { 1 } else { 1 - leaves[digit].length as i128 }
        };
        let range = |&digit: &usize| Leaf {
            length: (leaves[digit].length as i128 - lowest(digit)) as u64,
            ..leaves[digit]
        };
        let sum =
            in_play.iter().map(|&digit| -lowest(digit) * i128::from(leaves[digit].stride)).sum();
        if let Some(counts) = Search::new(in_play.iter().map(range).collect(), sum).next(budget)? {
            let mut pair = [vec![0; leaves.len()], vec![0; leaves.len()]];
            for (&digit, count) in in_play.iter().zip(counts) {
                let difference = lowest(digit) + i128::from(count);
                pair[usize::from(difference > 0)][digit] = difference.unsigned_abs() as u64;
            }
            return Ok(Some(pair));
        }
    }
    Ok(None)
}

/// Looks for a collision among the first few sets of digits, which for a small layout is all.
pub fn first_repeat(leaves: &[Leaf]) -> Result<Option<[Vec<u64>; 2]>, Undetermined> {
    let lengths: Vec<_> = leaves.iter().map(|leaf| leaf.length.min(SMALL + 1) as usize).collect();
    let mut seen = BTreeMap::new();
    for (digits, number) in indices(&lengths).zip(0..) {
        if number == SMALL {
            return Err(Undetermined);
        }
        let digits: Vec<_> = digits.iter().map(|&digit| digit as u64).collect();
        let offset: i64 =
            digits.iter().zip(leaves).map(|(&digit, leaf)| digit as i64 * leaf.stride).sum();
        if let Some(earlier) = seen.insert(offset, digits.clone()) {
            return Ok(Some([earlier, digits]));
        }
    }
    Ok(None)
}
