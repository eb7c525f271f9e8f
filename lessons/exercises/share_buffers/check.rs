use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let inputs = case.graph(1..=8);
    let buffers = call!(case, share_buffers(&inputs));
    same(buffers.len(), inputs.len()).map_err(|it| it.about("the length of the list"))?;
    let fault =
        |what: String| Err(Failure::new(format!("It gave {buffers:?}. {what}.")).like(&what));
    let mut most_alive = 0;
    for step in 0..inputs.len() {
        let alive = Vec::from_iter((0..step).filter(|node| inputs[step..].concat().contains(node)));
        match alive.iter().find(|&&node| buffers[node] == buffers[step]) {
            Some(node) if inputs[step + 1..].concat().contains(node) => {
                return fault(format!("Node {step} overwrites node {node}, which is read later"));
            }
            Some(node) => return fault(format!("Node {step} overwrites its own input {node}")),
            None => most_alive = most_alive.max(alive.len() + 1),
        }
    }
    within("buffers", buffers.iter().max().map_or(0, |&last| last as u64 + 1), most_alive as u64)
}
