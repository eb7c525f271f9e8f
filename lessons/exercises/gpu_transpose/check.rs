use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [down, across] = case.pick(&[[1, 1], [1, 2], [2, 1]]);
    let (x, out) = (case.tensor(&[32 * down, 32 * across]), case.tensor(&[32 * across, 32 * down]));
    let costs =
        case.step(answer::SOURCE, &[("x", &x), ("out", &out)], &[], [across, down], &x.t())?;
    within("transactions", costs.storage.transactions, x.numel() as u64 / 4)?;
    within("extra passes for bank conflicts", costs.workgroup.conflicts, 0)
}
