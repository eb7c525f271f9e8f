//! The tiling scene: how a layout is built up, or how a warp's reads fall on its memory banks.

mod banks;
mod levels;

use serde::{Deserialize, Serialize};
use stridewise_layout::{Layout, Result};

use crate::Pasted;
use crate::scene::Act;

/// A layout to be taken apart.
///
/// ```
/// # use stridewise_figure::{Access, Figure, Tiling};
/// let columns = Tiling::of("(32,32):(32,1)".parse::<stridewise_layout::Layout>()?);
/// let figure = Figure::Tiling(columns.read(Access::Column, 4).into());
/// assert!(figure.summary().contains("992 conflicts"));
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tiling {
    /// The layout.
    pub layout: Pasted,
    /// With these it shows the banks, and without them the levels.
    pub reads: Option<Reads>,
}

/// How a GPU's threads read a layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reads {
    /// Which thread reads which element.
    pub access: Access,
    /// The size of each: 1, 2, 4, 8 or 16.
    pub element_bytes: u64,
}

/// Which thread reads which element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Neighbouring threads read neighbours along the last axis.
    Row,
    /// Neighbouring threads read neighbours along the axis before it.
    Column,
    /// As in CuTe, this takes `(thread, value)` to an element, numbered with the first axis fastest.
    ThreadValue(Box<Layout>),
}

impl Tiling {
    /// The levels of `layout`.
    pub fn of(layout: impl Into<Pasted>) -> Tiling {
        Tiling { layout: layout.into(), reads: None }
    }

    /// Its banks instead.
    #[must_use]
    pub fn read(self, access: Access, element_bytes: u64) -> Tiling {
        Tiling { reads: Some(Reads { access, element_bytes }), ..self }
    }

    pub(crate) fn act(&self) -> Result<Box<dyn Act>> {
        let layout = self.layout.layout.clone();
        if layout.count() == 0 {
            return Err(stridewise_layout::Error::new(format!("{layout} has no elements to tile")));
        }
        Ok(match &self.reads {
            Some(reads) => Box::new(banks::Banks::new(layout, reads)?),
            None => Box::new(levels::Levels::new(layout)),
        })
    }
}
