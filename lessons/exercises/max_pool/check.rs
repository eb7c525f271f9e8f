use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [images, down, across, side] = [2, 2, 2, 3].map(|most| case.between(1..=most));
    let x = case.tensor(&[images, down * side, across * side]);
    let ours = |case: &mut Case, x| call!(case, max_pool(&x, side));
    case.differentiable(&x, ours, |x| x.unsqueeze(0).max_pool2d(side, &Sliding::new()).squeeze(0))
}
