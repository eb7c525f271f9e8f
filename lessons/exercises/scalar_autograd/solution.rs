use crate::backpropagate::backpropagate;
use crate::local_slopes::apply;
use crate::topological_order::topological_order;

/// A record of a computation, built from your three earlier answers. A node is an index into both
/// lists.
#[derive(Default)]
pub struct Tape {
    pub values: Vec<f64>,
    /// Each node's inputs, with the node's local derivative with respect to each.
    pub edges: Vec<Vec<(usize, f64)>>,
}

impl Tape {
    /// Adds a number that depends on no other, and returns its node.
    pub fn leaf(&mut self, value: f64) -> usize {
        self.values.push(value);
        self.edges.push(Vec::new());
        self.values.len() - 1
    }

    /// Adds the result of an op on some earlier nodes, and returns its node.
    pub fn op(&mut self, op: &str, inputs: &[usize]) -> usize {
        // begin answer
        let arguments: Vec<f64> = inputs.iter().map(|&input| self.values[input]).collect();
        let (value, derivatives) = apply(op, &arguments);
        let node = self.leaf(value);
        self.edges[node] = inputs.iter().copied().zip(derivatives).collect();
        node
        // end answer
    }

    /// The derivative of `result`, which need not be the last node, with respect to every node.
    pub fn gradients(&self, result: usize) -> Vec<f64> {
        // begin answer
        let inputs: Vec<Vec<usize>> =
            self.edges.iter().map(|own| own.iter().map(|edge| edge.0).collect()).collect();
        backpropagate(&self.edges, &topological_order(&inputs, result))
        // end answer
    }
}
