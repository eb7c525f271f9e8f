//! The record that ops leave behind as they run: a graph of nodes, which point to their inputs.

use std::sync::Arc;

use smallvec::SmallVec;
use stridewise_layout::{PerAxis, raise};

use super::leaf::Accumulator;
use crate::observe::{Event, NodeId, notify};
use crate::state::is_grad_enabled;
use crate::{DType, Error, OrRaise, Tensor};

/// An op's gradient rule. It gets the gradient of the op's result and the position of one input (0
/// for the first), and returns the gradient of that input.
type Rule = Box<dyn Fn(&Tensor, usize) -> Tensor + Send + Sync>;

/// How one tracked tensor came to be: PyTorch's `grad_fn`. It holds no values unless its rule needs
/// them.
pub(crate) struct Node {
    pub op: &'static str,
    pub shape: PerAxis<usize>,
    pub dtype: DType,
    /// The tracked inputs, each with its position among all the op's inputs.
    pub inputs: SmallVec<[(usize, Arc<Node>); 2]>,
    /// A leaf, which `requires_grad` makes, has none.
    pub rule: Option<Rule>,
    /// Holds a leaf's `grad`.
    pub accumulator: Accumulator,
}

impl Tensor {
    /// Notes that `op` computed this tensor from `inputs`, if any of them is tracked.
    ///
    /// `rule` may return a gradient that is still broadcast, or of a wider dtype: `backward` puts
    /// that right. It should hold tensors through [`Tensor::save`]: a clone would keep its graph
    /// alive, and would hide a later write. If this tensor is a view, its base is the first input.
    pub(crate) fn record<'a>(
        self,
        op: &'static str,
        inputs: impl AsRef<[&'a Tensor]>,
        rule: impl Fn(&Tensor, usize) -> Tensor + Send + Sync + 'static,
    ) -> Tensor {
        let inputs = inputs.as_ref();
        if !self.needs_node(inputs) {
            return self;
        }
        let node = Node::new(op, &self, inputs.iter().map(|input| input.node()), rule);
        // A view and a new tensor get their nodes apart, since a later write changes a view's base.
        let is_view = self.shares_storage(inputs[0]);
        let result = if is_view { self.viewed_by(node) } else { self.made_by(node) };
        notify(Event::Recorded { result: &result, inputs }).or_raise();
        result
    }

    /// Whether `record` would give this result a node. An op may ask first, to skip its `save`s.
    pub(crate) fn needs_node(&self, inputs: &[&Tensor]) -> bool {
        inputs.iter().any(|input| input.is_tracked())
            && is_grad_enabled()
            && self.dtype().is_float()
    }

    /// Keeps this tensor for a rule, without a copy: PyTorch's `save_for_backward`.
    pub(crate) fn save(&self) -> Saved {
        Saved(self.with_layout(self.layout.clone()), self.storage.version())
    }
}

/// A value that a rule will need, and its storage's version when the op ran. Each write to a
/// storage adds 1 to its version.
pub(crate) struct Saved(Tensor, u64);

impl Saved {
    /// It is an error if the storage has been written to since.
    pub fn get(&self) -> &Tensor {
        let Saved(tensor, version) = self;
        if tensor.storage.version() != *version {
            let shape = tensor.shape();
            let fix =
                |copy| format!("call backward() before changing it, or change a {copy} instead");
            let error =
                Error::gradient(format!("a tensor of shape {shape:?} was changed in place"))
                    .note("the gradient needs the values that it had in the forward pass");
            raise(error.about_storage(tensor.storage_id()).advice(&fix("copy()"), &fix("clone()")));
        }
        tensor
    }
}

impl Node {
    pub(super) fn leaf(like: &Tensor) -> Node {
        let (op, shape, dtype) = ("leaf", PerAxis::from_slice(like.shape()), like.dtype());
        let (inputs, accumulator) = Default::default();
        Node { op, shape, dtype, inputs, rule: None, accumulator }
    }

    /// The node of a `result` that `op` computed. An input is `None` if it is not tracked.
    pub fn new(
        op: &'static str,
        result: &Tensor,
        inputs: impl IntoIterator<Item = Option<Arc<Node>>>,
        rule: impl Fn(&Tensor, usize) -> Tensor + Send + Sync + 'static,
    ) -> Arc<Node> {
        let mut node = Node::leaf(result);
        node.op = op;
        node.rule = Some(Box::new(rule));
        let numbered = inputs.into_iter().enumerate();
        node.inputs.extend(numbered.filter_map(|(position, input)| Some((position, input?))));
        Arc::new(node)
    }

    pub fn id(&self) -> NodeId {
        NodeId(std::ptr::from_ref(self).addr())
    }
}

/// Left to itself, Rust would drop a long chain by recursion and overflow the stack.
impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.inputs);
        while let Some((_, input)) = orphans.pop() {
            if let Some(mut last_owner) = Arc::into_inner(input) {
                orphans.append(&mut last_owner.inputs);
            }
        }
    }
}
