//! From a tape, on which kernels write to storages, to a program, in which no value changes.
//!
//! Each storage is followed by the node that holds what it now contains, at the same offsets. A
//! write makes a new such node, and the old one stays for those who have read it.

use std::collections::HashMap;

use stridewise_layout::OrderBy;
use stridewise_tensor::tape::{Entry, Place, Tape, Traced};
use stridewise_tensor::{DType, Error, Result, Scalar, Strided, Tensor, ZipOp};
use stridewise_tensor::{
    attempt,
    backend::{Formula, Kernel, Term},
};

use crate::listing::{kind_of_kernel, kind_of_view};
use crate::rebase::agree;
use crate::{Edge, Node, Op, Program};

struct Builder<'a> {
    tape: &'a Tape,
    nodes: Vec<Node>,
    current: Vec<Option<usize>>,
    counts: HashMap<&'static str, usize>,
}

/// The first `inputs` storages on the tape are the function's arguments, of these shapes.
pub fn program_of(tape: &Tape, inputs: &[(DType, Vec<usize>)]) -> Result<Program> {
    let current = vec![None; tape.storages.len()];
    let mut builder = Builder { tape, nodes: Vec::new(), current, counts: HashMap::new() };
    for (number, (dtype, shape)) in inputs.iter().enumerate() {
        let node =
            builder.numbered("input", Op::Input(number), *dtype, &Strided::row_major(shape)?);
        builder.current[number] = Some(builder.push(node, Vec::new()));
    }
    for (number, entry) in tape.entries.iter().enumerate() {
        builder.follow(number, entry)?;
    }
    if let Some(number) = (0..inputs.len()).find(|&it| builder.current[it] != Some(it)) {
        return Err(Error::new(format!("the function writes to its input {number}")).note(
            "return the new value, or capture the tensor in the closure and change it there",
        ));
    }
    for place in &tape.outputs {
        let (edge, like) = (builder.read(place)?, Strided::dense_like([&place.layout])?);
        let node =
            builder.numbered("output", Op::Output, tape.storages[place.storage].dtype, &like);
        builder.push(node, vec![edge]);
    }
    for (storage, traced) in tape.storages.iter().enumerate().filter(|(_, it)| it.is_shared) {
        if let Some(last) = builder.current[storage].filter(|&it| builder.nodes[it].is_computed()) {
            let view = builder.nodes[last].layout();
            let node = builder.numbered("store", Op::Store(storage), traced.dtype, &view);
            builder.push(node, vec![Edge { node: last, view }]);
        }
    }
    Ok(Program { nodes: builder.nodes })
}

/// Where an op went wrong, from the tape of those before it.
pub fn whereabouts(tape: &Tape) -> String {
    let number = tape.entries.len();
    match tape.entries.last() {
        Some(Entry::Kernel(kernel, out, _)) => {
            let name = format!("{}.{}", kind_of_kernel(kernel), number - 1);
            let last = Node::new(name, Op::View, DType::F32, &out.layout).label();
            format!("this is node {number} of the function being compiled, after {last}")
        }
        _ => format!("this is node {number} of the function being compiled"),
    }
}

