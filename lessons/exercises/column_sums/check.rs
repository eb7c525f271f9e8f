use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = if case.one_in(3) {
        vec![case.between(40..=48), case.pick(&[16, 24])]
    } else {
        case.shape(2..=2)
    };
    let (x, out) = (case.dense("x", &shape), case.dense("out", &shape[1..]));
    call!(case, column_sums(&x, &out));
    case.holds(&out, &x.tensor.sum_over(0))?;
    let lines = (x.tensor.numel().div_ceil(8) + shape[1].div_ceil(8)) as u64;
    case.budget("cache misses", case.misses(), lines * 3 / 2, || {
        (0..x.tensor.numel()).for_each(|slot| out.write(slot % shape[1], x.read(slot)));
    })
}
