use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (count, classes) = (case.between(1..=4), case.between(2..=4));
    let x = case.tensor(&[count, classes]) * case.pick(&[1, 1, 250]);
    let labels = Tensor::new((0..count).map(|_| case.below(classes) as i64).collect(), count);
    let targets = lend(&Tensor::eye(classes).index_select(0, &labels));
    let ours = |case: &mut Case, scores| call!(case, cross_entropy(&scores, &targets));
    case.differentiable(&x, ours, |x| nn::cross_entropy(x, &labels))
}
