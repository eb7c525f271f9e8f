//! The mir library sorts strided layouts by how many strides they must store. The fewer, the more
//! a compiler knows about the innermost loop.

use std::fmt;

use crate::Strided;

/// Each kind includes the ones before it.
///
/// ```
/// # use stridewise_layout::{Kind, Strided};
/// assert_eq!(Strided::new(&[2, 3], &[8, 1], 0)?.kind(), Kind::Canonical);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Row-major with no gaps.
    Contiguous,
    /// The last stride is 1, and the others are free.
    Canonical,
    /// Any strides.
    Universal,
}

impl Kind {
    /// How many strides, from the first, a layout of this kind and rank has to store.
    pub fn stored(self, rank: usize) -> usize {
        match self {
            Kind::Contiguous => 0,
            Kind::Canonical => rank.saturating_sub(1),
            Kind::Universal => rank,
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Kind::Contiguous => {
                "it is row-major with no gaps, so every stride follows from the lengths"
            }
            Kind::Canonical => "the last stride is 1, so only the others are stored",
            Kind::Universal => "any stride may be anything, so all are stored",
        }
    }

    pub(crate) fn called(name: &str) -> Option<Kind> {
        let all = [Kind::Contiguous, Kind::Canonical, Kind::Universal];
        all.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    fn name(self) -> &'static str {
        match self {
            Kind::Contiguous => "contiguous",
            Kind::Canonical => "canonical",
            Kind::Universal => "universal",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Strided {
    /// The narrowest kind that gives these offsets.
    pub fn kind(&self) -> Kind {
        match (self.shape(), self.strides()) {
            _ if self.is_contiguous() => Kind::Contiguous,
            ([_, .., 1], _) | (_, [_, .., 1]) => Kind::Canonical,
            _ => Kind::Universal,
        }
    }
}
