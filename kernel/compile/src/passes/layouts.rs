//! An order of axes for each node, and a copy wherever a producer and a consumer disagree.
//!
//! Most kernels read and write any strides, and a poor order only makes them slow. But a reshape
//! needs the axes that it merges to be neighbours, a convolution needs row-major, and the caller
//! expects the strides that eager mode would give.

use stridewise_tensor::backend::Kernel;
use stridewise_tensor::{OrPanic, Strided};

use super::Options;
use super::search::{Table, cheapest};
use crate::rebase::{agree, rebase};
use crate::{Cost, Edge, Node, Op, Prices, Program};

/// With more axes than this, not every order is tried.
const MOST_AXES: usize = 4;

pub fn run(program: &mut Program, options: &Options, is_searching: bool) -> String {
    let choices =
        Vec::from_iter(program.nodes.iter().map(|node| match options.pins.get(&node.name) {
            Some(order) => vec![order.clone()],
            None if is_searching => orders_for(node),
            None => vec![node.order.clone()],
        }));
    let counts = Vec::from_iter(choices.iter().map(Vec::len));
    let (chosen, is_proven) =
        cheapest(&counts, tables(program, &choices, options.prices.unwrap_or_default()));
    let orders =
        Vec::from_iter(choices.iter().zip(&chosen).map(|(orders, &it)| orders[it].clone()));
    let changed =
        program.nodes.iter().zip(&orders).filter(|(node, new)| node.order != **new).count();
    let before = program.nodes.len();
    *program = arranged(program, &orders);
    let how = match (is_searching, is_proven) {
        (false, _) => "The search is off",
        (true, true) => "No assignment is cheaper",
        (true, false) => "The graph is too tangled to try every assignment",
    };
    format!("{how}. Orders changed: {changed}. Copies added: {}.", program.nodes.len() - before)
}

/// The orders that the search may give a node. Its own is the first, and so wins a tie.
pub fn orders_for(node: &Node) -> Vec<Vec<usize>> {
    let (moving, still): (Vec<usize>, Vec<usize>) =
        node.order.iter().partition(|&&axis| node.shape[axis] > 1);
    let is_free = node.can_be_pinned() && !matches!(node.op, Op::Input(_) | Op::Output);
    if !is_free || node.count() == 0 {
        return vec![node.order.clone()];
    }
    let mut orders = vec![moving.clone()];
    let places = if moving.len() > MOST_AXES { 1 } else { moving.len() };
    // Each round brings, in every order so far, each of the remaining axes to the next place.
    for place in 0..places {
        for number in 0..orders.len() {
            for other in place + 1..moving.len() {
                let mut order = orders[number].clone();
                order[place..=other].rotate_right(1);
                orders.push(order);
            }
        }
    }
    let others = orders.into_iter().skip(1).map(|order| [order, still.clone()].concat());
    [node.order.clone()].into_iter().chain(others).collect()
}

/// The program with these orders, and with the copies that they call for.
fn arranged(program: &Program, orders: &[Vec<usize>]) -> Program {
    let numbers =
        program.nodes.iter().filter_map(|it| it.name.rsplit('.').next()?.parse::<u32>().ok());
    let mut names =
        (numbers.max().map_or(0, u64::from) + 1..).map(|number| format!("copy.{number}"));
    let (mut nodes, mut places): (Vec<Node>, Vec<usize>) = (Vec::new(), Vec::new());
    let mut push_copy = |nodes: &mut Vec<Node>, mut copy: Node, source: usize| {
        (copy.name, copy.inputs[0].node) = (names.next().unwrap_or_default(), source);
        nodes.push(copy);
        nodes.len() - 1
    };
    for (place, order) in orders.iter().enumerate() {
        let (mut node, afterwards) = writing(&program.nodes[place], order);
        for slot in 0..node.inputs.len() {
            let source = node.inputs[slot].node;
            let (copies, view) = reading(program, (place, &node), slot, &orders[source]);
            let last =
                copies.into_iter().fold(places[source], |last, it| push_copy(&mut nodes, it, last));
            node.inputs[slot] = Edge { node: last, view };
        }
        nodes.push(node);
        let last = nodes.len() - 1;
        places.push(afterwards.map_or(last, |copy| push_copy(&mut nodes, copy, last)));
    }
    Program { nodes }
}

