use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (count, threads) = (case.between(1..=6) + case.pick(&[0, 96]), case.between(2..=4));
    let (x, out) = (case.dense("x", &[count]), case.dense("out", &[1]));
    call!(case, parallel_sum(&x, &out, threads));
    let busiest = case.shares()?.into_iter().max().unwrap_or(0);
    case.holds(&out, &x.tensor.sum_over(keepdim(0)))?;
    within("accesses in one thread", busiest as u64, (count / threads + 8) as u64)
}
