use judge::*;

use super::answer;

use nn::Optimizer;

pub fn check(case: &mut Case) -> Verdict {
    let ours = Vec::from_iter((0..case.between(1..=2)).map(|_| case.tensor(&[2]).requires_grad()));
    let theirs = Vec::from_iter(ours.iter().map(|it| it.detach().copy().requires_grad()));
    let (rate, momentum) = (case.pick(&[0.25, 0.125]), case.pick(&[0.0, 0.5]));
    let mut optimizer = nn::Sgd::new(theirs.clone(), rate).momentum(momentum);
    let parameters = Vec::from_iter(ours.iter().map(lend));
    let mut velocities = Vec::from_iter(ours.iter().map(|it| lend(&it.zeros_like())));
    for step in 1..=3 {
        optimizer.zero_grad();
        ours.iter().chain(&theirs).for_each(|it| (it * it).sum().backward());
        optimizer.step();
        case.note("step", &format!("number {step}, on the sum of the parameters' squares"));
        call!(case, sgd(&parameters, &mut velocities, rate, momentum));
        close(Tensor::stack(&ours, 0), Tensor::stack(&theirs, 0))
            .map_err(|it| it.about("the parameters"))?;
    }
    Ok(())
}