/// The cost of [`arranged`] as a sum of tables: one for each node, and one for each edge.
fn tables(program: &Program, choices: &[Vec<Vec<usize>>], prices: Prices) -> Vec<Table> {
    let copying = |copy: &Node, source: &Node| {
        Cost::of_writing(copy) + Cost::of_reading(copy, 0, &copy.inputs[0].view, source)
    };
    let mut tables = Vec::new();
    for (place, node) in program.nodes.iter().enumerate() {
        let ways = Vec::from_iter(choices[place].iter().map(|order| writing(node, order)));
        let own = ways.iter().map(|(node, afterwards)| {
            Cost::of_writing(node) + afterwards.iter().map(|copy| copying(copy, node)).sum()
        });
        tables.push(Table::new(
            &[(place, ways.len())],
            own.map(|cost| prices.picoseconds(cost)).collect(),
        ));
        for (slot, edge) in node.inputs.iter().enumerate() {
            let (source, orders) = (&program.nodes[edge.node], &choices[edge.node]);
            let pairs = orders.iter().flat_map(|order| ways.iter().map(move |way| (order, &way.0)));
            let costs = pairs.map(|(order, node)| {
                let (copies, view) = reading(program, (place, node), slot, order);
                let sources = [source].into_iter().chain(&copies);
                let copied: Cost =
                    copies.iter().zip(sources).map(|(it, from)| copying(it, from)).sum();
                prices.picoseconds(
                    copied + Cost::of_reading(node, slot, &view, copies.last().unwrap_or(source)),
                )
            });
            tables.push(Table::new(
                &[(place, ways.len()), (edge.node, orders.len())],
                costs.collect(),
            ));
        }
    }
    tables
}

/// The node as it makes its result in `order`, or if it cannot, as it was and then a copy.
fn writing(node: &Node, order: &[usize]) -> (Node, Option<Node>) {
    let (old, new) = (node.layout(), node.layout_in(order));
    let op = match &node.op {
        op if agree(&old, &new) => Some(op.clone()),
        Op::Captured(_)
        | Op::Constant(..)
        | Op::Draw(_)
        | Op::Kernel(Kernel::Fused(_) | Kernel::Rows(_)) => None,
        // The product of the transposes, the other way round, is the transpose of the product.
        Op::Kernel(Kernel::Matmul | Kernel::MatmulThen(_))
            if !(new.is_contiguous() || new.transpose(-2, -1).or_panic().is_contiguous()) =>
        {
            None
        }
        Op::Update(
            Kernel::Reduce(_)
            | Kernel::Rows(_)
            | Kernel::Matmul
            | Kernel::MatmulThen(_)
            | Kernel::Fused(_),
            _,
        ) => None,
        Op::Update(kernel, region) => {
            rebase(region, &old, &new).map(|it| Op::Update(kernel.clone(), it))
        }
        op => Some(op.clone()),
    };
    match op {
        Some(op) => (Node { op, order: order.to_vec(), ..node.clone() }, None),
        None => (node.clone(), Some(copy(node, old, order))),
    }
}

/// The copies through which a node gets its input number `slot`, now that this lies in `order`, and
/// its view of the last of them.
fn reading(
    program: &Program,
    (place, node): (usize, &Node),
    slot: usize,
    order: &[usize],
) -> (Vec<Node>, Strided) {
    let edge = &node.inputs[slot];
    let source = &program.nodes[edge.node];
    let (moved, mut copies) = (source.layout_in(order), Vec::new());
    let view = rebase(&edge.view, &source.layout(), &moved).unwrap_or_else(|| {
        copies.push(copy(source, moved, &source.order));
        edge.view.clone()
    });
    let wanted = match &node.op {
        Op::Kernel(Kernel::Fused(op)) | Op::Update(Kernel::Fused(op), _)
            if !(view.is_contiguous() || op.takes_any_strides()) =>
        {
            (0..view.rank()).rev().collect()
        }
        // The caller gets a whole buffer that nothing else has a claim on.
        Op::Output => {
            let is_rival =
                |other: &Node| other.op == Op::Output && other.inputs[0].node == edge.node;
            let is_unclaimed = source.is_computed() && !program.nodes[..place].iter().any(is_rival);
            let is_whole = view.count() == source.count() && agree(&view, &node.layout());
            if is_whole && (is_unclaimed || !copies.is_empty()) {
                return (copies, view);
            }
            node.order.clone()
        }
        _ => return (copies, view),
    };
    let last = copy(source, view, &wanted);
    let view = last.layout();
    copies.push(last);
    (copies, view)
}

/// A copy of `view` of `source`. It gets its name and its source's place when it joins a program.
fn copy(source: &Node, view: Strided, order: &[usize]) -> Node {
    let blank = Node::new(String::new(), Op::Relayout, source.dtype, &view);
    Node { inputs: vec![Edge { node: 0, view }], order: order.to_vec(), ..blank }
}
