//! CuTe's algebra. Here a layout is a function of one integer, whose first digit is the fastest,
//! and tiling, splitting and repeating are all built from composing such functions.

use super::composition::compose;
use super::digits::extremes;
use super::mode::{Leaf, Mode};
use super::nested::{Nested, Tree};
use super::{Form, Layout};
use crate::OrderBy;
use crate::{Error, OrPanic, Result};

/// The right-hand side of a composition, a divide or a product.
///
/// A `&Layout` converts to the first kind, and an array of them, or of lengths, to the second.
#[derive(Clone, Debug, PartialEq)]
pub enum Tiler {
    /// One layout, for the whole of the left-hand side.
    Whole(Box<Layout>),
    /// CuTe's `<B0, B1>`: one tiler for each leading mode. Later modes stay as they are.
    ByMode(Vec<Tiler>),
    /// CuTe's `_`: this mode stays as it is.
    Keep,
}

impl From<&Layout> for Tiler {
    fn from(layout: &Layout) -> Tiler {
        Tiler::Whole(Box::new(layout.clone()))
    }
}

/// The first `length` positions, `length:1`.
impl From<usize> for Tiler {
    #[track_caller]
    fn from(length: usize) -> Tiler {
        let tree = Tree::Leaf(Leaf { length: length as u64, stride: 1 });
        Tiler::from(&Layout::of_tree(tree).or_panic())
    }
}

impl<T: Into<Tiler>, const N: usize> From<[T; N]> for Tiler {
    fn from(modes: [T; N]) -> Tiler {
        Tiler::ByMode(modes.map(Into::into).into())
    }
}

impl Layout {
    /// The same function of one integer, with as few modes as can be.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("(2,(1,6)):(1,(6,2))")?.coalesce()?.to_string(), "12:1");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn coalesce(&self) -> Result<Layout> {
        self.reindex("coalesce", |tree| Ok(Tree::from(&Mode::new(tree.leaves()))))
    }

    /// `i ↦ self(tiler(i))`. As in CuTe, an index past the end carries on along the last mode.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// let corner = Layout::parse("(8,8):(8,1)")?.composition([2, 3])?;
    /// assert_eq!(corner.to_string(), "(2,3):(8,1)");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn composition(&self, tiler: impl Into<Tiler>) -> Result<Layout> {
        self.reindex("composition", |tree| by_mode(tree, &tiler.into(), compose))
    }

    /// The increasing starts of disjoint copies of this layout that fill at least `0..size`.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("4:2")?.complement(24)?.to_string(), "(2,3):(1,8)");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn complement(&self, size: u64) -> Result<Layout> {
        self.derive("complement", |tree| complement(tree, size))
    }

    /// Splits an index in two: where in a tile, and which tile. The last tile may overhang.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("12:1")?.logical_divide(4)?.to_string(), "(4,3):(1,4)");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn logical_divide(&self, tiler: impl Into<Tiler>) -> Result<Layout> {
        self.reindex("logical_divide", |tree| by_mode(tree, &tiler.into(), divide))
    }

    /// Like [`Layout::logical_divide`], with all of the tile in one mode and the rest in another.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// let tiles = Layout::parse("(6,4):(4,1)")?.zipped_divide([3, 2])?;
    /// assert_eq!(tiles.to_string(), "((3,2),(2,2)):((4,1),(12,2))");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn zipped_divide(&self, tiler: impl Into<Tiler>) -> Result<Layout> {
        let tiler = tiler.into();
        self.reindex("zipped_divide", |tree| {
            Ok(Tree::Group(unzip(&by_mode(tree, &tiler, divide)?, &tiler).into()))
        })
    }

    /// Copies of this layout, arranged as `tiler` arranges its elements.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("2:2")?.logical_product(4)?.to_string(), "(2,(2,2)):(2,(1,4))");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn logical_product(&self, tiler: impl Into<Tiler>) -> Result<Layout> {
        self.derive("logical_product", |tree| by_mode(tree, &tiler.into(), product))
    }

    /// The layout `r` with `self(r(i)) = i`, over the unbroken run of offsets from 0.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("(2,3):(3,1)")?.right_inverse()?.to_string(), "(3,2):(2,1)");
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn right_inverse(&self) -> Result<Layout> {
        self.derive("right_inverse", right_inverse)
    }

    pub(crate) fn of_tree(tree: Tree) -> Result<Layout> {
        Layout::new(Form::Nested(Nested::from_zero(tree)?), None)
    }

    /// An operation that only renumbers indices, so the start and the swizzle stay.
    fn reindex(&self, name: &str, operation: impl FnOnce(&Tree) -> Result<Tree>) -> Result<Layout> {
        let reindex = || {
            let nested = self.operand()?;
            let tree = operation(&nested.tree)?;
            Layout::new(Form::Nested(Nested { tree, ..nested }), self.element().cloned())
        };
        reindex().map_err(|error| error.during(name))
    }

    /// An operation that reasons about the offsets themselves.
    fn derive(&self, name: &str, operation: impl FnOnce(&Tree) -> Result<Tree>) -> Result<Layout> {
        let derive = || Layout::of_tree(operation(&self.plain_tree()?)?);
        derive().map_err(|error| error.during(name))
    }

    fn operand(&self) -> Result<Nested> {
        let nested = self.to_nested()?;
        if self.count() == 0 {
            return Err(Error::new(format!("{self} has no elements, so it maps nothing")));
        }
        if nested.tree.count()? != self.count() {
            return Err(Error::new(format!("{self} has padded tiles, which CuTe cannot express"))
                .note(format!("use {}, which counts the padding as elements", nested.tree)));
        }
        Ok(nested)
    }

    pub(crate) fn plain_tree(&self) -> Result<Tree> {
        let Nested { tree, start, .. } = self.operand()?;
        let flaw = match self.swizzle {
            Some(_) => "a swizzle",
            None if extremes(tree.leaves(), 0).0 < 0 => "a negative stride",
            None if start != 0 => "a start",
            None => return Ok(tree),
        };
        Err(Error::new(format!("{self} has {flaw}"))
            .note("here a layout must count up from offset 0, by strides alone"))
    }
}

