//! A function as a list of nodes. Each is a value that never changes, in memory without gaps, and
//! each reads earlier ones through strides. Which of them share memory is decided last.

use serde::{Deserialize, Serialize};
use stridewise_layout::OrderBy;
use stridewise_tensor::backend::Kernel;
use stridewise_tensor::{DType, OrPanic, Scalar, Strided};

/// A traced function, before or after any pass. It holds no tensor, and prints as a listing.
///
/// ```
/// # use stridewise_compile::compile;
/// let f = compile(|[x]| x.exp(), [&[2, 3]]);
/// assert_eq!(f.program().nodes()[1].label(), "exp.0 [2,3]{1,0}");
/// ```
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Node>", into = "Vec<Node>")]
pub struct Program {
    pub(crate) nodes: Vec<Node>,
}

/// One value, and how it is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// Such as `add.3`. No pass changes it.
    pub name: String,
    /// What makes it.
    pub op: Op,
    /// What that reads.
    pub inputs: Vec<Edge>,
    /// Its dtype.
    pub dtype: DType,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// Its axes from the fastest to the slowest: XLA's minor-to-major.
    pub order: Vec<usize>,
    /// Where it lives, once the last pass has said.
    #[serde(skip)]
    pub buffer: Option<usize>,
}

/// An earlier node's memory, seen through strides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edge {
    /// Its place in the list.
    pub node: usize,
    /// The shape that the reader sees, and where each element is.
    pub view: Strided,
}

/// What makes a node. Each number is that of a storage or an entry on the tape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// An argument.
    Input(usize),
    /// A tensor that the closure shares with the world outside, as it is when a run begins.
    Captured(usize),
    /// Values that the closure made, and if there is just one, that value.
    Constant(usize, Option<Scalar>),
    /// Random numbers, new at each run.
    Draw(usize),
    /// A transpose, slice, broadcast or reshape. It is a copy unless it is folded into strides.
    View,
    /// A copy that nobody asked for: its input is not in the order that is needed.
    Relayout,
    /// A kernel's result.
    Kernel(Kernel),
    /// The first input, after a kernel on the others has written to this region of it.
    Update(Kernel, Strided),
    /// A kernel of the user's, and which of its results this is. The first reads the operands and
    /// runs it, and the others read the first.
    Call(usize, usize),
    /// A look at values, which may stop the run.
    Check(usize),
    /// What the function returns.
    Output,
    /// What a captured tensor holds when the run ends.
    Store(usize),
}

impl Node {
    pub(crate) fn new(name: String, op: Op, dtype: DType, like: &Strided) -> Node {
        let mut order: Vec<usize> = (0..like.rank()).rev().collect();
        if !like.is_contiguous() {
            order.order_by(|&axis| (like.strides()[axis].abs(), like.shape()[axis] > 1));
        }
        let shape = like.shape().to_vec();
        Node { name, op, inputs: Vec::new(), dtype, shape, order, buffer: None }
    }

    /// Its shape and order, as strides.
    pub fn layout(&self) -> Strided {
        self.layout_in(&self.order)
    }

    pub(crate) fn layout_in(&self, order: &[usize]) -> Strided {
        Strided::dense(&self.shape, order.iter().copied()).or_panic()
    }

    /// How many elements it has.
    pub fn count(&self) -> u64 {
        self.shape.iter().map(|&length| length as u64).product()
    }

    /// How much memory they take.
    pub fn bytes(&self) -> u64 {
        self.count().saturating_mul(self.dtype.bytes() as u64)
    }

    /// Whether a run writes it, in memory of the compiler's choosing.
    pub fn is_computed(&self) -> bool {
        matches!(self.op, Op::View | Op::Relayout | Op::Kernel(_) | Op::Update(..) | Op::Call(..))
    }

    /// Whether [`Options::pin`](crate::Options::pin) can give it an order.
    pub fn can_be_pinned(&self) -> bool {
        !matches!(self.op, Op::Relayout | Op::Check(_) | Op::Store(_))
    }
}

impl Program {
    /// Its nodes, in the order in which they run.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// For each node, the last that needs it. What is returned is needed until the very end.
    pub fn last_uses(&self) -> Vec<usize> {
        let mut last: Vec<usize> = (0..self.nodes.len()).collect();
        for (place, node) in self.nodes.iter().enumerate() {
            let until = if node.op == Op::Output { self.nodes.len() } else { place };
            node.inputs.iter().for_each(|edge| last[edge.node] = last[edge.node].max(until));
        }
        last
    }

    /// How many bytes its results take, in all. Nodes that share a buffer count once.
    pub fn memory(&self) -> u64 {
        let mut sizes = vec![0; self.nodes.len()];
        let home = |place: usize| self.nodes[place].buffer.unwrap_or(place);
        for (place, node) in self.nodes.iter().enumerate() {
            match node.op {
                Op::Store(_) => sizes[home(place)] = 0,
                _ if node.is_computed() => {
                    sizes[home(place)] = node.bytes().max(sizes[home(place)])
                }
                _ => {}
            }
        }
        sizes.into_iter().fold(0, u64::saturating_add)
    }

    /// Drops the nodes that `is_kept` refuses. None of the others may read them.
    pub(crate) fn retain(&mut self, is_kept: &[bool]) {
        let mut places = Vec::new();
        for (mut node, &is_kept) in std::mem::take(&mut self.nodes).into_iter().zip(is_kept) {
            places.push(self.nodes.len());
            node.inputs.iter_mut().for_each(|edge| edge.node = places[edge.node]);
            if is_kept {
                self.nodes.push(node);
            }
        }
    }
}

impl From<Program> for Vec<Node> {
    fn from(program: Program) -> Vec<Node> {
        program.nodes
    }
}
