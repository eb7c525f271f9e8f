use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = [2, 4, 3].map(|most| case.between(1..=most));
    let [q, k, v] =
        [case.pick(&[0.5, 0.5, 0.5, 64.0]), 0.5, 0.5].map(|scale| case.tensor(&shape) * scale);
    let (key, value, mask) = (lend(&k), lend(&v), Tensor::ones([shape[1]; 2]).tril(0).bool());
    let ours = |case: &mut Case, query| call!(case, attention(&query, &key, &value));
    case.differentiable(&q, ours, |q| nn::functional::attention([q, &k, &v], Some(&mask)).unwrap())
}
