use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (count, threads) = (case.between(1..=6) + case.pick(&[0, 96]), case.between(2..=4));
    let (x, out) = (case.dense("x", &[count]), case.dense("out", &[count]));
    call!(case, parallel_map(&x, &out, threads));
    let busiest = case.shares()?.into_iter().max().unwrap_or(0);
    case.holds(&out, &x.tensor.pow(2))?;
    within("accesses in one thread", busiest as u64, 2 * (count / threads + 8) as u64)?;
    within(
        "cache lines that several threads write",
        case.lines_written_by_several(),
        threads as u64 - 1,
    )
}
