use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (x, out) = (case.tensor(&[64]), case.tensor(&[64]));
    let costs =
        case.step(answer::SOURCE, &[("x", &x), ("out", &out)], &[], [1, 1], &x.cumsum(0))?;
    within("reads of x by one thread", costs.most_reads, 1)?;
    within(
        "loads and stores in workgroup memory, counting 32 threads as one",
        costs.workgroup.requests,
        80,
    )
}
