use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = [4, 3].map(|most| case.between(1..=most));
    let [q, k, v] =
        [case.pick(&[0.5, 0.5, 0.5, 64.0]), 0.5, 0.5].map(|scale| case.tensor(&shape) * scale);
    let all_at_once =
        nn::functional::scaled_dot_product_attention(&q, &k, &v, nn::functional::Mask::Causal);
    let mut cache = answer::Cache::default();
    for token in 0..shape[0] {
        let [query, key, value] = [&q, &k, &v].map(|it| it.slice(token).to_vec::<f32>());
        case.note("token", &format!("number {token}"));
        close(call!(case, attend(&mut cache, &query, &key, &value)), all_at_once.slice(token))?;
    }
    Ok(())
}
