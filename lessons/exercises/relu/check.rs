use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let x = case.number(8);
    close(call!(case, relu(x)), (x + x.abs()) / 2.0)
}
