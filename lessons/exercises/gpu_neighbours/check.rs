use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let count = case.between(1..=4) + case.pick(&[0, 30, 60]);
    let (x, out) = (case.tensor(&[count]), case.tensor(&[count]));
    let want = x.pad([1, 1], 0).unfold(0, 3, 1).sum_over(1);
    let costs =
        case.step(answer::SOURCE, &[("x", &x), ("out", &out)], &[("count", count)], [1, 1], &want)?;
    within("reads of x by one thread", costs.most_reads, 1)
}
