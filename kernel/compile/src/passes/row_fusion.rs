//! A reduction along the last axis joins the elementwise ops before and after it. A row is then read
//! from memory once, and a norm that a user has written out is one kernel.

use stridewise_tensor::backend::{Formula, Kernel, Term};

use super::fusion::{Fused, in_frame_of, is_only_reader, seen_through, terms_of};
use crate::rebase::agree;
use crate::{Edge, Node, Op};

/// A kernel keeps whole rows in the cache, and does not share one among threads.
const LONGEST_ROW: usize = 1 << 16;

/// `root` with its input number `slot` inside it, if either of the two reduces rows.
pub fn take_in(nodes: &[Node], root: usize, slot: usize, reads: &[usize]) -> Option<Node> {
    let (mut root, edge) = (nodes[root].clone(), nodes[root].inputs[slot].clone());
    let source = &nodes[edge.node];
    let is_ours_alone = is_only_reader(&root, &edge, reads) || source.inputs.is_empty();
    if !(is_ours_alone && root.dtype.is_float() && root.layout().is_contiguous()) {
        return None;
    }
    let outer = of_rows(&root).or_else(|| terms_of(&root, nodes))?;
    let (inner, sources) = match of_rows(source) {
        Some(inner) => {
            let frame = source.inputs[0].view.shape();
            let has_same_rows =
                source.layout().broadcast_to(frame).is_ok_and(|whole| agree(&edge.view, &whole));
            if !has_same_rows {
                root = in_frame_of(source, &root, &edge).filter(|_| of_rows(&root).is_none())?;
                for input in &mut root.inputs {
                    input.view = input.view.broadcast_to(frame).ok()?;
                }
            }
            (inner, source.inputs.clone())
        }
        None => {
            of_rows(&root)?;
            // A term that is the same all along a row is computed once for each.
            let (&length, &stride) = edge.view.shape().last().zip(edge.view.strides().last())?;
            let computed = edge.view.count() / if stride == 0 { length as u64 } else { 1 };
            if computed > source.count() && !source.inputs.is_empty() {
                return None;
            }
            let sources = source.inputs.iter().map(|input| seen_through(&edge, source, input));
            (terms_of(source, nodes)?, sources.collect::<Option<_>>()?)
        }
    };
    let Fused { terms, inputs } = Fused::of([&outer, &inner], &root.inputs, slot, &sources)?;
    // Across its rows, a transposed input is quicker for the reduction's own kernel.
    let is_along = |input: &Edge| matches!(input.view.strides(), [.., -1..=1]);
    let op = Op::Kernel(Kernel::Rows(Formula { terms }));
    (!inputs.is_empty() && inputs.iter().all(is_along)).then_some(Node { op, inputs, ..root })
}

/// The terms of a node that reduces rows.
fn of_rows(node: &Node) -> Option<Vec<Term>> {
    let input = &node.inputs.first()?.view;
    let ((&length, rows), (&width, kept)) = (input.shape().split_last()?, node.shape.split_last()?);
    let suits = (2..=LONGEST_ROW).contains(&length) && rows == kept && !input.is_empty();
    match &node.op {
        Op::Kernel(Kernel::Rows(formula)) if suits => Some(formula.terms.clone()),
        &Op::Kernel(Kernel::Reduce(op)) if suits && width == 1 => {
            Some(vec![Term::Input(0), Term::Reduce(op, 0)])
        }
        _ => None,
    }
}
