//! Whether two layouts put each index in the same place.

use super::Layout;
use super::search::{SMALL, Undetermined};
use crate::{Error, PerAxis, Result, indices, unravel};

impl Layout {
    /// An index that both layouts have, and that they put at different offsets. It is an error if
    /// their ranks differ, and undetermined only past a swizzle or tiles that strides cannot
    /// follow.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// let tiled = Layout::parse("f32[4096,4096]{1,0:T(1,128)}")?;
    /// assert_eq!(tiled.difference(&Layout::parse("(4096,4096):(4096,1)")?)?, Ok(None));
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn difference(
        &self,
        other: &Layout,
    ) -> Result<Result<Option<PerAxis<usize>>, Undetermined>> {
        if self.shape().len() != other.shape().len() {
            let (ours, theirs) = (self.shape(), other.shape());
            return Err(Error::new(format!(
                "shapes {ours:?} and {theirs:?} have no index in common"
            ))
            .note("only layouts with the same number of axes can be compared"));
        }
        let shared: PerAxis<usize> = self
            .shape()
            .iter()
            .zip(other.shape())
            .map(|(&ours, &theirs)| ours.min(theirs))
            .collect();
        let count: u64 = shared.iter().map(|&length| length as u64).product();
        let differs = |index: &PerAxis<usize>| self.offset_of(index) != other.offset_of(index);
        if count == 0 || (self.digits == other.digits && self.swizzle == other.swizzle) {
            return Ok(Ok(None));
        }

        // If two modes differ at all, they differ where one of them starts a new digit.
        let mut landmarks = vec![along(0, 0, shared.len())];
        for (axis, &length) in shared.iter().enumerate() {
            let places = self.landmarks(axis).into_iter().chain(other.landmarks(axis));
            landmarks
                .extend(places.filter(|&at| at < length).map(|at| along(axis, at, shared.len())));
        }
        if let Some(index) = landmarks.into_iter().find(differs) {
            return Ok(Ok(Some(index)));
        }
        if self.modes.is_some() && other.modes.is_some() && self.swizzle == other.swizzle {
            return Ok(Ok(None));
        }

        // Stepping by the golden ratio spreads the samples evenly, and in step with no tile.
        let scattered = (0..SMALL).filter(|_| count > SMALL).map(|number| {
            let share = u128::from(number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            unravel(((share * u128::from(count)) >> 64) as u64, &shared)
        });
        let found = indices(&shared).take(SMALL as usize).chain(scattered).find(differs);
        Ok(if found.is_none() && count > SMALL { Err(Undetermined) } else { Ok(found) })
    }

    /// The positions along `axis` at which a new digit first moves, as far as they are known.
    pub(crate) fn landmarks(&self, axis: usize) -> Vec<usize> {
        match &self.modes {
            Some(modes) => modes[axis].place_values().map(|place| place as usize).collect(),
            None => Vec::from_iter((self.shape()[axis] > 1).then_some(1)),
        }
    }
}

/// The index that is `position` along `axis`, and 0 along the others.
pub fn along(axis: usize, position: usize, rank: usize) -> PerAxis<usize> {
    (0..rank).map(|other| if other == axis { position } else { 0 }).collect()
}
