//! What strides say about a layout: its order, its kind, and whether BLAS can take it.

use crate::{Kind, Layout};

impl Layout {
    pub(super) fn explain_order(&self) -> String {
        let strided = match self.to_strided() {
            Ok(strided) => strided,
            Err(reason) => return format!("Neither row-major nor column-major: {reason}."),
        };
        let strides: Vec<_> = strided.moving_axes().map(|axis| strided.strides()[axis]).collect();
        let in_order =
            |strides: &[i64]| strides.first() > Some(&0) && strides.is_sorted_by(|a, b| a < b);
        let reversed: Vec<_> = strides.iter().rev().copied().collect();
        let verdict = match (strided.is_contiguous(), strided.is_column_major()) {
            (true, true) => {
                "Both row-major and column-major, since at most one axis is longer than 1"
            }
            (true, false) => {
                "Row-major, as in C: the last axis is the fastest, and there are no gaps"
            }
            (false, true) => {
                "Column-major, as in Fortran: the first axis is the fastest, and there are no gaps"
            }
            _ if strides.len() > 1 && in_order(&reversed) => {
                "Neither row-major nor column-major: the axes are in row-major order, but not \
                 packed end to end"
            }
            _ if strides.len() > 1 && in_order(&strides) => {
                "Neither row-major nor column-major: the axes are in column-major order, but not \
                 packed end to end"
            }
            _ => "Neither row-major nor column-major",
        };
        format!("{verdict}. Its strides are {:?}.", strided.strides())
    }

    pub(super) fn explain_kind(&self) -> String {
        let Ok(strided) = self.to_strided() else {
            return "Not contiguous, canonical or universal: all three have one stride for each \
                 axis. Only a copy makes it one of them."
                .to_owned();
        };
        let (kind, strides) = (strided.kind(), strided.strides());
        let stored = |kind: Kind| &strides[..kind.stored(strides.len())];
        let (canonical, universal) = (stored(Kind::Canonical), stored(Kind::Universal));
        let rest = match kind {
            Kind::Contiguous if strides.len() < 2 => format!(
                "Stepping or reversing an axis would make it universal; as that kind it stores \
                 {universal:?}."
            ),
            Kind::Contiguous => format!(
                "As canonical it would store {canonical:?}, and as universal {universal:?}. \
                 Cropping a later axis, or stepping, reversing or swapping axes before the last, \
                 makes it canonical. Stepping, reversing or moving the last axis makes it \
                 universal."
            ),
            Kind::Canonical => format!(
                "It stores {canonical:?}; as universal it would store {universal:?}. \
                 Stepping, reversing or moving the last axis makes it universal, and a copy \
                 makes it contiguous."
            ),
            Kind::Universal => format!(
                "It stores {universal:?}. Moving an axis of stride 1, if it has one, to the end \
                 makes it canonical, and a copy makes it contiguous."
            ),
        };
        format!("{kind:?}: {}. {rest}", kind.meaning())
    }

    pub(super) fn explain_blas(&self) -> Option<String> {
        let Ok(strided) = self.to_strided() else {
            return Some("Not as it is: BLAS needs one stride for each axis.".to_owned());
        };
        let batch = strided.rank().saturating_sub(2);
        Some(match (&strided.shape()[batch..], &strided.strides()[batch..]) {
            ([(2..)], [0]) => "Not as it is: a vector's increment cannot be 0.".to_owned(),
            ([length], [stride]) => format!(
                "Yes, as a vector with increment {}.",
                if *length > 1 { *stride } else { 1 }
            ),
            (&[rows, columns], &[down, across]) => {
                let leading = |[lines, length]: [usize; 2], [apart, along]: [i64; 2]| {
                    let apart = if lines > 1 { apart } else { length as i64 };
                    ((along == 1 || length == 1) && apart >= length as i64).then_some(apart)
                };
                let subject = if batch > 0 { "Yes: its last two axes are" } else { "Yes, as" };
                match (
                    leading([rows, columns], [down, across]),
                    leading([columns, rows], [across, down]),
                ) {
                    (Some(leading), _) => {
                        format!("{subject} a row-major matrix with leading dimension {leading}.")
                    }
                    (_, Some(leading)) => format!(
                        "{subject} a column-major matrix, or a transposed row-major one, with \
                         leading dimension {leading}."
                    ),
                    _ => format!(
                        "Not as it is: a matrix needs stride 1 along one axis, and along the \
                         other a stride of at least a whole row or column, not {:?}.",
                        [down, across]
                    ),
                }
            }
            _ => return None,
        })
    }
}
