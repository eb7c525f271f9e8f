//! What if one tensor had had other strides? The layout engine takes the run's later steps again.
//!
//! It is strict: an op that it knows nothing of is taken to need the strides that it had.

use stridewise_layout::{Outcome, Strided};

use crate::ops::{ATTENTION, ELEMENTWISE, INDIFFERENT, PRODUCTS, lie_alike};
use crate::record::{Record, Step, Tensor};

/// How many tensors one change may reach.
const MAX_CHANGED: usize = 256;

/// What a replay comes to.
pub enum Verdict {
    /// No step fails or copies. These are the positions of the steps that read the new strides.
    Holds(Vec<usize>),
    Fails,
    /// The record breaks off while a changed tensor is still alive.
    Unknown,
}

struct Replay<'a> {
    /// Each tensor as it was, and its layout as it would be.
    changed: Vec<(&'a Tensor, Strided)>,
    /// Pairs of storages that were apart and would be one, so that a write to either would spread.
    merged: Vec<[u64; 2]>,
}

impl Record {
    /// Replays the forward pass from after `start`, with `layout` in place of that of `tensor`. If
    /// that makes it a view of another storage, `shares` says which.
    pub(crate) fn replay(
        &self,
        start: usize,
        tensor: &Tensor,
        layout: Strided,
        shares: Option<u64>,
    ) -> Verdict {
        let merged = Vec::from_iter(shares.map(|other| [other, tensor.storage]));
        let mut replay = Replay { changed: vec![(tensor, layout)], merged };
        let (mut readers, mut last, mut is_past_forward) =
            (Vec::new(), self.steps[start].number, false);
        let is_freed =
            |storage: u64, by: u64| self.storages[&storage].freed.is_some_and(|it| it <= by);
        for (position, step) in self.steps.iter().enumerate().skip(start + 1) {
            replay.changed.retain(|(old, _)| !is_freed(old.storage, last));
            replay.merged.retain(|pair| !pair.iter().any(|&it| is_freed(it, last)));
            if replay.changed.is_empty() || step.number > last + 1 {
                break;
            }
            last = step.number;
            is_past_forward |= step.node.is_some();
            if step.node.is_some() {
                continue;
            }
            if step.written.iter().any(|it| replay.merged.as_flattened().contains(&it.storage)) {
                return Verdict::Fails;
            }
            if step.inputs.iter().any(|it| replay.reaches(it)) {
                if replay.take(step).is_none() || replay.changed.len() > MAX_CHANGED {
                    return Verdict::Fails;
                }
                readers.push(position);
            }
        }
        let is_over = replay.changed.iter().all(|(old, _)| is_freed(old.storage, last));
        match is_over || is_past_forward || last == self.span[1] {
            true => Verdict::Holds(readers),
            false => Verdict::Unknown,
        }
    }
}

impl<'a> Replay<'a> {
    fn reaches(&self, tensor: &Tensor) -> bool {
        self.changed.iter().any(|(old, _)| old.storage == tensor.storage)
    }

    fn layout_of(&self, tensor: &Tensor) -> Option<Strided> {
        match self.reaches(tensor) {
            true => {
                self.changed.iter().rfind(|(old, _)| *old == tensor).map(|(_, new)| new.clone())
            }
            false => Some(tensor.layout.clone()),
        }
    }

    /// Notes the layout of a result that has a storage of its own.
    fn computes(&mut self, step: &'a Step, layout: Strided) -> Option<()> {
        let result = step.outputs.first()?;
        if !lie_alike(&result.layout, &layout) {
            self.changed.push((result, layout));
        }
        Some(())
    }

    /// None if the step would fail, or copy, or if that cannot be told.
    fn take(&mut self, step: &'a Step) -> Option<()> {
        let inputs = step.inputs.iter().map(|it| self.layout_of(it)).collect::<Option<Vec<_>>>()?;
        let is_in_place = |name: &str| step.op.strip_suffix('_') == Some(name);
        if step.op == "copy_" || ELEMENTWISE.split(' ').any(is_in_place) {
            // A write needs a slot of its own for each element.
            return (inputs[0].overlap() == Ok(None)).then_some(());
        }
        if step.view_op(0).is_some() {
            return self.take_views(step, &inputs[0]);
        }
        let is_cast = step.op == "to" && step.setting("memory_format") != Some(1);
        if step.is_among(ELEMENTWISE) || is_cast {
            let shape = step.outputs.first()?.layout.shape();
            let operand = |at: usize| inputs.get(at).unwrap_or(&inputs[0]).broadcast_to(shape).ok();
            let operands = [operand(0)?, operand(1)?, operand(2)?];
            return self.computes(step, Strided::dense_like(operands.each_ref()).ok()?);
        }
        let suits = match (step.op.as_str(), &inputs[..]) {
            _ if step.is_among(INDIFFERENT) => true,
            (_, [a, b, ..]) if step.is_among(PRODUCTS) => {
                (0..2).all(|place| step.why_product_copies([a, b], place).is_none())
            }
            // The fused kernel reads any strides but the last. Its result lies as the query does.
            (ATTENTION, [query, key, value, mask @ ..]) => {
                let is_fused = step.copies.iter().all(|it| it.source.dtype != it.target.dtype)
                    && [query, key, value].iter().all(|it| it.rank() == 4 && it.strides()[3] == 1)
                    && mask.iter().zip(&step.inputs[3..]).all(|(new, old)| *new == old.layout);
                if is_fused && !lie_alike(query, &step.inputs[0].layout) {
                    return self.computes(step, Strided::dense_like([query]).ok()?);
                }
                is_fused
            }
            ("cat", _) => {
                !inputs.iter().all(Strided::is_like_channels_last)
                    && step.outputs.first()?.layout.is_contiguous()
            }
            ("softmax" | "log_softmax" | "layer_norm", _) => {
                inputs.iter().all(Strided::is_contiguous)
            }
            _ => false,
        };
        suits.then_some(())
    }

    fn take_views(&mut self, step: &'a Step, input: &Strided) -> Option<()> {
        // Of `view_as` and its like, only the second input may have changed, whose shape alone counts.
        if !self.reaches(&step.inputs[0]) {
            return Some(());
        }
        for (number, output) in step.outputs.iter().enumerate() {
            let Outcome::View(layout) = input.apply(&step.view_op(number)?, 0).ok()? else {
                return None;
            };
            if output.storage != step.inputs[0].storage {
                self.merged.push([step.inputs[0].storage, output.storage]);
                if lie_alike(&output.layout, &layout) {
                    continue;
                }
            }
            self.changed.push((output, layout));
        }
        Some(())
    }
}
