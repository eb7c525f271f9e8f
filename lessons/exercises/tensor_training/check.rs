use judge::*;

use super::answer;

use nn::Optimizer;

fn logits([w1, b1, w2, b2]: &[Tensor; 4], points: &Tensor) -> Tensor {
    (points.matmul(w1) + b1).relu().matmul(w2) + b2
}

pub fn check(case: &mut Case) -> Verdict {
    // A tiny network first, since a wrong gradient is easier to read than a failed test.
    let tiny =
        [[2, 3].as_slice(), &[3], &[3, 1], &[1]].map(|shape| case.tensor(shape).requires_grad());
    let (x, y) = (case.tensor(&[4, 2]), case.tensor(&[4, 1]).sign());
    nn::mse_loss(&logits(&tiny, &x), &y).backward();
    let (points, signs, parameters) =
        (lend(&x), lend(&y), tiny.each_ref().map(|it| lend(&it.detach())));
    let ours = |case: &mut Case| call!(case, loss_gradients(&points, &signs, &parameters));
    if case.tests_for("by-hand") {
        return calling("tensor_autograd::gradients", || ours(case)).map(drop);
    }
    let got = ours(case);
    same(got.len(), 4).map_err(|it| it.about("the number of gradients"))?;
    for (node, (got, parameter)) in got.into_iter().zip(&tiny).enumerate() {
        close(got, parameter.grad()).map_err(|it| it.about(&format!("node {node}")))?;
    }

    let (mut random, seed) = (case.generator(), case.below(1000) as u64);
    let [seen, unseen] = [seed, seed + 1].map(|seed| nn::data::Pattern::Spiral.sample(400, seed));
    let signs_of = |labels: &Tensor| (labels.float() * 2 - 1).unsqueeze(1);
    let start = [
        random.randn([2, 64]),
        random.randn([64]) * 0.5,
        random.randn([64, 1]) * 0.1,
        Tensor::zeros([1]),
    ];
    let trained = start.each_ref().map(|it| it.copy().requires_grad());
    let mut optimizer = nn::Adam::new(trained.to_vec(), 0.03);
    case.announce("500 steps on the spiral", &[]);
    let (points, signs) = (lend(&seen.inputs), lend(&signs_of(&seen.labels)));
    for _ in 0..500 {
        let got = answer::loss_gradients(
            &points,
            &signs,
            &trained.each_ref().map(|it| lend(&it.detach())),
        );
        optimizer.zero_grad();
        trained
            .iter()
            .zip(&got)
            .try_for_each(|(parameter, gradient)| parameter.try_backward(&take(gradient)))?;
        optimizer.step();
    }
    learned(&start, &trained, logits(&trained, &unseen.inputs) * signs_of(&unseen.labels), 0.85)
}
