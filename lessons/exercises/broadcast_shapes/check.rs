use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [left, right] = [0; 2]
        .map(|_| Vec::from_iter((0..case.below(4)).map(|_| case.pick(&[1, 2, 1, 2, 3, 4, 0]))));
    let want = layout::broadcast_shapes(&left, &right).ok().map(|shape| shape.to_vec());
    same(call!(case, broadcast_shapes(&left, &right)), want)
}