fn by_mode(a: &Tree, tiler: &Tiler, operation: fn(&Tree, &Tree) -> Result<Tree>) -> Result<Tree> {
    match tiler {
        Tiler::Keep => Ok(a.clone()),
        Tiler::Whole(b) => operation(a, &b.plain_tree()?),
        Tiler::ByMode(tilers) if tilers.len() > a.children().len() => {
            let (asked, present) = (tilers.len(), a.children().len());
            Err(Error::new(format!("the tiler has {asked} modes, but {a} has only {present}")))
        }
        Tiler::ByMode(tilers) => {
            let pairs =
                a.children().iter().zip(tilers.iter().chain(std::iter::repeat(&Tiler::Keep)));
            pairs
                .map(|(mode, tiler)| by_mode(mode, tiler, operation))
                .collect::<Result<_>>()
                .map(Tree::Group)
        }
    }
}

/// Gathers the `(tile, rest)` pairs of a division into all the tiles and all the rests.
fn unzip(divided: &Tree, tiler: &Tiler) -> [Tree; 2] {
    match tiler {
        Tiler::Keep => [Tree::from(&Mode::default()), divided.clone()],
        Tiler::Whole(_) => [0, 1].map(|half| divided.children()[half].clone()),
        Tiler::ByMode(tilers) => {
            let (tiled, kept) = divided.children().split_at(tilers.len());
            let (mut tiles, mut rests) = (Vec::new(), Vec::new());
            for (mode, tiler) in tiled.iter().zip(tilers) {
                let [tile, rest] = unzip(mode, tiler);
                tiles.push(tile);
                rests.push(rest);
            }
            rests.extend_from_slice(kept);
            [Tree::Group(tiles), Tree::Group(rests)]
        }
    }
}

fn divide(a: &Tree, b: &Tree) -> Result<Tree> {
    compose(a, &Tree::Group(vec![b.clone(), complement(b, a.count()?)?]))
}

fn product(a: &Tree, b: &Tree) -> Result<Tree> {
    let size = a.count()?.saturating_mul(extremes(b.leaves(), 1).1 as u64);
    Ok(Tree::Group(vec![a.clone(), compose(&complement(a, size)?, b)?]))
}

/// The leaves that move, from the smallest stride up, each with its place value in the index.
fn by_stride(a: &Tree) -> Vec<(Leaf, u64)> {
    let mode = Mode::new(a.leaves());
    let placed = mode.leaves().iter().copied().zip(mode.place_values());
    let mut moving: Vec<_> = placed.filter(|(leaf, _)| leaf.stride != 0).collect();
    moving.order_by(|(leaf, _)| leaf.stride);
    moving
}

/// Repeats what has been filled so far, as often as fits below the next stride.
fn complement(a: &Tree, size: u64) -> Result<Tree> {
    if !(1..=i64::MAX as u64).contains(&size) {
        return Err(Error::new("the size to fill must be at least 1, and below 2⁶³"));
    }
    let (mut leaves, mut filled) = (Vec::new(), 1);
    for (leaf, _) in by_stride(a) {
        let (stride, copies) = (leaf.stride as u64, leaf.stride as u64 / filled);
        let leaves_a_gap = !stride.is_multiple_of(filled) && copies * filled < size;
        if copies == 0 || leaves_a_gap {
            return Err(Error::new(format!(
                "disjoint copies of {a} cannot be laid to fill 0..{size}"
            ))
            .note("each stride must be a multiple of what the smaller strides span")
            .note(format!("but stride {stride} comes after a span of {filled}")));
        }
        leaves.push(Leaf { length: copies, stride: filled as i64 });
        filled = leaf.span() as u64;
    }
    leaves.push(Leaf { length: size.div_ceil(filled), stride: filled as i64 });
    Ok(Tree::from(&Mode::new(leaves)))
}

/// Follows the leaves that each carry on where the last one stopped.
fn right_inverse(a: &Tree) -> Result<Tree> {
    let (mut leaves, mut inverted, mut run) = (Vec::new(), 1, 1);
    for (leaf, place) in by_stride(a) {
        if i128::from(leaf.stride) == inverted {
            leaves.push(Leaf { length: leaf.length, stride: place as i64 });
            inverted = leaf.span();
        }
        if i128::from(leaf.stride) <= run {
            run += leaf.span() - i128::from(leaf.stride);
        }
    }
    if run != inverted {
        return Err(Error::new(format!("the modes of {a} overlap")).note(format!(
            "it reaches all of 0..{run}, but whole modes invert only 0..{inverted}"
        )));
    }
    Ok(Tree::from(&Mode::new(leaves)))
}
