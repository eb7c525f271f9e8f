use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let b = case.number(4) * case.pick(&[1.0, 1000.0]);
    let share = case.pick(&[0.0, 0.9, -0.9, 1.1, -1.1, 30.0_f64]);
    let a = b + share * (10.0 + b.abs()) / 1000.0;
    same(call!(case, is_close(a, b)), share.abs() < 1.0)
}
