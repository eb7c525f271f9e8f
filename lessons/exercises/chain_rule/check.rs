use judge::*;

use super::answer;

const LINKS: [(&str, answer::Link); 3] = [
    ("square", (|x| x * x, |x| 2.0 * x)),
    ("times 3", (|x| 3.0 * x, |_| 3.0)),
    ("sine", (f64::sin, f64::cos)),
];

pub fn check(case: &mut Case) -> Verdict {
    let (names, links): (Vec<_>, Vec<_>) = (0..case.below(4)).map(|_| case.pick(&LINKS)).unzip();
    let x = case.number(2);
    let whole = |x| links.iter().fold(x, |x, (function, _)| function(x));
    case.note("links", &format!("{names:?}"));
    case.announce("chain_rule", &[("x", &x)]);
    close(answer::chain_rule(&links, x), (whole(x + 1e-6) - whole(x - 1e-6)) / 2e-6)
}
