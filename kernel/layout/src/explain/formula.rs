//! The offset formula: in letters, and worked out for one index.

use crate::model::mode::Leaf;
use crate::words::joined;
use crate::{Layout, Result};

/// `start + a·stride + b·stride …`, without a start of 0.
fn sum(start: i64, terms: impl IntoIterator<Item = (String, i64)>) -> String {
    let term = |(digit, stride): (String, i64)| {
        if stride < 0 { format!("{digit}·({stride})") } else { format!("{digit}·{stride}") }
    };
    let mut terms: Vec<_> = terms.into_iter().map(term).collect();
    if start != 0 || terms.is_empty() {
        terms.insert(0, start.to_string());
    }
    terms.join(" + ")
}

impl Layout {
    pub(super) fn explain_formula(&self) -> String {
        let rank = self.shape().len();
        let name = |axis: usize| {
            if rank <= 6 { "ijklmn"[axis..=axis].to_owned() } else { format!("i{axis}") }
        };
        let Some(modes) = &self.modes else {
            return "Each tile cuts a position into a tile's number and a place within it, and * \
                    joins two positions into one. The offset counts through the digits that \
                    result, row-major."
                .to_owned();
        };
        let mut terms = Vec::new();
        for (axis, mode) in modes.iter().enumerate() {
            let (places, leaves) = (mode.place_values(), mode.leaves());
            for (number, (place, Leaf { length, stride })) in places.zip(leaves).enumerate() {
                let (is_lowest, is_highest) = (number == 0, number + 1 == leaves.len());
                let digit = match (name(axis), is_lowest, is_highest) {
                    (position, true, true) => position,
                    (position, true, false) => format!("({position} % {length})"),
                    (position, false, true) => format!("({position} / {place})"),
                    (position, false, false) => format!("({position} / {place} % {length})"),
                };
                terms.push((digit, *stride));
            }
        }
        let mut text = format!(
            "[{}] is at {}",
            joined((0..rank).map(name), ", "),
            sum(self.digits.start, terms)
        );
        if text.contains('/') {
            text += ", where / rounds down";
        }
        if let Some(swizzle) = self.swizzle {
            let bits = |lowest: i64| {
                if swizzle.bits == 1 {
                    format!("bit {lowest}")
                } else {
                    format!("bits {lowest} to {}", lowest + swizzle.bits - 1)
                }
            };
            text += &format!(
                ". The swizzle then XORs {} of that into {}",
                bits(swizzle.source()),
                bits(swizzle.target())
            );
        }
        text + "."
    }

    /// The offset of `index`, with the arithmetic that gives it.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("(2,3):(3,1)")?.working(&[1, 2])?, "[1, 2] is at 1·3 + 2·1 = 5");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn working(&self, index: &[usize]) -> Result<String> {
        let offset = self.try_offset_of(index)?;
        let terms: Vec<(u64, &Leaf)> = match &self.modes {
            Some(modes) => modes
                .iter()
                .zip(index)
                .flat_map(|(mode, &at)| mode.digits_of(at as u64).zip(mode.leaves()))
                .collect(),
            None => self
                .digits
                .of(index)
                .into_iter()
                .zip(&self.digits.leaves)
                .filter(|(_, leaf)| leaf.length > 1)
                .collect(),
        };
        let arithmetic = sum(
            self.digits.start,
            terms.iter().map(|(digit, leaf)| (digit.to_string(), leaf.stride)),
        );
        let plain = self.swizzled(offset);
        Ok(match self.swizzle {
            Some(_) => {
                format!("{index:?} is at swizzle({arithmetic}) = swizzle({plain}) = {offset}")
            }
            None if terms.is_empty() => format!("{index:?} is at {offset}"),
            None => format!("{index:?} is at {arithmetic} = {offset}"),
        })
    }
}
