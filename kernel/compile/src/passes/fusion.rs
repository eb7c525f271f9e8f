//! An elementwise node takes in the elementwise nodes that only it reads. Their values then pass
//! through registers or the cache, and are never written to memory.

use stridewise_tensor::backend::{Formula, Kernel, Term};
use stridewise_tensor::{DType, ZipOp};

use super::Options;
use crate::rebase::{agree, rebase};
use crate::{Edge, Node, Op, Program};

/// A formula and what it reads.
#[derive(Default)]
struct Fused {
    terms: Vec<Term>,
    inputs: Vec<Edge>,
}

pub fn run(program: &mut Program, options: &Options) -> String {
    let nodes = &mut program.nodes;
    let mut reads = vec![0; nodes.len()];
    nodes.iter().flat_map(|node| &node.inputs).for_each(|edge| reads[edge.node] += 1);
    let mut is_kept = vec![true; nodes.len()];
    // Each node tries its inputs in turn. A merge gives it new ones, so it then starts again.
    for merge in [skip_bool, take_in] {
        for root in (0..nodes.len()).rev() {
            let mut slot = 0;
            while is_kept[root] && slot < nodes[root].inputs.len() {
                let source = nodes[root].inputs[slot].node;
                let merged = merge(nodes, root, slot, &reads);
                let Some(Fused { terms, inputs }) =
                    merged.filter(|_| !options.is_pinned(&nodes[source]))
                else {
                    slot += 1;
                    continue;
                };
                inputs.iter().for_each(|edge| reads[edge.node] += 1);
                nodes[root].inputs.iter().for_each(|edge| reads[edge.node] -= 1);
                (nodes[root].op, nodes[root].inputs) =
                    (Op::Kernel(Kernel::Formula(Formula { terms })), inputs);
                if reads[source] == 0 {
                    is_kept[source] = false;
                    nodes[source].inputs.iter().for_each(|edge| reads[edge.node] -= 1);
                }
                slot = 0;
            }
        }
    }
    program.retain_and_tell(&is_kept, "These are computed inside their readers")
}

/// `root` with the formula of its input number `slot` inside it, if that saves work.
fn take_in(nodes: &[Node], root: usize, slot: usize, reads: &[usize]) -> Option<Fused> {
    let (root, edge) = (&nodes[root], &nodes[root].inputs[slot]);
    let source = &nodes[edge.node];
    let (outer, inner) = (terms_of(root, nodes)?, terms_of(source, nodes)?);
    let is_same = |other: &Edge| other.node == edge.node && agree(&other.view, &edge.view);
    // Otherwise some element would be computed more than once.
    let is_ours_alone = root.inputs.iter().filter(|it| is_same(it)).count() == reads[edge.node]
        && edge.view.count() <= source.count();
    if !(is_ours_alone || source.inputs.is_empty()) {
        return None;
    }
    let sources = source.inputs.iter().map(|input| seen_through(edge, source, input));
    let sources: Vec<Edge> = sources.collect::<Option<_>>()?;
    let mut fused = Fused::default();
    fused.append(&outer, |fused, number| match is_same(&root.inputs[number]) {
        true => fused.append(&inner, |fused, number| fused.read(&sources[number])),
        false => fused.read(&root.inputs[number]),
    });
    (fused.inputs.len() <= Formula::MAX_INPUTS && fused.terms.len() <= Formula::MAX_TERMS)
        .then_some(fused)
}

/// A mask is made as numbers, cast to `bool`, and cast back to be used. A formula has one type, so
/// the two casts become `≠ 0`.
fn skip_bool(nodes: &[Node], root: usize, slot: usize, _: &[usize]) -> Option<Fused> {
    let (root, edge) = (&nodes[root], &nodes[root].inputs[slot]);
    let (mask, cast) = (&nodes[edge.node], Op::Kernel(Kernel::Copy));
    let is_round_trip = root.op == cast
        && mask.op == cast
        && mask.dtype == DType::Bool
        && root.dtype.has_arithmetic()
        && nodes[mask.inputs[0].node].dtype == root.dtype;
    if !is_round_trip {
        return None;
    }
    let numbers = seen_through(edge, mask, &mask.inputs[0])?;
    let terms = vec![Term::Input(0), Term::Constant(0.into()), Term::Zip(ZipOp::NotEqual, 0, 1)];
    Some(Fused { terms, inputs: vec![numbers] })
}

/// The elements of `input`, which `source` reads, that lie behind those that `edge` sees of it.
fn seen_through(edge: &Edge, source: &Node, input: &Edge) -> Option<Edge> {
    Some(Edge { node: input.node, view: rebase(&edge.view, &source.layout(), &input.view)? })
}

fn terms_of(node: &Node, nodes: &[Node]) -> Option<Vec<Term>> {
    let keeps_type =
        || node.dtype.has_arithmetic() && nodes[node.inputs[0].node].dtype == node.dtype;
    match &node.op {
        Op::Kernel(Kernel::Formula(formula)) => Some(formula.terms.clone()),
        Op::View | Op::Kernel(Kernel::Copy) if keeps_type() => Some(vec![Term::Input(0)]),
        Op::Constant(_, Some(number)) => Some(vec![Term::Constant(*number)]),
        _ => None,
    }
}

impl Fused {
    /// Adds a formula, and gives the place of its result. `input` gives that of each of its inputs.
    fn append(
        &mut self,
        terms: &[Term],
        mut input: impl FnMut(&mut Fused, usize) -> usize,
    ) -> usize {
        let mut places: Vec<usize> = Vec::new();
        for &term in terms {
            places.push(match term {
                Term::Input(number) => input(self, number),
                Term::Map(op, x) => self.place_of(Term::Map(op, places[x])),
                Term::Zip(op, a, b) => self.place_of(Term::Zip(op, places[a], places[b])),
                other => self.place_of(other),
            });
        }
        places[places.len() - 1]
    }

    fn read(&mut self, edge: &Edge) -> usize {
        let known =
            self.inputs.iter().position(|it| it.node == edge.node && agree(&it.view, &edge.view));
        let number = known.unwrap_or_else(|| {
            self.inputs.push(edge.clone());
            self.inputs.len() - 1
        });
        self.place_of(Term::Input(number))
    }

    /// A term that is there already is not computed twice. 0 and -0 are equal, but not the same.
    fn place_of(&mut self, term: Term) -> usize {
        let is_same = |other: &Term| match (*other, term) {
            (Term::Constant(a), Term::Constant(b)) => String::from(a) == String::from(b),
            _ => *other == term,
        };
        self.terms.iter().position(is_same).unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }
}
