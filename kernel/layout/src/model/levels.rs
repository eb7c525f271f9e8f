//! A tiled, nested or swizzled layout, built up from a flat array one idea at a time.

use super::nested::{Nested, Tree};
use super::swizzle::Swizzle;
use super::tiled::{Tile, Tiled, tile_text};
use super::{Form, Layout};
use crate::words::joined;
use crate::{Result, Strided};

/// One stage on the way from a flat array to a layout.
///
/// ```
/// # use stridewise_layout::Layout;
/// let levels = Layout::parse("f32[3,5]{1,0:T(2,2)}")?.levels();
/// assert_eq!(Vec::from_iter(levels.iter().map(|level| level.layout.size())), [15, 24, 24]);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// Where each index is by now. Once padding is added, its shape takes that in too.
    pub layout: Layout,
    /// If this level cuts tiles, their lengths as XLA writes them, and the slots in each.
    pub tile: Option<(String, u64)>,
    /// What this level does, in a sentence.
    pub words: String,
}

impl Level {
    fn of(form: Form, words: impl Into<String>) -> Option<Level> {
        Some(Level { layout: Layout::new(form, None).ok()?, tile: None, words: words.into() })
    }
}

impl Layout {
    /// The stages from row-major order to this layout. The last has its offsets and its size.
    pub fn levels(&self) -> Vec<Level> {
        let flat = Form::Tiled(Tiled::row_major(self.shape()));
        let words = "The elements begin as one flat array, row after row.";
        let mut levels = Vec::from_iter(Level::of(flat, words));
        levels.extend(tile_levels(&self.as_tiles()));
        let strided = match &self.form {
            Form::Nested(nested) => Form::Nested(Nested { swizzle: None, ..nested.clone() }),
            form => form.clone(),
        };
        let differs = |level: &Level| {
            levels.last().is_none_or(|last| {
                last.layout.size() != level.layout.size()
                    || !matches!(last.layout.difference(&level.layout), Ok(Ok(None)))
            })
        };
        let words = match self.form {
            Form::Tiled(_) => "The whole storage is rounded up, as L(n) asks.",
            _ => "The strides say where each element really goes.",
        };
        let last = Level::of(strided, words).filter(differs);
        levels.extend(last);
        if let Some(Swizzle { bits, .. }) = self.swizzle {
            let words = format!("The swizzle XORs {bits} high bits of each offset into low ones.");
            levels.extend(Level::of(self.form.clone(), words));
        }
        levels
    }

    /// The axes from slowest to fastest, as XLA's braces give them. Otherwise first to last.
    #[doc(hidden)]
    pub fn tiling_order(&self) -> Vec<usize> {
        self.as_tiles().minor_to_major.into_iter().rev().collect()
    }

    /// The lengths of each tile, outermost first. `None` is XLA's `*`.
    pub fn tiles(&self) -> Vec<Vec<Option<u64>>> {
        self.as_tiles().tiles
    }

    /// The same shape and order of axes, in these tiles as XLA would lay them out.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// let tiled = Layout::parse("f32[3,5]")?.with_tiles(vec![vec![Some(2), Some(2)]])?;
    /// assert_eq!(tiled.to_string(), "f32[3,5]{1,0:T(2,2)}");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn with_tiles(&self, tiles: Vec<Vec<Option<u64>>>) -> Result<Layout> {
        Layout::new(Form::Tiled(Tiled { tiles, ..self.as_tiles() }), self.element().cloned())
    }

    /// The `B`, `M` and `S` of CuTe's `Sw<B,M,S>`, if it was written with one.
    pub fn swizzle(&self) -> Option<[i64; 3]> {
        let Form::Nested(nested) = &self.form else { return None };
        nested.swizzle.map(Into::into)
    }

    /// The same strides under another swizzle, or none.
    pub fn with_swizzle(&self, swizzle: Option<[i64; 3]>) -> Result<Layout> {
        let nested =
            Nested { swizzle: swizzle.map(TryInto::try_into).transpose()?, ..self.to_nested()? };
        Layout::new(Form::Nested(nested), self.element().cloned())
    }

    /// The first entries of a nested axis count within a tile, and the later ones count tiles.
    fn as_tiles(&self) -> Tiled {
        let modes = match &self.form {
            Form::Tiled(tiled) => return tiled.clone(),
            Form::Nested(nested) if self.count() > 0 => nested.tree.children(),
            _ => &[],
        };
        let depth = modes.iter().map(|mode| mode.children().len()).max().unwrap_or(0);
        let length = |mode: &Tree, entries: usize| {
            let leaves = mode.children().iter().take(entries).flat_map(Tree::leaves);
            Some(leaves.map(|leaf| leaf.length).product())
        };
        let tile = |entries| modes.iter().map(|mode| length(mode, entries)).collect();
        Tiled { tiles: (1..depth).rev().map(tile).collect(), ..Tiled::row_major(self.shape()) }
    }
}

fn tile_levels(tiled: &Tiled) -> Vec<Level> {
    let mut so_far = Tiled { tiles: Vec::new(), alignment: 1, ..tiled.clone() };
    let mut levels = Vec::new();
    if so_far != Tiled::row_major(&tiled.shape) {
        let order = joined(&tiled.minor_to_major, ",");
        let words = format!("The axes are put in the order {{{order}}}, fastest first.");
        levels.extend(Level::of(Form::Tiled(so_far.clone()), words));
    }
    if let Some(padded) = padded_shape(tiled).filter(|padded| *padded != tiled.shape) {
        let words = format!("{:?} is padded to {padded:?}, so that whole tiles fit.", tiled.shape);
        so_far.shape = padded;
        levels.extend(Level::of(Form::Tiled(so_far.clone()), words));
    }
    for tile in &tiled.tiles {
        so_far.tiles.push(tile.clone());
        let words = match so_far.tiles.len() {
            1 => "The tiles are stored one after another, each row by row.",
            _ => "The smaller tiles are stored one after another too.",
        };
        let level = Level::of(Form::Tiled(so_far.clone()), words);
        levels.extend(level.map(|level| Level { tile: Some(describe(tile)), ..level }));
    }
    levels
}

fn describe(tile: &Tile) -> (String, u64) {
    let slots = tile.iter().flatten().fold(1, |all: u64, &length| all.saturating_mul(length));
    (tile_text(tile, " × "), slots)
}

/// The shape that the first tile rounds up to, unless it merges axes or adds some.
fn padded_shape(tiled: &Tiled) -> Option<Vec<usize>> {
    let tile = tiled.tiles.first().filter(|tile| tile.len() <= tiled.shape.len())?;
    let mut shape = tiled.shape.clone();
    for (&axis, &length) in tiled.minor_to_major.iter().zip(tile.iter().rev()) {
        shape[axis] = shape[axis].checked_next_multiple_of(length?.try_into().ok()?)?;
    }
    Strided::row_major(&shape).is_ok().then_some(shape)
}
