use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [count, channels, rows, columns, stride] =
        [2, 2, 3, 3, 2].map(|most| case.between(1..=most));
    let (padding, shape) =
        (case.below(2), [channels, rows + case.below(3), columns + case.below(3)]);
    let (x, weight) =
        (case.array("x", &shape), case.array("weight", &[count, channels, rows, columns]));
    let want = x
        .tensor
        .unsqueeze(0)
        .conv2d(&weight.tensor, None, &Sliding::new().stride(stride).padding(padding))
        .squeeze(0);
    let out = case.array("out", want.shape());
    call!(case, conv2d(&x, &weight, &out, stride, padding));
    case.holds(&out, &want)
}
