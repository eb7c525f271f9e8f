use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let point = Vec::from_iter((0..case.between(1..=3)).map(|_| case.number(3)));
    let (which, nudge) = (case.below(point.len()), case.pick(&[0.5, 0.125]));
    // On a parabola the estimate is exact, whatever the nudge.
    let inner = |x: &[f64]| (1..).zip(x).map(|(weight, x)| weight as f64 * x).sum::<f64>();
    case.note("f", "(x[0] + 2 x[1] + 3 x[2] + ...)²");
    case.announce("central_difference", &[("point", &point), ("which", &which), ("nudge", &nudge)]);
    let got = answer::central_difference(&|x| inner(x).powi(2), &point, which, nudge);
    close(got, 2.0 * inner(&point) * (which + 1) as f64)
}
