//! A TpuGraphs file, array by array: its nodes, its edges, where it may choose, and what one run chose.

use stridewise_layout::{Error, Result};
use stridewise_xla::{Choice, TpuGraph, TpuNode};

use super::{Row, Sheet, Tone};
use crate::text::{counted, joined};

pub const LEGEND: &str = "Click a node to open its layout. Its number is its row in node_feat, and \
    the bar in it is its count of elements.";

pub(super) fn sheets(graph: &TpuGraph, run: usize) -> Result<Vec<Sheet>> {
    graph.check()?;
    let choices = graph.configurations.get(&run).ok_or_else(|| {
        Error::new(format!("the layouts of run {run} have not been read"))
            .note("name the runs that you want in TpuGraph::open, or drop the file here again")
    })?;
    Ok(vec![nodes(graph), edges(graph), configurable(graph), decoded(graph, run, choices)])
}

fn shape_of(node: &TpuNode, order: &[usize]) -> String {
    match &*node.dtype {
        "tuple" | "token" => node.dtype.clone(),
        dtype if order.is_empty() => format!("{dtype}[{}]", joined(&node.shape, ",")),
        dtype => format!("{dtype}[{}]{{{}}}", joined(&node.shape, ","), joined(order, ",")),
    }
}

/// A sheet whose rows have no words yet.
fn blank(graph: &TpuGraph, tab: &str, headline: String, note: &str) -> Sheet {
    let row = |(number, node): (usize, &TpuNode)| Row {
        name: format!("{}.{number}", node.opcode),
        shape: shape_of(node, &node.order),
        weight: node.shape.iter().map(|&length| length as f64).product(),
        ..Row::default()
    };
    let mut rows = Vec::from_iter(graph.nodes.iter().enumerate().map(row));
    graph.edge_index.iter().for_each(|&[consumer, producer]| rows[consumer].inputs.push(producer));
    Sheet { tab: tab.to_owned(), headline, note: note.to_owned(), rows }
}

fn nodes(graph: &TpuGraph) -> Sheet {
    let headline = format!("node_opcode and node_feat: {}", counted(graph.nodes.len(), "node"));
    let note = "Columns 21 to 26 of node_feat hold a node's lengths, and 134 to 139 its order from \
        minor to major. Both are padded with 0.";
    let mut sheet = blank(graph, "nodes", headline, note);
    for (number, (row, node)) in sheet.rows.iter_mut().zip(&graph.nodes).enumerate() {
        row.detail = format!("{}{}", node.dtype, if node.is_root { ", a root" } else { "" });
        row.facts = format!("Node {number} is a {} that gives {}.", node.opcode, row.shape);
    }
    sheet
}

fn edges(graph: &TpuGraph) -> Sheet {
    let headline = format!("edge_index: {}", counted(graph.edge_index.len(), "row"));
    let note = "A row [u, v] says that node u consumes the result of node v, so it reads against \
        the arrows. It is no ordering: the nodes are numbered in order already.";
    let mut sheet = blank(graph, "edges", headline, note);
    for (number, row) in sheet.rows.iter_mut().enumerate() {
        let pairs = Vec::from_iter(row.inputs.iter().map(|input| format!("[{number}, {input}]")));
        row.detail = pairs.join(" ");
        row.facts = match pairs.len() {
            0 => format!("Node {number} consumes nothing, so no row of edge_index begins with it."),
            count => format!("Node {number} consumes {}: {}", counted(count, "result"), row.detail),
        };
    }
    sheet
}

fn configurable(graph: &TpuGraph) -> Sheet {
    let headline = format!("node_config_ids: {}", counted(graph.node_config_ids.len(), "node"));
    let note = "Only these nodes' layouts may be chosen. Entry [j, k] of node_config_feat is for \
        node node_config_ids[k] in run j, and not for node k.";
    let mut sheet = unconfigured(blank(graph, "configurable", headline, note));
    for (k, &number) in graph.node_config_ids.iter().enumerate() {
        let row = &mut sheet.rows[number];
        (row.tone, row.detail) = (Tone::Chosen, format!("node_config_ids[{k}] = {number}"));
        row.facts = format!("In run j, node {number} is configured by node_config_feat[j, {k}].");
    }
    sheet
}

fn unconfigured(mut sheet: Sheet) -> Sheet {
    for (number, row) in sheet.rows.iter_mut().enumerate() {
        row.facts = format!("Node {number} is not in node_config_ids. The compiler lays it out.");
    }
    sheet
}

fn decoded(graph: &TpuGraph, run: usize, choices: &[Choice]) -> Sheet {
    let (times, own) = (&graph.config_runtime, graph.config_runtime[run]);
    let headline = format!(
        "Run {run} took {:.3} ms, and {} of the {} took less",
        own as f64 / 1e6,
        times.iter().filter(|&&time| time < own).count(),
        times.len(),
    );
    let note = "Each entry is three orders of six slots, padded with -1: for the result, the input \
        and a convolution's kernel. All -1 leaves it to the compiler.";
    let mut sheet = unconfigured(blank(graph, "one run", headline, note));
    for (k, (&number, choice)) in graph.node_config_ids.iter().zip(choices).enumerate() {
        let orders = [("out", &choice.output), ("in", &choice.input), ("kernel", &choice.kernel)];
        let given = orders.into_iter().filter(|(_, order)| !order.is_empty());
        let given =
            Vec::from_iter(given.map(|(name, order)| format!("{name} {{{}}}", joined(order, ","))));
        let (row, slots) = (&mut sheet.rows[number], choice.encode());
        row.tone = Tone::Chosen;
        row.detail = if given.is_empty() { "left to the compiler".into() } else { given.join(" ") };
        let lists = joined(slots.chunks(TpuNode::MAX_RANK).map(|list| joined(list, ",")), " | ");
        row.facts = format!("node_config_feat[{run}, {k}] is {lists}: {}.", row.detail);
        if !choice.output.is_empty() {
            row.shape = shape_of(&graph.nodes[number], &choice.output);
        }
    }
    sheet
}
