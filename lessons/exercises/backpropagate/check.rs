use judge::*;

use super::answer;

/// The definition: a sum over all paths, of the product of the slopes on each.
fn along_paths(edges: &[Vec<(usize, f64)>], from: usize, to: usize) -> f64 {
    let through = |&(input, slope): &(usize, f64)| slope * along_paths(edges, input, to);
    if from == to { 1.0 } else { edges[from].iter().map(through).sum() }
}

pub fn check(case: &mut Case) -> Verdict {
    let earlier = case.graph(1..=6);
    let mut order = case.order(earlier.len());
    let mut edges = vec![Vec::new(); order.len()];
    for (&node, own) in order.iter().zip(earlier) {
        edges[node]
            .extend(own.into_iter().map(|input| (order[input], case.pick(&[2.0, 3.0, -1.0, 0.5]))));
    }
    if order.len() > 1 && case.one_in(4) {
        order.pop();
    }
    let want = Vec::from_iter(
        (0..edges.len()).map(|node| along_paths(&edges, order[order.len() - 1], node)),
    );
    close(call!(case, backpropagate(&edges, &order)), want)
}
