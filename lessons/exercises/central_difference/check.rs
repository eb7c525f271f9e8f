use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let point = Vec::from_iter((0..case.between(1..=3)).map(|_| case.number(3)));
    let (which, nudge) = (case.below(point.len()), case.pick(&[0.5, 0.125]));
    // On a parabola the estimate is exact, whatever the nudge. On a cube it is off by a known term.
    let power = if case.tests_for("own-nudge") { 3 } else { 2 };
    let inner = |x: &[f64]| (1..).zip(x).map(|(weight, x)| weight as f64 * x).sum::<f64>();
    case.note("f", &format!("(x[0] + 2 x[1] + 3 x[2] + ...) to the power {power}"));
    case.announce("central_difference", &[("point", &point), ("which", &which), ("nudge", &nudge)]);
    let got = answer::central_difference(&|x| inner(x).powi(power), &point, which, nudge);
    let (weight, sum) = ((which + 1) as f64, inner(&point));
    let derivative =
        if power == 2 { 2.0 * sum } else { 3.0 * sum * sum + (weight * nudge).powi(2) };
    close(got, weight * derivative)
}
