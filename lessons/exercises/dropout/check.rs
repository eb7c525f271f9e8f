use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = case.any_shape(1..=2);
    let (x, draws) = (case.tensor(&shape), case.generator().rand(&shape));
    let (uniform, rate, is_training) =
        (lend(&draws), case.pick(&[0.25, 0.5, 0.75]), !case.one_in(3));
    let ours = |case: &mut Case, x| call!(case, dropout(&x, &uniform, rate, is_training));
    case.differentiable(&x, ours, |x| {
        if is_training { nn::functional::dropout(x, rate, &draws) } else { x.clone() }
    })
}
