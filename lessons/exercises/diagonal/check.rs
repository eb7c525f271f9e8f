use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = [case.between(1..=5), case.between(1..=5)];
    let (view, above) = (case.layout(&shape), case.below(shape[1]));
    let layout = plain(&view);
    same_map(call!(case, diagonal(&layout, above)), &view.diagonal(above as i64, 0, 1)?)
}
