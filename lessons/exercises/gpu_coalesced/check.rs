use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let count = case.between(1..=8) + case.pick(&[0, 64, 248]);
    let (x, out) = (case.tensor(&[count]), case.tensor(&[count]));
    let costs = case.step(
        answer::SOURCE,
        &[("x", &x), ("out", &out)],
        &[("count", count)],
        [1, 1],
        &(&x * 2),
    )?;
    within("transactions", costs.storage.transactions, 2 * count.div_ceil(8) as u64)
}
