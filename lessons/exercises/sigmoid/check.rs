use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let x = case.number(6) * case.pick(&[1.0, 1.0, 1000.0]);
    close(call!(case, sigmoid(x)), (1.0 + (x / 2.0).tanh()) / 2.0)
}
