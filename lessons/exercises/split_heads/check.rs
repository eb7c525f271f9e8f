use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [tokens, heads, part] = [0; 3].map(|_| case.between(1..=3));
    let whole = case.tensor(&[tokens, heads * part]);
    let parts = Tensor::stack(whole.split(part, 1), 0);
    let x = lend(&whole);
    close(call!(case, split_heads(&x, heads)), &parts)?;
    let x = lend(&parts);
    close(call!(case, merge_heads(&x)), whole)
}
