//! Whether a reshape needs a copy, for layouts that may have more than one stride to an axis.

use crate::model::mode::Mode;
use crate::words::{counted, in_bytes, joined};
use crate::{Layout, Outcome, Result, Strided, ViewOp};

impl Layout {
    /// Whether strides can give these elements, in this order, a new shape. One length may be -1.
    ///
    /// ```
    /// # use stridewise_layout::{Layout, Outcome};
    /// let tiled = Layout::parse("[4,6]{1,0:T(2,2)}")?;
    /// assert_eq!(tiled.reshape(&[2, 2, 3, 2])?.layout().strides(), [12, 2, 4, 1]);
    /// assert!(matches!(tiled.reshape(&[-1])?, Outcome::Copy { .. }));
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn reshape(&self, lengths: &[i64]) -> Result<Outcome> {
        let reshape = |strided: &Strided| strided.apply(&ViewOp::Reshape(lengths.to_vec()), 0);
        let reason = match self.to_strided() {
            Ok(strided) => return reshape(&strided),
            Err(reason) => reason,
        };
        // What a copy would be. This also refuses lengths that do not fit the shape.
        let layout = reshape(&Strided::row_major(self.shape())?)?.layout().clone();
        // With an axis for each digit it may be strided after all, unless padding cuts one short.
        let is_whole = |modes: &&[Mode]| {
            modes.iter().zip(self.shape()).all(|(mode, &length)| mode.length() == length as u64)
        };
        let Some(modes) = self.unswizzled_modes().ok().filter(is_whole) else {
            return Ok(match self.strides_by_trial(layout.shape()) {
                Some(view) => Outcome::View(view),
                None => Outcome::Copy { layout, reason: reason.to_string() },
            });
        };
        let leaves = modes.iter().flat_map(|mode| mode.leaves().iter().rev());
        let (shape, strides): (Vec<_>, Vec<_>) =
            leaves.map(|leaf| (leaf.length as usize, leaf.stride)).unzip();
        Ok(match reshape(&Strided::new(&shape, &strides, self.digits.start)?)? {
            Outcome::Copy { layout, reason } => {
                let reason = format!(
                    "with an axis for each digit it has shape {shape:?} and strides {strides:?}, \
                     where {reason}"
                );
                Outcome::Copy { layout, reason }
            }
            view => view,
        })
    }

    /// [`Layout::reshape`] in words, with the cost of any copy.
    pub fn explain_reshape(&self, lengths: &[i64]) -> Result<String> {
        let call = format!("reshape([{}])", joined(lengths, ", "));
        Ok(match self.reshape(lengths)? {
            Outcome::View(view) => format!(
                "{call} is a view, with shape {:?} and strides {:?}.",
                view.shape(),
                view.strides()
            ),
            Outcome::Copy { reason, .. } => {
                let moved = self.copy_bytes().map_or(counted(self.count(), "element"), in_bytes);
                format!("{call} copies {moved}: {reason}.")
            }
        })
    }

    /// The bytes that a copy of every element moves, if the dtype is known.
    #[doc(hidden)]
    pub fn copy_bytes(&self) -> Option<u128> {
        Some(self.element()?.bytes_for(self.count()))
    }
}
