//! Activation checkpointing trades time for memory. A function's graph, with all the activations
//! that it has saved, is dropped as soon as the function returns. `backward` makes it again.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use stridewise_layout::as_caller;

use super::Node;
use super::backward::propagate;
use super::node::Saved;
use crate::observe::{Event, Observer, observe};
use crate::state::{Finally, REPLAY, is_grad_enabled, is_tracing, with_grad};
use crate::{Generator, Result, Tensor, rng_state, run_op};

/// What `function` gives, with the same gradients, but without keeping its activations.
///
/// It runs a second time in `backward`, with the same numbers from the default generator. Parameters that
/// it captures get their gradients too. In a compiled function it simply runs once.
///
/// ```
/// # use stridewise_tensor::{Tensor, checkpoint};
/// let weight = Tensor::from([3.0]).requires_grad();
/// let captured = weight.clone();
/// checkpoint(move |[x]| (x * &captured).square(), [&Tensor::from([2.0])]).backward();
/// assert_eq!(weight.grad().item(), 24.0);
/// ```
#[track_caller]
pub fn checkpoint<const N: usize>(
    function: impl Fn([&Tensor; N]) -> Tensor + Send + Sync + 'static,
    inputs: [&Tensor; N],
) -> Tensor {
    if !is_grad_enabled() || is_tracing() {
        return function(inputs);
    }
    // The function gets leaves of its own, at which its graph ends.
    let are_tracked = inputs.map(Tensor::is_tracked);
    let cut_off = move |values: [&Tensor; N]| -> [Tensor; N] {
        std::array::from_fn(|it| {
            if are_tracked[it] { values[it].detach().requires_grad() } else { values[it].detach() }
        })
    };
    let (seed, saved, own) = (rng_state(), inputs.map(Tensor::save), cut_off(inputs));
    let (result, LeafValues(leaf_values)) =
        observe(LeafValues::default(), || function(own.each_ref()));
    let is_captured = |leaf: &Arc<Node>| own.iter().all(|it| it.node_id() != Some(leaf.id()));
    let captured = Vec::from_iter(leaves_under(result.node()).into_iter().filter(is_captured));
    let (value, ids) = (result.detach(), Vec::from_iter(captured.iter().map(|leaf| leaf.id())));
    drop((result, own));

    let rule = move |g: &Tensor| {
        // This is an error if a parameter has been changed since.
        leaf_values.values().for_each(|value| _ = value.get());
        let own = cut_off(saved.each_ref().map(Saved::get));
        let mut outer = REPLAY.replace(Some(Generator::new(seed)));
        let restore = Finally(|| REPLAY.set(outer.take()));
        let again = as_caller(|| with_grad(true, || function(own.each_ref())))?;
        drop(restore);
        let root = again.node();
        let found = root.as_ref().map(|root| propagate(root, g.clone())).transpose()?;
        let found =
            FxHashMap::from_iter(found.into_iter().flatten().map(|(leaf, it)| (leaf.id(), it)));
        let wanted = own.iter().map(Tensor::node_id).chain(ids.iter().copied().map(Some));
        Ok(wanted.map(|id| found.get(&id?).cloned()).collect())
    };
    run_op("checkpoint", &inputs, || {
        Ok(value.into_own_storage().record_jointly("checkpoint", &inputs, captured, rule))
    })
}

/// The leaves that ops have read, by their storage.
#[derive(Default)]
struct LeafValues(FxHashMap<usize, Saved>);

impl Observer for LeafValues {
    fn notice(&mut self, event: &Event) -> Result<()> {
        if let Event::Recorded { inputs, .. } = event {
            let leaves = inputs.iter().filter(|input| input.is_leaf());
            self.0.extend(leaves.map(|leaf| (leaf.storage_id(), leaf.save())));
        }
        Ok(())
    }
}

fn leaves_under(root: Option<Arc<Node>>) -> Vec<Arc<Node>> {
    let (mut unvisited, mut seen, mut leaves) =
        (Vec::from_iter(root), FxHashSet::default(), Vec::new());
    while let Some(node) = unvisited.pop() {
        unvisited.extend(
            node.inputs.iter().map(|(_, input)| input).filter(|it| seen.insert(it.id())).cloned(),
        );
        leaves.extend(node.rule.is_none().then_some(node));
    }
    leaves
}
