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

impl Strided {
    /// If elements of this tensor share the slots that a write reaches, says so. `name` is its variable.
    #[doc(hidden)]
    pub fn repeats_of_write(&self, written: &Strided, name: &str) -> Option<String> {
        let [first, second] = self.overlap().ok()??;
        written.meeting(self, |_, _| true).ok()??;
        let stretched = Vec::from_iter(self.moving_axes().filter(|&axis| self.strides[axis] == 0));
        let times: u64 = stretched.iter().map(|&axis| self.shape[axis] as u64).product();
        Some(match stretched[..] {
            [] => format!(
                "elements of {name} overlap, as {first:?} and {second:?} do, so one write may change several"
            ),
            [axis] => format!(
                "each slot that is written is {times} elements of {name}, whose axis {axis} has stride 0"
            ),
            _ => format!(
                "each slot that is written is {times} elements of {name}, whose axes {stretched:?} have stride 0"
            ),
        })
    }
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
