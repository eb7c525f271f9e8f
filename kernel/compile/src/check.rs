//! A program may come from a link that somebody has edited. This is all that the passes rely on.

use stridewise_tensor::backend::{Formula, Kernel, Term};
use stridewise_tensor::{Error, Result, Strided};

use crate::{Node, Op, Program};

impl TryFrom<Vec<Node>> for Program {
    type Error = Error;

    fn try_from(nodes: Vec<Node>) -> Result<Program> {
        for (place, node) in nodes.iter().enumerate() {
            check(node, &nodes[..place]).map_err(|error| error.during(&node.name))?;
        }
        Ok(Program { nodes })
    }
}

fn check(node: &Node, earlier: &[Node]) -> Result<()> {
    Strided::dense(&node.shape, node.order.iter().copied())?;
    let fits = |view: &Strided, node: &Node| view.storage_needed() <= node.count();
    let has_values = |node: &&Node| !matches!(node.op, Op::Check(_) | Op::Output | Op::Store(_));
    let are_present = node.inputs.iter().all(|edge| {
        earlier.get(edge.node).filter(has_values).is_some_and(|source| fits(&edge.view, source))
    });
    let alike = node.inputs.iter().take_while(|edge| edge.view.shape() == node.shape).count();
    let count = node.inputs.len();
    let suit_the_op = match &node.op {
        Op::Input(_) | Op::Captured(_) | Op::Constant(..) | Op::Draw(_) => count == 0,
        Op::Kernel(Kernel::Formula(formula)) => {
            alike == count
                && is_sound(formula, count)
                && !formula.reduces()
                && !formula.terms.contains(&Term::Old)
        }
        Op::Kernel(Kernel::Rows(formula)) => {
            let frame = node.inputs.first().map_or(&[][..], |edge| edge.view.shape());
            let is_framed = node.inputs.iter().all(|edge| edge.view.shape() == frame);
            is_framed
                && !frame.is_empty()
                && frame.len() == node.shape.len()
                && node.layout().broadcast_to(frame).is_ok()
                && is_sound(formula, count)
                && !formula.terms.contains(&Term::Old)
        }
        Op::Kernel(Kernel::MatmulThen(formula)) => {
            let others =
                node.inputs.get(2..).filter(|_| node.shape.len() >= 2 && !formula.reduces());
            others.is_some_and(|others| {
                others.iter().all(|edge| edge.view.shape() == node.shape)
                    && is_sound(formula, others.len())
            })
        }
        Op::Kernel(Kernel::Matmul) => count == 2 && node.shape.len() >= 2,
        Op::Kernel(Kernel::Reduce(_) | Kernel::Gather(_) | Kernel::Fused(_)) | Op::Call(..) => {
            count > 0
        }
        Op::Update(_, region) => alike > 0 && fits(region, node),
        Op::View | Op::Relayout | Op::Kernel(_) | Op::Check(_) | Op::Output | Op::Store(_) => {
            (count, alike) == (1, 1)
        }
    };
    match are_present && suit_the_op {
        true => Ok(()),
        false => Err(Error::new("its inputs do not fit it")),
    }
}

fn is_sound(formula: &Formula, inputs: usize) -> bool {
    let is_known = |(place, &term): (usize, &Term)| match term {
        Term::Input(number) => number < inputs,
        _ => term.uses().all(|used| used < place),
    };
    (1..=Formula::MAX_TERMS).contains(&formula.terms.len())
        && formula.terms.iter().enumerate().all(is_known)
}