impl Builder<'_> {
    fn follow(&mut self, number: usize, entry: &Entry) -> Result<()> {
        let (tape, name) = (self.tape, |kind: &str| format!("{kind}.{number}"));
        let dtype = |place: &Place| tape.storages[place.storage].dtype;
        match entry {
            Entry::Draw(_, out) => {
                let node = Node::new(name("random"), Op::Draw(number), dtype(out), &out.layout);
                self.current[out.storage] = Some(self.push(node, Vec::new()));
            }
            Entry::Check(_, seen) => {
                let node = Node::new(name("check"), Op::Check(number), dtype(seen), &seen.layout);
                let edge = self.read(seen)?;
                self.push(node, vec![edge]);
            }
            Entry::Call { name: kind, operands, results, .. } => {
                let mut edges =
                    operands.iter().map(|it| self.read(it)).collect::<Result<Vec<_>>>()?;
                for (result, out) in results.iter().enumerate() {
                    let name =
                        if result == 0 { name(kind) } else { name(&format!("{kind}_{result}")) };
                    let node = Node::new(name, Op::Call(number, result), dtype(out), &out.layout);
                    let node = self.push(node, edges.clone());
                    if result == 0 {
                        edges = vec![Edge { node, view: out.layout.clone() }];
                    }
                    self.current[out.storage] = Some(node);
                }
            }
            Entry::Kernel(kernel, out, inputs) => {
                let mut edges = Vec::new();
                let (op, frame) = match as_value(kernel).filter(|_| self.is_whole(out)) {
                    Some((value, reads_old)) => {
                        edges.extend(reads_old.then(|| self.read(out)).transpose()?);
                        (Op::Kernel(value), out.layout.clone())
                    }
                    None => {
                        let base = self.holder(out)?;
                        edges.push(Edge { node: base, view: self.nodes[base].layout() });
                        (Op::Update(kernel.clone(), out.layout.clone()), edges[0].view.clone())
                    }
                };
                for input in inputs {
                    edges.push(self.read(input)?);
                }
                let kind = match (&op, kernel) {
                    (Op::Update(..), Kernel::Copy) => "assign",
                    (_, Kernel::Copy) if dtype(&inputs[0]) != dtype(out) => "cast",
                    _ => kind_of_kernel(kernel),
                };
                let node = Node::new(name(kind), op, dtype(out), &frame);
                self.current[out.storage] = Some(self.push(node, edges));
            }
        }
        Ok(())
    }

    fn is_whole(&self, Place { storage, layout }: &Place) -> bool {
        layout.count() == self.tape.storages[*storage].length as u64 && layout.start() == 0
    }

    /// An edge to a node that is exactly `place`. If none is, a view is made.
    fn read(&mut self, place: &Place) -> Result<Edge> {
        let (node, view) = (self.holder(place)?, place.layout.clone());
        let source = &self.nodes[node];
        if agree(&view, &source.layout()) {
            return Ok(Edge { node, view });
        }
        let (kind, plain) = (kind_of_view(&view, source), Strided::row_major(view.shape())?);
        let seen = self.numbered(kind, Op::View, source.dtype, &plain);
        Ok(Edge { node: self.push(seen, vec![Edge { node, view }]), view: plain })
    }

    /// The node that holds a storage's contents. One from outside gets its node at first sight.
    fn holder(&mut self, Place { storage, layout }: &Place) -> Result<usize> {
        if let Some(node) = self.current[*storage] {
            return Ok(node);
        }
        let traced = &self.tape.storages[*storage];
        let (kind, op) = match traced.is_shared {
            true => ("captured", Op::Captured(*storage)),
            false => ("constant", Op::Constant(*storage, only_number(traced)?)),
        };
        let node = self.numbered(kind, op, traced.dtype, &likely_shape(layout, traced.length)?);
        let node = self.push(node, Vec::new());
        Ok(*self.current[*storage].insert(node))
    }

    /// A node that is no entry on the tape is numbered among its own kind.
    fn numbered(&mut self, kind: &'static str, op: Op, dtype: DType, like: &Strided) -> Node {
        let count = self.counts.entry(kind).or_default();
        *count += 1;
        Node::new(format!("{kind}.{}", *count - 1), op, dtype, like)
    }

    fn push(&mut self, node: Node, inputs: Vec<Edge>) -> usize {
        self.nodes.push(Node { inputs, ..node });
        self.nodes.len() - 1
    }
}

/// The kernel as one that only makes a value, with every elementwise one as a formula, and whether
/// what was there before becomes its first input.
fn as_value(kernel: &Kernel) -> Option<(Kernel, bool)> {
    use Term::{Constant, Input, Map, Old, Zip};
    let terms = match *kernel {
        Kernel::Map(op) => vec![Input(0), Map(op, 0)],
        Kernel::Zip(op) | Kernel::ZipAssign(op) => vec![Input(0), Input(1), Zip(op, 0, 1)],
        Kernel::AddScaled(factor) => {
            let (scaled, sum) = (Zip(ZipOp::Mul, 1, 2), Zip(ZipOp::Add, 0, 3));
            vec![Input(0), Input(1), Constant(factor.into()), scaled, sum]
        }
        Kernel::ScatterAdd(_) => return None,
        Kernel::Formula(ref formula) if formula.terms.contains(&Old) => return None,
        Kernel::Copy
        | Kernel::Formula(_)
        | Kernel::Reduce(_)
        | Kernel::Rows(_)
        | Kernel::Matmul
        | Kernel::MatmulThen(_)
        | Kernel::Gather(_)
        | Kernel::Fused(_) => return Some((kernel.clone(), false)),
    };
    let reads_old = matches!(kernel, Kernel::ZipAssign(_) | Kernel::AddScaled(_));
    Some((Kernel::Formula(Formula { terms }), reads_old))
}

fn only_number(traced: &Traced) -> Result<Option<Scalar>> {
    let is_a_number = traced.length == 1 && traced.dtype.has_arithmetic();
    let number = |real: &Tensor| match real.dtype().is_float() {
        true => real.to_vec::<f64>()[0].into(),
        false => real.to_vec::<i64>()[0].into(),
    };
    attempt(|| traced.real.as_ref().filter(|_| is_a_number).map(number))
}

/// A storage has no shape. This undoes the transposes and broadcasts in the first view of it.
fn likely_shape(view: &Strided, length: usize) -> Result<Strided> {
    let mut axes = Vec::from_iter(view.moving_axes().filter(|&axis| view.strides()[axis] != 0));
    axes.order_by(|&axis| -view.strides()[axis].abs());
    let sorted = Vec::from_iter(axes.into_iter().map(|axis| view.shape()[axis]));
    let shape = if view.is_contiguous() && view.count() > 1 { view.shape() } else { &sorted };
    let frame = Strided::row_major(shape)?;
    if frame.count() == length as u64 { Ok(frame) } else { Strided::row_major(&[length]) }
}
