use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (mut random, seed) = (case.generator(), case.below(1000) as u64);
    let [seen, unseen] = [(400, seed), (1000, seed + 1)]
        .map(|(count, seed)| nn::data::Pattern::Circle.sample(count, seed));
    let signs_of = |labels: &Tensor| (labels.float() * 2 - 1).unsqueeze(1);
    let start = [
        random.randn([2, 24]) * 1.5,
        random.randn([24]),
        random.randn([24, 1]) * 0.1,
        Tensor::zeros([1]),
    ];
    let logits =
        |[w1, b1, w2, b2]: &[Tensor; 4]| (unseen.inputs.matmul(w1) + b1).tanh().matmul(w2) + b2;
    let trained = start.each_ref().map(|it| it.copy().requires_grad());
    let (points, signs, parameters) =
        (lend(&seen.inputs), lend(&signs_of(&seen.labels)), trained.each_ref().map(lend));
    call!(case, train(&points, &signs; &parameters));
    learned(&start, &trained, logits(&trained) * signs_of(&unseen.labels), 0.9)
}
