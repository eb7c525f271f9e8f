//! The record that ops leave behind as they run.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use smallvec::SmallVec;
use stridewise_layout::PerAxis;

use crate::state::is_recording;
use crate::{DType, Error, OrPanic, Result, Tensor};

/// Given the gradient of an op's result and the number of an input, the gradient of that input.
type Rule = Box<dyn Fn(&Tensor, usize) -> Result<Tensor> + Send + Sync>;

/// How one tracked tensor came to be. It holds no values unless its rule needs them.
pub(crate) struct Node {
    pub op: &'static str,
    pub shape: PerAxis<usize>,
    pub dtype: DType,
    /// The tracked inputs, each with its number.
    pub inputs: SmallVec<[(usize, Arc<Node>); 2]>,
    /// A leaf has none.
    pub rule: Option<Rule>,
    /// Where a leaf collects its gradient.
    gradient: Mutex<Option<Tensor>>,
}

impl Node {
    fn new(op: &'static str, result: &Tensor) -> Node {
        let (shape, dtype) = (result.shape().into(), result.dtype());
        Node { op, shape, dtype, inputs: SmallVec::new(), rule: None, gradient: Mutex::new(None) }
    }

    pub fn gradient(&self) -> MutexGuard<'_, Option<Tensor>> {
        self.gradient.lock().unwrap_or_else(PoisonError::into_inner)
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

/// A value that a rule will need, and the version of its storage when the op ran.
pub(crate) struct Saved(Tensor, u64);

impl Saved {
    pub fn get(&self) -> Result<&Tensor> {
        let Saved(tensor, version) = self;
        if tensor.storage.version() == *version {
            return Ok(tensor);
        }
        Err(Error::new(format!("a tensor of shape {:?} was changed in place", tensor.shape()))
            .note("the gradient needs the values that it had in the forward pass")
            .note("call backward() before changing it, or change a copy() instead"))
    }
}

impl Tensor {
    /// Makes this tensor a leaf: ops on it are recorded, and `backward` leaves its gradient here.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let weight = Tensor::zeros([3]).requires_grad();
    /// assert!(weight.exp().is_tracked());
    /// ```
    #[must_use = "this returns the tracked tensor: write `let x = x.requires_grad();`"]
    #[track_caller]
    pub fn requires_grad(&self) -> Tensor {
        if !self.dtype().is_float() {
            let error =
                Error::new(format!("only floats have gradients, and this is {}", self.dtype()));
            return Err(error.note("convert it first, with float()")).or_panic();
        }
        let node = self.node.clone().unwrap_or_else(|| Arc::new(Node::new("leaf", self)));
        Tensor { node: Some(node), ..self.detach() }
    }

    /// Whether `backward` can reach or pass through this tensor.
    pub fn is_tracked(&self) -> bool {
        self.node.is_some()
    }

    /// A view of the same values through which no gradient flows.
    #[must_use]
    pub fn detach(&self) -> Tensor {
        self.with_layout(self.layout.clone())
    }

    /// The sum of the gradients that `backward` has left in this leaf.
    #[track_caller]
    pub fn grad(&self) -> Tensor {
        self.try_grad().or_panic()
    }

    /// Like [`Tensor::grad`], but returns the reason why there is none.
    pub fn try_grad(&self) -> Result<Tensor> {
        let missing = |reason: &str| Error::new("this tensor has no gradient").note(reason);
        let node = self.node.as_ref();
        let node =
            node.ok_or_else(|| missing("it is not tracked: make it with requires_grad()"))?;
        let gradient = node.gradient().clone();
        gradient.ok_or_else(|| match node.rule {
            Some(_) => {
                missing(&format!("it is the result of {}, and only leaves keep theirs", node.op))
                    .note("make a leaf of it with detach().requires_grad()")
            }
            None => missing("call backward() on a result that depends on it"),
        })
    }

    /// Forgets the gradient, so that the next `backward` starts from nothing.
    pub fn zero_grad(&self) {
        if let Some(node) = &self.node {
            *node.gradient() = None;
        }
    }

    pub(crate) fn save(&self) -> Saved {
        Saved(self.detach(), self.storage.version())
    }

    /// Notes that `op` computed this tensor from `inputs`, if any of them is tracked.
    ///
    /// `rule` may return a gradient that is still broadcast, or of a wider type: `backward` fits
    /// it to its input. It must hold tensors as [`Saved`], which keeps no graph alive.
    pub(crate) fn record<const N: usize>(
        mut self,
        op: &'static str,
        inputs: [&Tensor; N],
        rule: impl Fn(&Tensor, usize) -> Result<Tensor> + Send + Sync + 'static,
    ) -> Tensor {
        if inputs.iter().any(|input| input.is_tracked())
            && is_recording()
            && self.dtype().is_float()
        {
            let mut node = Node::new(op, &self);
            let tracked = (0..N).filter_map(|number| Some((number, inputs[number].node.clone()?)));
            node.inputs.extend(tracked);
            node.rule = Some(Box::new(rule));
            self.node = Some(Arc::new(node));
        }
        self
    }
}
