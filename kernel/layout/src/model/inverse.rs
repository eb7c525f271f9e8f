//! From an offset back to its indices, and whether two indices share one. Each question is put to
//! `search.rs` as a sum to be made of strides.

use super::Layout;
use super::mode::Leaf;
use super::search::{Budget, Search, Undetermined, collision, first_repeat};
use crate::{PerAxis, Strided};

/// What shares one slot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Aliases {
    /// The first few indices that live there, leaving out the repeats of a broadcast. Two or more
    /// are an overlap.
    pub indices: Vec<PerAxis<usize>>,
    /// How many times strides of 0 repeat each of those.
    pub repeats: u64,
}

impl Layout {
    /// Up to `most` of the indices at `offset`, after a search short enough to repeat for every
    /// slot of a picture.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// let aliases = Layout::parse("(5,3,2):(0,1,1)")?.aliases(1, 9)?;
    /// assert_eq!((aliases.indices.len(), aliases.repeats), (2, 5));
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn aliases(&self, offset: i64, most: usize) -> Result<Aliases, Undetermined> {
        let mut search = self.search_at(offset, self.leaves_without_broadcast());
        let budget = &mut Budget::brief();
        let mut indices = Vec::new();
        while indices.len() < most
            && let Some(digits) = search.next(budget)?
        {
            indices.extend(self.digits.index_with(digits));
        }
        let repeated = self.digits.leaves.iter().filter(|leaf| leaf.stride == 0);
        Ok(Aliases { indices, repeats: repeated.map(|leaf| leaf.length).product() })
    }

    /// The indices that live at `offset`: none for padding or a hole, several for a broadcast.
    /// Each is looked for only when asked, and an error ends the list.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// let windows = Layout::parse("(3,2):(1,1)")?;
    /// let found: Vec<_> = windows.indices_at(1).flatten().map(|index| index.to_vec()).collect();
    /// assert_eq!(found, [[0, 1], [1, 0]]);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn indices_at(
        &self,
        offset: i64,
    ) -> impl Iterator<Item = Result<PerAxis<usize>, Undetermined>> {
        let mut search = Some(self.search_at(offset, self.digits.leaves.clone()));
        let solutions = std::iter::from_fn(move || {
            let found = search.as_mut()?.next(&mut Budget::full());
            found.inspect_err(|_| search = None).transpose()
        });
        solutions
            .filter_map(|digits| digits.map(|digits| self.digits.index_with(digits)).transpose())
    }

    /// A search for the values of `leaves` that lead to `offset`.
    fn search_at(&self, offset: i64, leaves: Vec<Leaf>) -> Search {
        Search::new(leaves, i128::from(self.swizzled(offset)) - i128::from(self.digits.start))
    }

    /// Two indices that share an offset, if any do.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert!(Layout::parse("(3,3):(2,3)")?.overlap()?.is_none());
    /// assert!(Layout::parse("(4,3):(2,3)")?.overlap()?.is_some());
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn overlap(&self) -> Result<Option<[PerAxis<usize>; 2]>, Undetermined> {
        self.overlap_among(&self.digits.leaves)
    }

    /// The same, where `leaves` are this layout's with some shortened.
    pub(crate) fn overlap_among(
        &self,
        leaves: &[Leaf],
    ) -> Result<Option<[PerAxis<usize>; 2]>, Undetermined> {
        if self.count() == 0 {
            return Ok(None);
        }
        let pair = collision(leaves).or_else(|_| first_repeat(leaves))?;
        let index = |digits| {
            self.digits.index_with(digits).expect("only tiles pad, and they never overlap")
        };
        Ok(pair.map(|pair| pair.map(index)))
    }
}

impl Strided {
    /// Like [`Layout::overlap`]. A contiguous layout, the usual case, needs no search.
    pub fn overlap(&self) -> Result<Option<[PerAxis<usize>; 2]>, Undetermined> {
        if self.is_contiguous() { Ok(None) } else { Layout::from(self).overlap() }
    }

    /// An index of this layout and one of `other` that share an offset, and that `matters` accepts.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// let x = Strided::row_major(&[2, 2])?;
    /// let [ours, theirs] = x.meeting(&x.transpose(0, 1)?, |i, j| i != j)?.unwrap();
    /// assert_eq!((&ours[..], &theirs[..]), (&[0, 1][..], &[1, 0][..]));
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn meeting(
        &self,
        other: &Strided,
        matters: impl Fn(&[usize], &[usize]) -> bool,
    ) -> Result<Option<[PerAxis<usize>; 2]>, Undetermined> {
        let backwards =
            other.leaves().map(|leaf| Leaf { stride: leaf.stride.saturating_neg(), ..leaf });
        let leaves = self.leaves().chain(backwards).collect();
        let mut search = Search::new(leaves, (other.start() - self.start()).into());
        let budget = &mut Budget::full();
        while let Some(digits) = search.next(budget)? {
            let positions = Vec::from_iter(digits.into_iter().map(|digit| digit as usize));
            let (ours, theirs) = positions.split_at(self.rank());
            if matters(ours, theirs) {
                return Ok(Some([ours.into(), theirs.into()]));
            }
        }
        Ok(None)
    }
}
