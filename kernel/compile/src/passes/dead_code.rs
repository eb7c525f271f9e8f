//! Going backwards from what the world can see, keep what that needs.

use crate::{Op, Program};

pub fn run(program: &mut Program) -> String {
    // A draw moves the generator on, so the numbers after it depend on it.
    let is_seen = |op: &Op| matches!(op, Op::Output | Op::Store(_) | Op::Check(_) | Op::Draw(_));
    let mut is_needed = Vec::from_iter(program.nodes.iter().map(|node| is_seen(&node.op)));
    for (place, node) in program.nodes.iter().enumerate().rev() {
        if is_needed[place] {
            node.inputs.iter().for_each(|edge| is_needed[edge.node] = true);
        }
    }
    program.retain_and_tell(&is_needed, "No result depends on these")
}
