use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = case.shape(1..=3);
    let (x, axis) = (case.tensor(&shape) * case.pick(&[1, 1, 250]), case.below(shape.len()));
    case.differentiable(&x, |case, x| call!(case, softmax(&x, axis)), |x| x.softmax(axis))
}
