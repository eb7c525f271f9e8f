//! The chain rule, applied to a whole graph.
//!
//! A node may pass its gradient on only when every op that used it has reported back. So first
//! count each node's uses, and then count them down.
//!
//! Unlike PyTorch's, this graph is not freed on the way, and there are no gradients of gradients.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use stridewise_layout::deferring;

use super::Node;
use super::leaf::add_to_leaves;
use crate::observe::{Event, NodeId, notify};
use crate::{Error, Result, Tensor, attempt, keepdim, no_grad, run_op};

/// What is known so far about a node that is still waiting.
#[derive(Default)]
struct Waiting {
    uses: usize,
    gradient: Option<Tensor>,
}

impl Tensor {
    /// Adds this number's gradient to the `grad` of every leaf that it depends on.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let a = Tensor::from(1.0).requires_grad();
    /// let b = &a + &a;
    /// (&b + &b).backward();
    /// assert_eq!(a.grad().item(), 4.0);
    /// ```
    #[track_caller]
    pub fn backward(&self) {
        run_op("backward", &[self], || {
            if self.numel() != 1 {
                let error = Error::shape(format!(
                    "backward() needs one number, not shape {:?}",
                    self.shape()
                ));
                return Err(error.note("reduce it first, with sum() or mean()").without_op_name());
            }
            // The derivative of a number with respect to itself is 1.
            backward(self, &self.ones_like()).map_err(Error::without_op_name)
        })
    }

    /// Like [`Tensor::backward`] for any shape, given the gradient of this tensor itself: PyTorch's
    /// `backward(gradient)`. If it fails, no leaf has changed.
    #[track_caller]
    pub fn backward_with(&self, upstream: &Tensor) {
        run_op("backward", &[self, upstream], || {
            backward(self, upstream).map_err(Error::without_op_name)
        })
    }

    /// [`Tensor::backward_with`] within [`attempt`].
    pub fn try_backward(&self, upstream: &Tensor) -> Result<()> {
        attempt(|| self.backward_with(upstream))
    }
}

fn backward(result: &Tensor, upstream: &Tensor) -> Result<()> {
    let Some(root) = &result.node() else {
        return Err(Error::gradient("backward() has nothing to differentiate")
            .note("this tensor depends on no tracked one, or was computed inside no_grad")
            .advice(
                "mark the inputs with requires_grad() before computing with them",
                "mark the inputs with requires_grad_() before computing with them",
            ));
    };
    let (wanted, given) = (result.shape(), upstream.shape());
    if wanted != given {
        return Err(Error::shape(format!(
            "the gradient of shape {wanted:?} cannot have shape {given:?}"
        )));
    }
    // Rules are made of ops, and those must not be recorded in their turn.
    no_grad(|| add_to_leaves(propagate(root, unbroadcast(&upstream.detach(), root))?))
}

/// Each leaf under `root`, with its gradient from this pass.
pub(super) fn propagate(root: &Arc<Node>, upstream: Tensor) -> Result<Vec<(&Arc<Node>, Tensor)>> {
    let mut waiting = count_uses(root);
    let mut ready = vec![(root, upstream)];
    let mut leaves = Vec::new();
    while let Some((node, gradient)) = ready.pop() {
        let Some(rule) = &node.rule else {
            leaves.push((node, gradient));
            continue;
        };
        for (position, input) in &node.inputs {
            // `deferring` returns the error of any op that fails within the rule.
            let raw = deferring(|| Ok(rule(&gradient, *position)))
                .map_err(|error| error.during(format!("backward through {}", node.op)))?;
            let summed = unbroadcast(&raw, input);

            // An input that was used several times gets the sum of the gradients from all its uses.
            let entry = waiting.get_mut(&input.id()).expect("every input was counted");
            let total = entry.gradient.take().map_or_else(|| summed.clone(), |old| old + &summed);
            let (op, from, to) = (node.op, node.id(), input.id());
            notify(Event::Gradient { op, from, to, raw: &raw, summed: &summed, total: &total })?;
            entry.uses -= 1;
            match entry.uses {
                0 => ready.push((input, total)),
                _ => entry.gradient = Some(total),
            }
        }
    }
    Ok(leaves)
}

fn count_uses(root: &Node) -> FxHashMap<NodeId, Waiting> {
    let mut waiting = FxHashMap::<_, Waiting>::with_capacity_and_hasher(32, Default::default());
    let mut unvisited = vec![root];
    while let Some(node) = unvisited.pop() {
        for (_, input) in &node.inputs {
            let entry = waiting.entry(input.id()).or_default();
            entry.uses += 1;
            if entry.uses == 1 {
                unvisited.push(input);
            }
        }
    }
    waiting
}

/// Gives a gradient the shape and the dtype of its input. An element that was read many times
/// through a stride of 0 gets the sum of the gradients of all those reads.
fn unbroadcast(gradient: &Tensor, input: &Node) -> Tensor {
    if gradient.shape() == &input.shape[..] {
        return gradient.cast(input.dtype);
    }
    let added = gradient.rank().saturating_sub(input.shape.len());
    let was_broadcast = |&axis: &usize| axis < added || input.shape[axis - added] == 1;
    let axes = Vec::from_iter((0..gradient.rank()).filter(was_broadcast));
    gradient.sum_over(keepdim(axes)).reshape(&input.shape[..]).cast(input.dtype)
}
