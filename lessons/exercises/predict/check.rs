use judge::*;

use super::answer;

use nn::Module;

pub fn check(case: &mut Case) -> Verdict {
    let [count, inputs, hidden, outputs] = [0; 4].map(|_| case.between(1..=3));
    let mut layer =
        |from, to| nn::Linear { weight: case.tensor(&[to, from]), bias: Some(case.tensor(&[to])) };
    let (first, second) = (layer(inputs, hidden), layer(hidden, outputs));
    let x = case.tensor(&[count, inputs]);
    let want = second.forward(&first.forward(&x).relu());
    let [weight1, weight2] = [&first.weight, &second.weight].map(lend);
    let [x, bias1, bias2] = [x, first.bias.unwrap(), second.bias.unwrap()].map(|it| lend(&it));
    close(call!(case, predict(&x, &weight1, &bias1, &weight2, &bias2)), want)
}
