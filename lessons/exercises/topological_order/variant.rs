pub fn topological_order(inputs: &[Vec<usize>], result: usize) -> Vec<usize> {
    let (mut order, mut stack) = (Vec::new(), vec![result]);
    while let Some(&node) = stack.last() {
        match inputs[node].iter().find(|input| !order.contains(*input)) {
            Some(&input) => stack.push(input),
            None => order.extend(stack.pop()),
        }
    }
    order
}
