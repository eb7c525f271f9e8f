//! What a copy is for.

use serde::Serialize;

use crate::ops::{JOINS, PICKS, RESHAPES, lie_alike};
use crate::record::{Copy, Record, Step};

/// Why values were copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Only to put them in another order.
    Layout,
    /// To another dtype.
    Cast,
    /// To another device.
    Transfer,
    /// Into a larger tensor, as `cat`, `pad` and `repeat` do.
    Join,
    /// By positions that no strides describe, as `gather` and `flip` do.
    Pick,
    /// To have them twice.
    Clone,
    /// Into a tensor that was there already.
    Assign,
}

impl Kind {
    /// As the JSON spells it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Step {
    /// The kind of an op whose whole work is to copy.
    pub fn own_kind(&self) -> Option<Kind> {
        let kinds = [(JOINS, Kind::Join), (PICKS, Kind::Pick)];
        kinds.into_iter().find(|(names, _)| self.is_among(names)).map(|(_, kind)| kind)
    }
}

impl Record {
    /// None for a `copy_` that is part of the op's own work, such as spreading a bias over its result.
    pub(crate) fn kind_of(&self, step: &Step, copy: &Copy) -> Option<Kind> {
        let Copy { source, target, is_clone } = copy;
        let is_result = step.outputs.iter().any(|it| it.storage == target.storage);
        let reordered_or_cloned = match lie_alike(&source.layout, &target.layout) {
            true => Kind::Clone,
            false => Kind::Layout,
        };
        let asks_for_order = step.setting("memory_format") == Some(1);
        Some(match step.op.as_str() {
            _ if is_result && step.own_kind().is_some() => return None,
            _ if self.storages[&source.storage].device != self.storages[&target.storage].device => {
                Kind::Transfer
            }
            _ if source.dtype != target.dtype => Kind::Cast,
            // A leaf's gradient must lie as the leaf does.
            "copy_" if step.node.as_ref().is_some_and(|it| it.ends_with("AccumulateGrad")) => {
                reordered_or_cloned
            }
            "copy_" => Kind::Assign,
            "contiguous" => Kind::Layout,
            _ if step.is_among(RESHAPES) => Kind::Layout,
            "clone" | "to" | "_to_copy" if asks_for_order => reordered_or_cloned,
            "to" | "_to_copy" => Kind::Clone,
            // An op such as `masked_fill` begins with a clone of its input, in whatever order.
            _ if *is_clone && is_result && step.input_of(copy).is_some() => Kind::Clone,
            _ if *is_clone => reordered_or_cloned,
            _ => return None,
        })
    }
}
