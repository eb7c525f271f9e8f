use judge::*;

use super::answer;

/// The other way round: perturb one node, and carry the change forwards to the result.
fn forwards(edges: &[Vec<(usize, f64)>], order: &[usize], perturbed: usize) -> f64 {
    let mut changes = vec![0.0; edges.len()];
    for &node in order {
        let passed_on: f64 =
            edges[node].iter().map(|&(input, derivative)| derivative * changes[input]).sum();
        changes[node] = if node == perturbed { 1.0 } else { passed_on };
    }
    changes[order[order.len() - 1]]
}

pub fn check(case: &mut Case) -> Verdict {
    let earlier = case.any_graph(1..=6);
    let mut order = case.order(earlier.len());
    let mut edges = vec![Vec::new(); order.len()];
    for (&node, own) in order.iter().zip(earlier) {
        edges[node]
            .extend(own.into_iter().map(|input| (order[input], case.pick(&[2.0, 3.0, -1.0, 0.5]))));
    }
    if order.len() > 1 && case.one_in(4) {
        order.pop();
    }
    let want = Vec::from_iter((0..edges.len()).map(|node| forwards(&edges, &order, node)));
    close(call!(case, backpropagate(&edges, &order)), want)
}
