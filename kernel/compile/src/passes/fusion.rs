//! An elementwise node takes in the elementwise nodes that only it reads. Their values then pass
//! through registers or the cache, and are never written to memory. `row_fusion.rs` and
//! `epilogues.rs` then do the same with reductions and matmuls.

use stridewise_tensor::backend::{Formula, Kernel, Term};
use stridewise_tensor::{DType, ZipOp};

use super::{Options, epilogues, row_fusion};
use crate::rebase::{agree, rebase};
use crate::{Edge, Node, Op, Program};

/// A formula and what it reads.
#[derive(Default)]
pub struct Fused {
    pub terms: Vec<Term>,
    pub inputs: Vec<Edge>,
}

/// Gives a node, by its place, with one of its inputs inside it. It is also told how often each is read.
type Merge = fn(&[Node], usize, usize, &[usize]) -> Option<Node>;

pub fn run(program: &mut Program, options: &Options) -> String {
    let nodes = &mut program.nodes;
    let (count, mut reads) = (nodes.len(), vec![0; nodes.len()]);
    nodes.iter().flat_map(|node| &node.inputs).for_each(|edge| reads[edge.node] += 1);
    let mut is_kept = vec![true; count];
    // Formulas grow backwards from their results, and the others forwards from a reduction or a matmul.
    let merges: [(Merge, bool); 4] = [
        (skip_bool, true),
        (take_in, true),
        (row_fusion::take_in, false),
        (epilogues::take_in, false),
    ];
    for (merge, is_backwards) in merges {
        for root in (0..count).map(|turn| if is_backwards { count - 1 - turn } else { turn }) {
            // Each node tries its inputs in turn. A merge gives it new ones, so it then starts again.
            let mut slot = 0;
            while is_kept[root] && slot < nodes[root].inputs.len() {
                let source = nodes[root].inputs[slot].node;
                let is_allowed = |merged: &Node| {
                    !options.is_pinned(&nodes[source])
                        && (is_backwards || !options.is_pinned(merged))
                };
                let Some(merged) = merge(nodes, root, slot, &reads).filter(is_allowed) else {
                    slot += 1;
                    continue;
                };
                merged.inputs.iter().for_each(|edge| reads[edge.node] += 1);
                nodes[root].inputs.iter().for_each(|edge| reads[edge.node] -= 1);
                nodes[root] = merged;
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
fn take_in(nodes: &[Node], root: usize, slot: usize, reads: &[usize]) -> Option<Node> {
    let (root, edge) = (&nodes[root], &nodes[root].inputs[slot]);
    let source = &nodes[edge.node];
    let (outer, inner) = (terms_of(root, nodes)?, terms_of(source, nodes)?);
    // Otherwise some element would be computed more than once.
    let is_ours_alone = is_only_reader(root, edge, reads) && edge.view.count() <= source.count();
    if !(is_ours_alone || source.inputs.is_empty()) {
        return None;
    }
    let sources = source.inputs.iter().map(|input| seen_through(edge, source, input));
    let sources: Vec<Edge> = sources.collect::<Option<_>>()?;
    Some(Fused::of([&outer, &inner], &root.inputs, slot, &sources)?.in_place_of(root))
}

/// Whether nothing reads the source of `edge` but `root`, through that very view.
pub fn is_only_reader(root: &Node, edge: &Edge, reads: &[usize]) -> bool {
    root.inputs.iter().filter(|it| is_same(it, edge)).count() == reads[edge.node]
}

fn is_same(one: &Edge, other: &Edge) -> bool {
    one.node == other.node && agree(&one.view, &other.view)
}

/// `root`, which is elementwise, in the shape of `source`, if `edge` only reshapes that. Its elements
/// stay at their offsets, so its readers need not know.
pub fn in_frame_of(source: &Node, root: &Node, edge: &Edge) -> Option<Node> {
    let (own, frame) = (root.layout(), source.layout());
    if !(agree(&edge.view, &own) && own.count() == frame.count() && frame.is_contiguous()) {
        return None;
    }
    let moved =
        |input: &Edge| Some(Edge { node: input.node, view: rebase(&frame, &own, &input.view)? });
    let inputs = root.inputs.iter().map(moved).collect::<Option<_>>()?;
    Some(Node { inputs, shape: source.shape.clone(), order: source.order.clone(), ..root.clone() })
}

/// A mask is made as numbers, cast to `bool`, and cast back to be used. A formula has one type, so
/// the two casts become `≠ 0`.
fn skip_bool(nodes: &[Node], root: usize, slot: usize, _: &[usize]) -> Option<Node> {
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
    Some(Fused { terms, inputs: vec![numbers] }.in_place_of(root))
}

/// The elements of `input`, which `source` reads, that lie behind those that `edge` sees of it.
pub fn seen_through(edge: &Edge, source: &Node, input: &Edge) -> Option<Edge> {
    Some(Edge { node: input.node, view: rebase(&edge.view, &source.layout(), &input.view)? })
}

pub fn terms_of(node: &Node, nodes: &[Node]) -> Option<Vec<Term>> {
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
    /// The `outer` terms, which read `inputs`, with the `inner` ones, which read `sources`, in place of
    /// input number `slot`. There is none if that would be too much for one kernel.
    pub fn of(
        [outer, inner]: [&[Term]; 2],
        inputs: &[Edge],
        slot: usize,
        sources: &[Edge],
    ) -> Option<Fused> {
        let mut fused = Fused::default();
        let result =
            fused.append(outer, |fused, number| match is_same(&inputs[number], &inputs[slot]) {
                true => fused.append(inner, |fused, number| fused.read(&sources[number])),
                false => fused.read(&inputs[number]),
            });
        // The result may be a term that was there already.
        fused.terms.truncate(result + 1);
        (fused.inputs.len() <= Formula::MAX_INPUTS && fused.terms.len() <= Formula::MAX_TERMS)
            .then_some(fused)
    }

    fn in_place_of(self, node: &Node) -> Node {
        let op = Op::Kernel(Kernel::Formula(Formula { terms: self.terms }));
        Node { op, inputs: self.inputs, ..node.clone() }
    }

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
                Term::Reduce(op, x) => self.place_of(Term::Reduce(op, places[x])),
                Term::Old | Term::Constant(_) => self.place_of(term),
            });
        }
        places[places.len() - 1]
    }

    fn read(&mut self, edge: &Edge) -> usize {
        let known = self.inputs.iter().position(|it| is_same(it, edge));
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
