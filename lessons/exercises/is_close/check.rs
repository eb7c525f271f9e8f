use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let b = case.number(4) * case.pick(&[1.0, 1000.0]);
    let share = case.pick(&[0.0, 0.9995, -0.9995, 1.0005, -1.0005, 30.0_f64]);
    if b != 0.0 && case.one_in(8) {
        let a = -b;
        return same(call!(case, is_close(a, b)), false);
    }
    let a = b + share * (10.0 + b.abs()) / 1000.0;
    same(call!(case, is_close(a, b)), share.abs() < 1.0)
}
