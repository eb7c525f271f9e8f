//! A graph with all its values and gradients, for looking at. An ordinary graph keeps only what
//! its rules need, so this one is observed while it is made.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use stridewise_layout::{deferring, so_far};

use super::Node;
use super::backward::propagate;
use crate::observe::{Event, NodeId, Observer, observe};
use crate::{Error, Result, Strided, Tensor, no_grad};

/// A computation, and each step of `backward` through it. No leaf's `grad` is changed.
///
/// ```
/// # use stridewise_tensor::{Graph, Tensor};
/// let bias = Tensor::ones([3]).requires_grad();
/// let graph = Graph::record(|| (Tensor::zeros([2, 3]) + &bias).sum())?.name("bias", &bias);
/// let to_bias = graph.flows().last().unwrap();
/// assert_eq!(to_bias.raw.shape(), [2, 3]);
/// assert_eq!(to_bias.total, Tensor::from([2.0, 2.0, 2.0]));
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph {
    vertices: Vec<Vertex>,
    flows: Vec<Flow>,
    upstream: Tensor,
}

/// One tensor of a [`Graph`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Vertex {
    /// The op that made it, or `leaf`, or `constant` if it is not tracked.
    pub op: &'static str,
    /// What [`Graph::name`] called it.
    pub name: Option<String>,
    /// The layout that it had.
    pub layout: Strided,
    /// A copy of its values, unless no op made or read it during the recording.
    pub value: Option<Tensor>,
    /// Whether it shares storage with its first input.
    pub is_view: bool,
    /// The positions of its inputs, which all come before it.
    pub inputs: Vec<usize>,
    node: Option<Arc<Node>>,
    /// A constant has no node, and is known by its storage instead.
    constant: Option<Tensor>,
}

/// A gradient on its way from the vertex of an op to that of one input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flow {
    /// The position of the op's result.
    pub from: usize,
    /// The position of the input.
    pub to: usize,
    /// What the op's rule gave. If the input was broadcast, this has the wider shape.
    pub raw: Tensor,
    /// That gradient, summed down to the input's shape.
    pub summed: Tensor,
    /// All that the input has received so far.
    pub total: Tensor,
}

/// An op that ran while a graph was being recorded.
struct RecordedOp {
    result: Vertex,
    inputs: Vec<Vertex>,
}

impl Vertex {
    fn of(tensor: &Tensor, node: Option<Arc<Node>>) -> Vertex {
        // A later write in place must not change what is shown.
        let value = no_grad(|| tensor.row_major_copy(tensor.dtype())).ok();
        Vertex {
            value,
            constant: node.is_none().then(|| tensor.clone()),
            ..Vertex::unseen(tensor.layout.clone(), node)
        }
    }

    fn unseen(layout: Strided, node: Option<Arc<Node>>) -> Vertex {
        let op = node.as_ref().map_or("constant", |node| node.op);
        Vertex {
            op,
            name: None,
            layout,
            value: None,
            is_view: false,
            inputs: Vec::new(),
            node,
            constant: None,
        }
    }
}

/// Keeps the values of each op that is recorded, and each step of `backward`.
#[derive(Default)]
struct Recorder {
    ops: Vec<RecordedOp>,
    gradients: Vec<([NodeId; 2], [Tensor; 3])>,
}

