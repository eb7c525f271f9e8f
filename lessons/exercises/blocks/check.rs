use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = [case.between(1..=6), case.between(1..=6)];
    let (height, width) = (case.between(1..=shape[0].min(3)), case.between(1..=shape[1].min(3)));
    let view = case.layout(&shape);
    let want =
        view.unfold(0, height as i64, height as i64)?.unfold(1, width as i64, width as i64)?;
    let layout = plain(&view);
    same_map(call!(case, blocks(&layout, height, width)), &want)
}
