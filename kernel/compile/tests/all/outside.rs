//! What a function reads and changes besides tensors. Eager mode is the oracle.

use std::sync::{Arc, Mutex};

use stridewise_compile::compile;
use stridewise_nn::{Adam, AdamW, Dropout, Module, Optimizer, Rate, Sgd};
use stridewise_tensor::{Generator, Tensor, attempt, manual_seed};

type Function = Box<dyn FnMut([&Tensor; 1]) -> Tensor + Send>;
/// A function, and what its user does and sees after the run of some number.
type Scenario = (Function, Box<dyn FnMut(usize) -> Option<Tensor>>);

fn follows_eager_mode(scenario: impl Fn() -> Scenario) {
    let ((mut eager, mut after_eager), (traced, mut after_compiled)) = (scenario(), scenario());
    let mut compiled = compile(traced, [&[2]]);
    for (run, length) in [2, 2, 2, 1, 2, 1, 1, 2].into_iter().enumerate() {
        let x = Tensor::full([length], run as f32 + 1.0);
        assert!(compiled.run([&x]).allclose(&eager([&x]), 1e-5), "run {run}");
        match (after_compiled(run), after_eager(run)) {
            (Some(ours), Some(theirs)) => assert!(ours.allclose(&theirs, 1e-5), "after run {run}"),
            (ours, theirs) => assert_eq!(ours, theirs, "after run {run}"),
        }
    }
}

fn rates<O>(new: fn(Vec<Tensor>, f64) -> O)
where
    O: Optimizer + std::ops::DerefMut<Target = Rate> + Send + 'static,
{
    for is_changed_inside in [false, true] {
        follows_eager_mode(|| {
            let weight = Tensor::ones([2]).requires_grad();
            let optimizer = Arc::new(Mutex::new(new(vec![weight.clone()], 0.1)));
            let (shared, captured) = (optimizer.clone(), weight.clone());
            let step = move |[x]: [&Tensor; 1]| {
                let (mut optimizer, loss) = (shared.lock().unwrap(), (&captured * x).sum());
                optimizer.zero_grad();
                loss.backward();
                optimizer.step();
                if is_changed_inside {
                    optimizer.rate *= 0.5;
                }
                loss
            };
            let after = move |run| {
                if run % 3 == 1 {
                    optimizer.lock().unwrap().rate = run as f64 - 1.0;
                }
                Some(Tensor::cat([&weight.detach(), &weight.grad()], 0))
            };
            (Box::new(step), Box::new(after))
        });
    }
}

#[test]
fn a_learning_rate_may_change_inside_and_outside() {
    rates(Sgd::new);
    rates(Adam::new);
    rates(AdamW::new);
}

#[test]
fn gradients_add_up_until_they_are_zeroed() {
    follows_eager_mode(|| {
        let weight = Tensor::ones([2]).requires_grad();
        let captured = weight.clone();
        let function = move |[x]: [&Tensor; 1]| {
            (&captured * x).sum().backward();
            captured.grad().copy()
        };
        let after = move |run| {
            if run == 4 {
                weight.zero_grad();
            }
            weight.try_grad().ok()
        };
        (Box::new(function), Box::new(after))
    });
}

#[test]
fn a_captured_generator_moves_on() {
    follows_eager_mode(|| {
        let mut random = Generator::new(1);
        (Box::new(move |[x]| x * random.uniform() + random.randn([5, 1])), Box::new(|_| None))
    });
}

#[test]
fn dropout_follows_its_mode_and_its_rate() {
    let (dropout, x) = (Arc::new(Mutex::new(Dropout::new(0.5))), Tensor::ones([1000]));
    let shared = dropout.clone();
    let mut f = compile(move |[x]| shared.lock().unwrap().forward(x), [&x]);
    dropout.lock().unwrap().eval();
    assert_eq!(f.run([&x]), x);
    dropout.lock().unwrap().train();
    assert_eq!(f.run([&x]).max().item(), 2.0);
    dropout.lock().unwrap().rate = 0.75;
    assert_eq!(f.run([&x]).max().item(), 4.0);
}

#[test]
fn what_cannot_follow_eager_mode_is_refused() {
    let mut optimizer = Sgd::new(Vec::new(), 1.0);
    let mut halve = compile(move |[_]| optimizer.rate *= 0.5, [&[2]]);
    let refusal = attempt(|| halve.run([&Tensor::ones([3])])).unwrap_err();
    assert!(refusal.to_string().contains("changes a learning rate"));
    assert!(std::panic::catch_unwind(|| compile(|[_]| manual_seed(1), [&[2]])).is_err());
}
