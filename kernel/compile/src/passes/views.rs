//! A kernel takes any strides, so a view need not be made: its readers look straight at its source.
//! The same goes for a copy, since no node ever changes.

use stridewise_tensor::backend::Kernel;

use super::Options;
use crate::rebase::rebase;
use crate::{Edge, Op, Program};

pub fn run(program: &mut Program, options: &Options) -> String {
    let nodes = &mut program.nodes;
    let mut readers = vec![Vec::new(); nodes.len()];
    for (place, node) in nodes.iter().enumerate() {
        (0..).zip(&node.inputs).for_each(|(slot, edge)| readers[edge.node].push((place, slot)));
    }
    let mut is_kept = vec![true; nodes.len()];
    for (place, readers) in readers.iter().enumerate() {
        let node = &nodes[place];
        let [from] = &node.inputs[..] else { continue };
        let source = &nodes[from.node];
        let is_needless = match node.op {
            Op::View => true,
            // A copy with several readers may be there to spare each of them a slow walk.
            Op::Kernel(Kernel::Copy) => {
                source.dtype == node.dtype && (readers.len() == 1 || source.count() == 1)
            }
            _ => false,
        };
        let redirect = |&(reader, slot): &(usize, usize)| {
            // By the time of the stores, a captured tensor may hold its new values.
            if matches!((&source.op, &nodes[reader].op), (Op::Captured(_), Op::Store(_))) {
                return None;
            }
            let view = rebase(&nodes[reader].inputs[slot].view, &node.layout(), &from.view)?;
            Some(Edge { node: from.node, view })
        };
        if is_needless
            && !options.is_pinned(node)
            && let Some(edges) = readers.iter().map(redirect).collect::<Option<Vec<_>>>()
        {
            readers.iter().zip(edges).for_each(|(&(at, slot), edge)| nodes[at].inputs[slot] = edge);
            is_kept[place] = false;
        }
    }
    program.retain_and_tell(&is_kept, "These are now only strides")
}
