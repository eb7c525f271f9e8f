//! Slots that hold several elements, and slots that hold none.

use crate::Layout;
use crate::OrderBy;
use crate::model::mode::Leaf;
use crate::words::joined;

impl Layout {
    /// The axes in which some digit has stride 0, so that elements repeat along them.
    pub fn broadcast_axes(&self) -> Vec<usize> {
        let modes = self.modes.iter().flatten().enumerate();
        modes
            .filter(|(_, mode)| mode.leaves().iter().any(|leaf| leaf.stride == 0))
            .map(|(axis, _)| axis)
            .collect()
    }

    /// Whether elements share a slot, other than by a broadcast, or may for all that is known.
    pub fn has_overlap(&self) -> bool {
        self.overlap_among(&self.leaves_without_broadcast()) != Ok(None)
    }

    /// Whether there is a slot that is not padding, and that no index leads to.
    pub fn has_holes(&self) -> bool {
        let (lowest, highest) = self.digits.extremes();
        let is_full = self.first_hole().is_none() && highest - lowest + 1 == self.size().into();
        self.count() > 0 && !self.is_padded() && !is_full
    }

    /// What is stored at `offset`, in words: which indices, or why there are none.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// let tiled = Layout::parse("f32[3,5]{1,0:T(2,2)}")?;
    /// assert_eq!(tiled.explain_offset(17), "offset 17 holds [2, 3]");
    /// assert_eq!(tiled.explain_offset(9), "offset 9 is padding");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn explain_offset(&self, offset: i64) -> String {
        const LISTED: usize = 4;
        let mut answers: Vec<_> = self.indices_at(offset).take(LISTED + 1).collect();
        let rest = match answers.pop_if(|last| last.is_err()) {
            Some(Err(cause)) if answers.is_empty() => {
                return format!("what offset {offset} holds is {cause}");
            }
            Some(_) => ", and perhaps more",
            None if answers.len() > LISTED => ", and more",
            None => "",
        };
        let listed = answers.iter().flatten().take(LISTED).map(|index| format!("{index:?}"));
        match joined(listed, ", ") {
            list if !list.is_empty() => format!("offset {offset} holds {list}{rest}"),
            _ if u64::try_from(offset).map_or(true, |offset| offset >= self.size()) => {
                format!("offset {offset} is outside the storage of {}", self.amount(self.size()))
            }
            _ if self.is_padded() => format!("offset {offset} is padding"),
            _ => format!("offset {offset} is a hole: no index leads there"),
        }
    }

    /// The digits as if each broadcast one had a single value.
    pub(crate) fn leaves_without_broadcast(&self) -> Vec<Leaf> {
        let shorten =
            |&leaf: &Leaf| if leaf.stride == 0 { Leaf { length: 1, ..leaf } } else { leaf };
        self.digits.leaves.iter().map(shorten).collect()
    }

    pub(super) fn explain_overlap(&self) -> String {
        let broadcast = match &self.broadcast_axes()[..] {
            [] => None,
            [axis] => Some(format!(
                "Axis {axis} is broadcast: stride 0 repeats elements without storing them again."
            )),
            axes => Some(format!(
                "Axes {} are broadcast: stride 0 repeats elements without storing them again.",
                joined(axes, " and ")
            )),
        };
        let overlap = match self.overlap_among(&self.leaves_without_broadcast()) {
            Ok(None) if broadcast.is_some() => "Nothing else overlaps.".to_owned(),
            Ok(None) => "None: each element has a slot of its own.".to_owned(),
            Ok(Some([a, b])) => format!(
                "{a:?} and {b:?} overlap at offset {}, so a write to one changes the other.",
                self.offset_of(&a)
            ),
            Err(cause) => format!("The strides interleave, and whether they overlap is {cause}."),
        };
        joined(broadcast.into_iter().chain([overlap]), " ")
    }

    /// An offset that is skipped before the swizzle, if there is one between the extremes.
    fn first_hole(&self) -> Option<i64> {
        let mut leaves: Vec<_> = self.digits.leaves.iter().filter(|leaf| leaf.length > 1).collect();
        leaves.order_by(|leaf| leaf.stride.abs());
        // While no stride leaps past what the smaller ones fill, everything is filled.
        let mut filled = 1;
        leaves.into_iter().find_map(|leaf| {
            let hole =
                (leaf.stride.abs() > filled).then_some(self.digits.extremes().0 as i64 + filled);
            filled += leaf.stride.abs() * (leaf.length as i64 - 1);
            hole
        })
    }

    pub(super) fn explain_holes(&self) -> String {
        let (lowest, highest) = self.digits.extremes();
        let leaves = self.leaves_without_broadcast();
        let used = match self.first_hole() {
            None => Some((highest - lowest + 1) as u64),
            Some(_) => (self.overlap_among(&leaves) == Ok(None))
                .then(|| leaves.iter().map(|leaf| leaf.length).product()),
        };
        let mut text = match used {
            Some(used) if used == self.size() => return "None: every slot is used.".to_owned(),
            Some(used) => format!(
                "No index leads to {} of the {}.",
                self.amount(self.size() - used),
                self.size()
            ),
            None => "No index leads to some of the slots.".to_owned(),
        };
        if self.swizzle.is_none() && lowest > 0 {
            text += &format!(" The lowest offset that is used is {lowest}.");
        }
        if let Some(hole) = self.first_hole().filter(|_| self.swizzle.is_none()) {
            text += &format!(" The first gap between elements is at offset {hole}.");
        }
        text
    }
}
