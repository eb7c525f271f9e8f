/// `edges[node]` lists that node's inputs, each with the slope of the node with respect to it.
/// `order` has every node after its inputs, and ends with the result. Give the derivative of the
/// result with respect to each node. It is 0 for one that is not in `order`.
pub fn backpropagate(edges: &[Vec<(usize, f64)>], order: &[usize]) -> Vec<f64> {
    // begin answer
    let mut gradients = vec![0.0; edges.len()];
    gradients[order[order.len() - 1]] = 1.0;
    for &node in order.iter().rev() {
        for &(input, slope) in &edges[node] {
            gradients[input] += gradients[node] * slope;
        }
    }
    gradients
    // end answer
}
