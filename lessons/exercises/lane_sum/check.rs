use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let count = case.between(1..=40);
    let x = case.dense("x", &[count]);
    close(call!(case, lane_sum(&x)), x.tensor.sum())?;
    let whole = count / 8 * 8;
    case.budget("loads", case.accesses(&x), (count / 8 + count % 8) as u64, || {
        (0..whole).step_by(8).for_each(|slot| _ = x.read_lanes(slot));
        (whole..count).for_each(|slot| _ = x.read(slot));
    })
}