impl Observer for Recorder {
    fn notice(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Recorded { result, inputs } if self.ops.len() <= Graph::MAX_OPS => {
                let is_view = inputs.first().is_some_and(|first| result.shares_storage(first));
                self.ops.push(RecordedOp {
                    result: Vertex { is_view, ..Vertex::of(result, result.node()) },
                    inputs: inputs.iter().map(|input| Vertex::of(input, input.node())).collect(),
                });
            }
            Event::Gradient { from, to, raw, summed, total, .. } => {
                self.gradients.push(([from, to], [raw, summed, total].map(Tensor::detach)));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Graph {
    /// The most ops that are recorded, and the most tensors in a graph.
    pub const MAX_OPS: usize = 1000;

    /// Runs `forward`, and then `backward` from the sum of its result.
    pub fn record(forward: impl FnOnce() -> Tensor) -> Result<Graph> {
        Graph::record_from(|| {
            let result = forward();
            Ok((result.clone(), result.ones_like()))
        })
    }

    /// The same, where `forward` gives the result and the gradient with which `backward` begins.
    #[doc(hidden)]
    pub fn record_from(forward: impl FnOnce() -> Result<(Tensor, Tensor)>) -> Result<Graph> {
        let (outcome, Recorder { ops, .. }) = observe(Recorder::default(), forward);
        let (result, upstream) = so_far().and(outcome)?;
        let upstream = deferring(|| Ok(upstream.detach().cast(result.dtype())))?;
        let root = result.node().ok_or_else(|| {
            Error::gradient("there is no graph: the result depends on no tracked tensor")
                .note("mark the inputs with requires_grad() before computing with them")
        })?;
        let mut graph =
            Graph { vertices: Vec::new(), flows: Vec::new(), upstream: upstream.clone() };
        graph.add_inputs_first(Vertex::of(&result, Some(root.clone())), &ops)?;

        let backward = || no_grad(|| deferring(|| propagate(&root, upstream).map(drop)));
        let (outcome, Recorder { gradients, .. }) = observe(Recorder::default(), backward);
        let flow = |(nodes, [raw, summed, total]): ([NodeId; 2], [Tensor; 3])| {
            let [from, to] = nodes.map(|node| graph.position(node));
            Some(Flow { from: from?, to: to?, raw, summed, total })
        };
        let flows = gradients.into_iter().filter_map(flow).collect();
        outcome.map(|()| Graph { flows, ..graph })
    }

    /// Adds `root` and all that it depends on. Each entry of the stack is a vertex, with those of
    /// its inputs that are still to be added.
    fn add_inputs_first(&mut self, root: Vertex, ops: &[RecordedOp]) -> Result<()> {
        let key = |vertex: &Vertex| vertex.node.as_ref().map(Arc::as_ptr);
        let made = FxHashMap::from_iter(ops.iter().map(|op| (key(&op.result), op)));
        let open = |vertex: Vertex| -> Result<(Vertex, Vec<Vertex>)> {
            let op = made.get(&key(&vertex));
            let (vertex, mut inputs) =
                op.map_or((vertex, Vec::new()), |op| (op.result.clone(), op.inputs.clone()));
            // The node has the last word: a view of a changed base is described afresh each time.
            for (number, node) in vertex.node.iter().flat_map(|node| &node.inputs) {
                match inputs.get_mut(*number).filter(|_| op.is_some()) {
                    Some(seen) => seen.node = Some(node.clone()),
                    None => inputs
                        .push(Vertex::unseen(Strided::row_major(&node.shape)?, Some(node.clone()))),
                }
            }
            inputs.reverse();
            Ok((vertex, inputs))
        };
        let mut stack = vec![open(root)?];
        while let Some((vertex, mut waiting)) = stack.pop() {
            if ops.len().max(stack.len() + self.vertices.len()) > Graph::MAX_OPS {
                return Err(Error::limit(format!("a graph has at most {} ops", Graph::MAX_OPS)));
            }
            let position = match waiting.pop() {
                None => {
                    self.vertices.push(vertex);
                    self.vertices.len() - 1
                }
                Some(input) => {
                    stack.push((vertex, waiting));
                    let Some(known) = input.node.as_ref().and_then(|node| self.position(node.id()))
                    else {
                        stack.push(open(input)?);
                        continue;
                    };
                    known
                }
            };
            if let Some((user, _)) = stack.last_mut() {
                user.inputs.push(position);
            }
        }
        Ok(())
    }

    fn position(&self, node: NodeId) -> Option<usize> {
        self.vertices
            .iter()
            .position(|vertex| vertex.node.as_ref().is_some_and(|own| own.id() == node))
    }

    /// Gives a name to `tensor`, if it is part of the graph.
    #[must_use]
    pub fn name(mut self, name: &str, tensor: &Tensor) -> Graph {
        let position = tensor.node().and_then(|node| self.position(node.id()));
        for (number, vertex) in self.vertices.iter_mut().enumerate() {
            let is_it = |own: &Tensor| own.is_same_view(tensor);
            if position == Some(number) || vertex.constant.as_ref().is_some_and(is_it) {
                vertex.name = Some(name.to_owned());
            }
        }
        self
    }

    /// Every tensor, each after its inputs. The result is the last.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The gradient of the result, with which `backward` begins.
    #[doc(hidden)]
    pub fn upstream(&self) -> &Tensor {
        &self.upstream
    }

    /// The steps of `backward`, in order.
    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.vertices.iter().enumerate().try_for_each(|(number, vertex)| {
            let Vertex { op, inputs, layout, .. } = vertex;
            writeln!(f, "{number}: {op} of {inputs:?}, shape {:?}", layout.shape())
        })
    }
}
