use judge::*;

use super::answer;

fn needs(inputs: &[Vec<usize>], user: usize, node: usize) -> bool {
    user == node || inputs[user].iter().any(|&input| needs(inputs, input, node))
}

pub fn check(case: &mut Case) -> Verdict {
    let inputs = case.graph(1..=7);
    let results = Vec::from_iter(
        (0..case.between(1..=2)).map(|_| inputs.len() - 1 - case.below(inputs.len().min(3))),
    );
    let want =
        (0..inputs.len()).map(|node| results.iter().any(|&result| needs(&inputs, result, node)));
    same(call!(case, live_nodes(&inputs, &results)), Vec::from_iter(want))
}
