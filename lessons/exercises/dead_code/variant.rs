pub fn live_nodes(inputs: &[Vec<usize>], results: &[usize]) -> Vec<bool> {
    let (mut is_live, mut pending) = (vec![false; inputs.len()], results.to_vec());
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_live[node], true) {
            pending.extend(&inputs[node]);
        }
    }
    is_live
}
