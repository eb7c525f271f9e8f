//! What one axis adds to the offset, when a position along it is cut into digits.

use serde::{Deserialize, Serialize};

/// One digit: how many values it takes, and how far each moves in storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaf {
    pub length: u64,
    pub stride: i64,
}

impl Leaf {
    /// The stride that a next digit would need, to carry on at the same pace.
    pub fn span(self) -> i128 {
        i128::from(self.length) * i128::from(self.stride)
    }
}

/// The digits of one axis, lowest first, in the only spelling that has none to spare. So two
/// modes are equal just when they give the same offsets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mode(Vec<Leaf>);

impl Mode {
    /// Drops digits of length 1, and joins each to the one before if it carries on at that pace.
    pub fn new(leaves: impl IntoIterator<Item = Leaf>) -> Mode {
        let mut joined: Vec<Leaf> = Vec::new();
        for leaf in leaves.into_iter().filter(|leaf| leaf.length != 1) {
            match joined.last_mut() {
                Some(last) if last.span() == leaf.stride.into() => last.length *= leaf.length,
                _ => joined.push(leaf),
            }
        }
        Mode(joined)
    }

    /// The mode that has these `offsets`, if any has. This one does look at every position.
    pub fn fitting(offsets: &[i128]) -> Option<Mode> {
        let (mut leaves, mut step) = (Vec::new(), 1);
        while step < offsets.len() {
            let steps = offsets.iter().step_by(step).zip(0..);
            let length = steps.take_while(|&(&at, n)| at == offsets[step] * n).count();
            leaves.push(Leaf { length: length as u64, stride: offsets[step].try_into().ok()? });
            step *= length.max(2);
        }
        let mode = Mode(leaves);
        let fits = offsets.iter().zip(0..).all(|(&offset, at)| mode.offset_of(at) == offset);
        (fits && step == offsets.len()).then_some(mode)
    }

    pub fn leaves(&self) -> &[Leaf] {
        &self.0
    }

    /// How many positions the digits can tell apart.
    pub fn length(&self) -> u64 {
        self.0.iter().map(|leaf| leaf.length).product()
    }

    /// The position at which each digit first becomes 1.
    pub fn place_values(&self) -> impl Iterator<Item = u64> {
        self.0.iter().scan(1, |place, leaf| Some(std::mem::replace(place, *place * leaf.length)))
    }

    /// The digits of `position`. The last one takes whatever is left, however large.
    pub fn digits_of(&self, position: u64) -> impl Iterator<Item = u64> {
        self.place_values().zip(&self.0).zip(1..).map(move |((place, leaf), number)| {
            if number == self.0.len() { position / place } else { position / place % leaf.length }
        })
    }

    pub fn offset_of(&self, position: u64) -> i128 {
        let steps = self.digits_of(position).zip(&self.0);
        steps.map(|(digit, leaf)| i128::from(digit) * i128::from(leaf.stride)).sum()
    }

    /// As much of the mode as the first `count` positions use.
    pub fn first(&self, count: u64) -> Mode {
        Mode::new(self.place_values().zip(&self.0).map(|(place, &Leaf { length, stride })| Leaf {
            length: length.min(count.div_ceil(place)),
            stride,
        }))
    }

    /// One mode for `position % by` and one for `position / by`, if those add up to this one.
    pub fn split(&self, by: u64) -> Option<[Mode; 2]> {
        let cut = self.place_values().enumerate().take_while(|&(_, place)| place <= by).last();
        let Some((at, place)) = cut else { return Some(Default::default()) };
        let (Leaf { length, stride }, below) = (self.0[at], by / place);
        let is_last = at + 1 == self.0.len();
        if !by.is_multiple_of(place) || !(is_last || length.is_multiple_of(below)) {
            return None;
        }
        let above =
            Leaf { length: length.div_ceil(below), stride: stride.checked_mul(below as i64)? };
        Some([
            self.first(by),
            Mode::new([above].into_iter().chain(self.0[at + 1..].iter().copied())),
        ])
    }
}
