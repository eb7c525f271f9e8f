use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = [case.between(2..=4), case.between(2..=4)];
    let view = if case.one_in(2) { case.layout(&shape) } else { case.tidy_layout(&shape) };
    let layout = plain(&view);
    same(call!(case, kind(&layout)), view.kind().to_string())
}
