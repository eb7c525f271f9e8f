use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let count = case.below(5);
    let (a, b, identity) = (case.tensor(&[count]), case.tensor(&[count]), case.number(3) as f32);
    let (left, right) = (a.to_vec::<f32>(), b.to_vec::<f32>());
    case.note("f", "|x| x * 2.0");
    close(call!(case, map(&left; &|x| x * 2.0)), &a * 2)?;
    case.note("f", "|a, b| a - b");
    close(call!(case, zip(&left, &right; &|a, b| a - b)), &a - &b)?;
    case.note("f", "|so_far, x| so_far - x");
    close(
        call!(case, reduce(&left, identity; &|so_far, x| so_far - x)),
        identity as f64 - a.sum().item(),
    )?;
    close(call!(case, squared_distance(&left, &right)), (a - b).pow(2).sum())
}
