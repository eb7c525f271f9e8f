use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = case.shape(2..=2);
    let (x, out) = (case.array("x", &shape), case.dense("out", &shape));
    call!(case, make_contiguous(&x, &out));
    case.holds(&out, &x.tensor)
}
