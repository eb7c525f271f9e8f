/// `edges[node]` lists that node's inputs, each with the local derivative of the node with respect
/// to that input. `order` has every node after its inputs, and ends with the result. Return the
/// derivative of the result with respect to each node, or 0 for a node that is not in `order`.
pub fn backpropagate(edges: &[Vec<(usize, f64)>], order: &[usize]) -> Vec<f64> {
    // begin answer
    let mut gradients = vec![0.0; edges.len()];
    gradients[order[order.len() - 1]] = 1.0;
    for &node in order.iter().rev() {
        for &(input, derivative) in &edges[node] {
            gradients[input] += gradients[node] * derivative;
        }
    }
    gradients
    // end answer
}
