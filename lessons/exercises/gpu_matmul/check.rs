use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [rows, depth, columns] = [0; 3].map(|_| case.between(1..=3) + case.pick(&[0, 8]));
    let (a, b, out) = (
        case.tensor(&[rows, depth]),
        case.tensor(&[depth, columns]),
        case.tensor(&[rows, columns]),
    );
    let workgroups = [columns.div_ceil(8), rows.div_ceil(8)];
    let costs = case.step(
        answer::SOURCE,
        &[("a", &a), ("b", &b), ("out", &out)],
        &[],
        workgroups,
        &a.matmul(&b),
    )?;
    within("reads of a and b by one thread", costs.most_reads, 2 * depth.div_ceil(8) as u64)
}
