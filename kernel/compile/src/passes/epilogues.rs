//! A bias, an activation or a residual sum becomes the last step of the matmul that it follows, so
//! the plain product never goes to memory.

use stridewise_tensor::backend::{Formula, Kernel, Term};

use super::fusion::{Fused, in_frame_of, is_only_reader};
use crate::{Node, Op};

/// `root`, an elementwise node, as the epilogue of its input number `slot`.
pub fn take_in(nodes: &[Node], root: usize, slot: usize, reads: &[usize]) -> Option<Node> {
    let (root, edge) = (&nodes[root], &nodes[root].inputs[slot]);
    let (product, Op::Kernel(Kernel::Formula(outer))) = (&nodes[edge.node], &root.op) else {
        return None;
    };
    let inner = match &product.op {
        Op::Kernel(Kernel::Matmul) => &[Term::Old][..],
        Op::Kernel(Kernel::MatmulThen(formula)) => &formula.terms,
        _ => return None,
    };
    // A parameter's update is better left to work in place, which a matmul cannot.
    let is_update = root
        .inputs
        .iter()
        .map(|it| &nodes[it.node])
        .any(|input| matches!(input.op, Op::Captured(_)) && input.count() == root.count());
    if is_update || !root.dtype.is_float() || !is_only_reader(root, edge, reads) {
        return None;
    }
    let root = in_frame_of(product, root, edge)?;
    let (factors, others) = product.inputs.split_at(2);
    let Fused { terms, inputs } = Fused::of([&outer.terms, inner], &root.inputs, slot, others)?;
    let (op, inputs) =
        (Op::Kernel(Kernel::MatmulThen(Formula { terms })), [factors, &inputs].concat());
    (inputs.len() <= Formula::MAX_INPUTS).then_some(Node { op, inputs, ..root })
}
