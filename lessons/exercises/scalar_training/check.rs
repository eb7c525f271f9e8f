use judge::*;

use super::answer;

fn logits(units: &Tensor, points: &Tensor) -> Tensor {
    (points.matmul(&units.slice(s![:, :2]).t()) + units.slice(s![:, 2]))
        .relu()
        .matmul(&units.slice(s![:, 3]))
}

fn rows<const N: usize>(tensor: &Tensor) -> Vec<[f64; N]> {
    tensor.to_vec().as_chunks().0.to_vec()
}

pub fn check(case: &mut Case) -> Verdict {
    // One unit first, since a wrong step is easier to read than a failed test.
    let (unit, point, sign, rate) =
        (case.tensor(&[1, 4]).abs().requires_grad(), case.tensor(&[2]).abs(), -1.0, 0.125);
    for point in [&point * 0.25, &point * -8] {
        let (mut units, want) = (rows(&unit), unit.detach().copy().requires_grad());
        (logits(&want, &point.unsqueeze(0)) - sign).pow(2).sum().backward();
        let point = rows(&point)[0];
        if case.tests_for("by-hand") {
            return calling("scalar_autograd::gradients", || {
                call!(case, step(&mut units, point, sign, rate))
            });
        }
        call!(case, step(&mut units, point, sign, rate));
        close(units.concat(), (&want - want.grad() * rate).view([4]))?;
    }

    // The test is the same for all, since from one start in a hundred even right steps get stuck.
    let start = Generator::new(0).randn([16, 4]) * 0.5;
    let [seen, unseen] = [0, 1].map(|seed| nn::data::Pattern::Xor.sample(300, seed));
    let (mut units, signs) = (rows(&start), (seen.labels * 2 - 1).to_vec::<f64>());
    case.announce("3000 steps on XOR", &[]);
    for (point, &sign) in rows(&seen.inputs).into_iter().zip(&signs).cycle().take(3000) {
        answer::step(&mut units, point, sign, 0.02);
    }
    let trained = Tensor::new(units.concat(), [16, 4]).float();
    let margins = logits(&trained, &unseen.inputs) * (unseen.labels * 2 - 1);
    learned(&[start], &[trained], margins, 0.85)
}
