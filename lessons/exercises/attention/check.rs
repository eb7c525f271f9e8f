use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (is_high, is_uneven) = (case.tests_for("overflow"), case.tests_for("one-maximum"));
    let mut shape = [2, 4, 3].map(|most| case.between(1..=most));
    if is_high || is_uneven {
        // An exact root keeps large scores exact, wherever a right answer divides by it.
        shape[2] = 1;
    }
    let [mut q, mut k, v] = [0; 3].map(|_| case.tensor(&shape) / 2);
    // Adding one number to all keys moves all the scores of a query alike.
    if is_high {
        (q, k) = (q.ones_like(), k + 100);
    } else if is_uneven {
        (q, k) = (q.sign(), k + 60);
    } else if case.tests_for("not-the-maximum") {
        q *= 128;
    }
    let (key, value, mask) = (lend(&k), lend(&v), Tensor::ones([shape[1]; 2]).tril(0).bool());
    let ours = |case: &mut Case, query| call!(case, attention(&query, &key, &value));
    case.differentiable(&q, ours, |q| {
        nn::functional::scaled_dot_product_attention(q, &k, &v, nn::functional::Mask::Tensor(&mask))
    })
}
