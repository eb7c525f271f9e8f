//! From an index to its digits, and back.
//!
//! At first each position of the index is one digit. A list of cuts then splits digits in two or
//! merges two into one, and each digit that results has a stride.

use super::mode::{Leaf, Mode};
use crate::{PerAxis, Strided};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// `inner = outer % by`, and then `outer /= by`. Before it, `outer` had `length` values.
    Split { outer: usize, inner: usize, by: u64, length: u64 },
    /// `fast += slow · length`, where `fast` had `length` values, and then `slow = 0`.
    Merge { slow: usize, fast: usize, length: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digits {
    rank: usize,
    pub cuts: Vec<Cut>,
    /// Each digit's length and stride, after all the cuts.
    pub leaves: Vec<Leaf>,
    pub start: i64,
}

impl Digits {
    /// One digit for each axis, with no strides yet.
    pub fn uncut(shape: &[usize], start: i64) -> Digits {
        let leaves = shape.iter().map(|&length| Leaf { length: length as u64, stride: 0 });
        Digits { rank: shape.len(), cuts: Vec::new(), leaves: leaves.collect(), start }
    }

    pub fn of_strided(strided: &Strided) -> Digits {
        Digits {
            leaves: strided.leaves().collect(),
            ..Digits::uncut(strided.shape(), strided.start())
        }
    }

    /// Adds a digit with `length` values, and returns its number.
    pub fn add(&mut self, length: u64) -> usize {
        self.leaves.push(Leaf { length, stride: 0 });
        self.leaves.len() - 1
    }

    /// Returns the new, inner digit. Where `by` does not divide the length, this pads.
    pub fn split(&mut self, outer: usize, by: u64) -> usize {
        let (length, inner) = (self.leaves[outer].length, self.add(by));
        self.leaves[outer].length = length.div_ceil(by);
        self.cuts.push(Cut::Split { outer, inner, by, length });
        inner
    }

    /// A length that overflows stays at the maximum, for the caller's check on size to find.
    pub fn merge(&mut self, slow: usize, fast: usize) {
        let length = self.leaves[fast].length;
        self.leaves[fast].length = length.saturating_mul(self.leaves[slow].length);
        self.leaves[slow].length = 1;
        self.cuts.push(Cut::Merge { slow, fast, length });
    }

    /// How many combinations of digits there are, padding included. It saturates.
    pub fn combinations(&self) -> u64 {
        self.leaves.iter().fold(1, |product, leaf| product.saturating_mul(leaf.length.max(1)))
    }

    pub fn of(&self, index: &[usize]) -> Vec<u64> {
        let mut digits: Vec<u64> = index.iter().map(|&position| position as u64).collect();
        digits.resize(self.leaves.len(), 0);
        for &cut in &self.cuts {
            match cut {
                Cut::Split { outer, inner, by, .. } => {
                    (digits[outer], digits[inner]) = (digits[outer] / by, digits[outer] % by);
                }
                Cut::Merge { slow, fast, length } => {
                    (digits[slow], digits[fast]) = (0, digits[slow] * length + digits[fast]);
                }
            }
        }
        digits
    }

    /// The index that has these digits. There is none if they point into padding.
    pub fn index_with(&self, mut digits: Vec<u64>) -> Option<PerAxis<usize>> {
        for &cut in self.cuts.iter().rev() {
            match cut {
                Cut::Split { outer, inner, by, length } => {
                    let whole = digits[outer] * by + digits[inner];
                    digits[outer] = (whole < length).then_some(whole)?;
                }
                Cut::Merge { slow, fast, length } => {
                    (digits[slow], digits[fast]) = (digits[fast] / length, digits[fast] % length);
                }
            }
        }
        Some(digits[..self.rank].iter().map(|&position| position as usize).collect())
    }

    pub fn offset_of(&self, index: &[usize]) -> i64 {
        let steps = self.of(index).into_iter().zip(&self.leaves);
        self.start + steps.map(|(digit, leaf)| digit as i64 * leaf.stride).sum::<i64>()
    }

    /// The lowest and highest offsets that any digits give.
    pub fn extremes(&self) -> (i128, i128) {
        extremes(self.leaves.iter().copied(), self.start)
    }

    /// Undoes the cuts on the strides, where `index_with` undoes them on numbers.
    pub fn modes(&self, shape: &[usize]) -> Option<Vec<Mode>> {
        if shape.contains(&0) {
            return Some(vec![Mode::default(); self.rank]);
        }
        // Only the values that real indices give a digit matter, not those in its padding.
        let mut used: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
        used.resize(self.leaves.len(), 1);
        let mut history = Vec::new();
        for &cut in &self.cuts {
            match cut {
                Cut::Split { outer, inner, by, .. } => {
                    history.push([used[outer], 1]);
                    (used[outer], used[inner]) = (used[outer].div_ceil(by), used[outer].min(by));
                }
                Cut::Merge { slow, fast, length } => {
                    history.push([used[slow], used[fast]]);
                    (used[slow], used[fast]) = (1, (used[slow] - 1) * length + used[fast]);
                }
            }
        }
        let mode = |(&leaf, used): (&Leaf, u64)| Mode::new([leaf]).first(used);
        let mut modes: Vec<Mode> = self.leaves.iter().zip(used).map(mode).collect();
        for (&cut, used) in self.cuts.iter().zip(history).rev() {
            match cut {
                Cut::Split { outer, inner, by, .. } => {
                    if used[0] > by && modes[inner].length() != by {
                        return None;
                    }
                    let leaves = [modes[inner].leaves(), modes[outer].leaves()].concat();
                    modes[outer] = Mode::new(leaves).first(used[0]);
                }
                Cut::Merge { slow, fast, length } if used[0] > 1 => {
                    let [low, high] = modes[fast].split(length)?;
                    (modes[slow], modes[fast]) = (high.first(used[0]), low.first(used[1]));
                }
                Cut::Merge { .. } => {}
            }
        }
        modes.truncate(self.rank);
        Some(modes)
    }
}

/// The lowest and highest offsets. Negative strides reach below the start, positive above.
pub fn extremes(leaves: impl IntoIterator<Item = Leaf>, start: i64) -> (i128, i128) {
    let (mut lowest, mut highest) = (i128::from(start), i128::from(start));
    for Leaf { length, stride } in leaves {
        let reach = i128::from(length.saturating_sub(1)) * i128::from(stride);
        lowest += reach.min(0);
        highest += reach.max(0);
    }
    (lowest, highest)
}
