//! A layout in a file or a link, where it may say anything.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, Strided};

/// What a file or a link holds. It becomes a layout only through [`Strided::new`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Unchecked {
    shape: Vec<usize>,
    strides: Vec<i64>,
    start: i64,
}

impl TryFrom<Unchecked> for Strided {
    type Error = Error;

    fn try_from(parts: Unchecked) -> Result<Strided> {
        Strided::new(&parts.shape, &parts.strides, parts.start)
    }
}

impl From<Strided> for Unchecked {
    fn from(Strided { shape, strides, start }: Strided) -> Unchecked {
        Unchecked { shape: shape.into_vec(), strides: strides.into_vec(), start }
    }
}
