//! Where a write would use one slot of a storage for two things.

use std::fmt;

use crate::{PerAxis, Strided};

/// Which elements of its inputs an op reads to make one element of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// Only those at the same index. The result may overwrite an input that has the same layout.
    SameIndex,
    /// Many, as in matmul, convolution or a sum. The result may overwrite no element of an input.
    Anywhere,
}

/// A slot that a write would use for two things.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Collision {
    /// The slot.
    pub offset: i64,
    /// The index of the destination that is written there.
    pub written: PerAxis<usize>,
    /// The other index that lives there.
    pub other: PerAxis<usize>,
    /// The layout through which that index is read. With none, it too is written.
    pub input: Option<Strided>,
    /// How the op reads its inputs.
    pub reads: Reads,
}

impl fmt::Display for Collision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Collision { offset, written, other, input, reads } = self;
        if input.is_none() {
            return write!(f, "{written:?} and {other:?} are both at offset {offset}");
        }
        write!(f, "offset {offset} is written as {written:?}, but must also be read, ")?;
        match reads {
            Reads::SameIndex => write!(f, "for {other:?}"),
            Reads::Anywhere => write!(f, "as {other:?} of an input"),
        }
    }
}
