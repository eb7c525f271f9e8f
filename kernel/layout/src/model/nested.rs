//! CuTe's and Mojo's layouts, in which an axis may itself have a shape and strides.

use serde::{Deserialize, Serialize};

use super::digits::{Digits, extremes};
use super::mode::{Leaf, Mode};
use super::swizzle::Swizzle;
use super::{Form, Layout};
use crate::strided::check_size;
use crate::{Error, PerAxis, Result};

/// How deeply a layout's parentheses may nest.
pub const MAX_DEPTH: usize = 64;

/// `swizzle o start o tree`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nested {
    pub tree: Tree,
    pub start: i64,
    pub swizzle: Option<Swizzle>,
}

/// `shape:stride`, with the two trees zipped into one. Its leftmost leaf is the fastest digit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Tree {
    Leaf(Leaf),
    Group(Vec<Tree>),
}

impl Tree {
    /// Its top-level modes, one for each axis.
    pub fn children(&self) -> &[Tree] {
        match self {
            Tree::Leaf(_) => std::slice::from_ref(self),
            Tree::Group(children) => children,
        }
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        match self {
            Tree::Leaf(leaf) => vec![*leaf],
            Tree::Group(children) => children.iter().flat_map(Tree::leaves).collect(),
        }
    }

    /// The same nesting, with a tree in place of each leaf, from left to right.
    pub fn replace_leaves(&self, replace: &mut impl FnMut(Leaf) -> Tree) -> Tree {
        match self {
            Tree::Leaf(leaf) => replace(*leaf),
            Tree::Group(children) => {
                Tree::Group(children.iter().map(|child| child.replace_leaves(replace)).collect())
            }
        }
    }

    /// The number of indices, or an error if that is past the limit.
    pub fn count(&self) -> Result<u64> {
        let leaves = self.leaves();
        let times =
            |count: i64, leaf: &Leaf| count.checked_mul(leaf.length.max(1).try_into().ok()?);
        leaves.iter().try_fold(1, times).ok_or_else(too_many)?;
        Ok(leaves.iter().map(|leaf| leaf.length).product())
    }

    fn depth(&self) -> usize {
        match self {
            Tree::Leaf(_) => 0,
            Tree::Group(children) => 1 + children.iter().map(Tree::depth).max().unwrap_or(0),
        }
    }

    /// One half of `shape:stride`, with `group` writing each pair of parentheses.
    pub fn half(&self, pick: fn(Leaf) -> i128, group: fn(Vec<String>) -> String) -> String {
        match self {
            Tree::Leaf(leaf) => pick(*leaf).to_string(),
            Tree::Group(all) => group(all.iter().map(|child| child.half(pick, group)).collect()),
        }
    }
}

impl std::fmt::Display for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let half = |pick| self.half(pick, |parts| format!("({})", parts.join(",")));
        write!(f, "{}:{}", half(|leaf| leaf.length.into()), half(|leaf| leaf.stride.into()))
    }
}

impl From<&Mode> for Tree {
    fn from(mode: &Mode) -> Tree {
        match mode.leaves() {
            [] => Tree::Leaf(Leaf { length: 1, stride: 0 }),
            [leaf] => Tree::Leaf(*leaf),
            leaves => Tree::Group(leaves.iter().copied().map(Tree::Leaf).collect()),
        }
    }
}

impl Nested {
    /// `tree`, from the start that makes its lowest offset 0.
    pub fn from_zero(tree: Tree) -> Result<Nested> {
        tree.count()?;
        let start = (-extremes(tree.leaves(), 0).0).try_into().map_err(|_| too_many())?;
        Ok(Nested { tree, start, swizzle: None })
    }

    /// The shape and the digits, once it is known that every offset is between 0 and 2⁶³.
    pub fn digits(&self) -> Result<(PerAxis<usize>, Digits)> {
        if self.tree.depth() > MAX_DEPTH {
            return Err(Error::limit(format!("the nesting is past the limit of {MAX_DEPTH} deep")));
        }
        let is_empty = self.tree.count()? == 0;
        let length = |mode: &Tree| crate::reshape::resolve_length(mode.count()? as i64);
        let shape = self.tree.children().iter().map(length).collect::<Result<PerAxis<usize>>>()?;
        check_size(&shape)?;
        let mut digits = Digits::uncut(&shape, self.start);
        for (axis, mode) in self.tree.children().iter().enumerate().filter(|_| !is_empty) {
            if let Some((highest, lower)) = Mode::new(mode.leaves()).leaves().split_last() {
                for leaf in lower {
                    let digit = digits.split(axis, leaf.length);
                    digits.leaves[digit].stride = leaf.stride;
                }
                digits.leaves[axis].stride = highest.stride;
            }
        }
        match digits.extremes() {
            (lowest, _) if lowest < 0 => Err(Error::new(format!("it reaches offset {lowest}"))
                .note("storage begins at offset 0")
                .note(format!("use a start of at least {}", i128::from(self.start) - lowest))),
            (_, highest) if highest >= i64::MAX.into() => Err(too_many()),
            _ => Ok((shape, digits)),
        }
    }
}

fn too_many() -> Error {
    Error::limit("the layout is past the limit of 2⁶³ elements")
}

impl Layout {
    /// The same offsets in CuTe's terms. Padded tiles make its shape larger than ours.
    pub(crate) fn to_nested(&self) -> Result<Nested> {
        if let Form::Nested(nested) = &self.form {
            return Ok(nested.clone());
        }
        let Ok(strided) = self.to_strided() else {
            let tree = Tree::Group(self.modes()?.iter().map(Tree::from).collect());
            return Ok(Nested { tree, start: 0, swizzle: None });
        };
        let leaves = strided.leaves().map(Tree::Leaf);
        Ok(Nested { tree: Tree::Group(leaves.collect()), start: strided.start(), swizzle: None })
    }
}
