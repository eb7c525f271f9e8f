//! Groups, schedules and checkpoints.

use std::path::Path;
use std::process::Command;

use stridewise_nn::*;
use stridewise_tensor::{Generator, Tensor, checkpoint, manual_seed};

#[test]
fn a_group_has_its_own_rate_and_decay_under_one_schedule() {
    let [a, b, c] = [0; 3].map(|_| Tensor::from(8.0).requires_grad());
    let mut optimizer = Sgd::new(vec![a.clone(), b.clone()], 0.5)
        .weight_decay(0.25)
        .group(Group::new(vec![b.clone(), c.clone()]).rate_factor(2.0).weight_decay(0.0))
        .schedule(Schedule::step(1, 0.5));
    (&a + &b + &c).backward();
    optimizer.step();
    assert_eq!([&a, &b, &c].map(Tensor::item), [8.0 - 0.5 * 3.0, 7.0, 7.0]);
    optimizer.step();
    assert_eq!(c.item(), 6.5);
}

#[test]
fn a_cosine_passes_through_its_landmarks() {
    let schedule = Schedule::cosine(110).warmup(10).floor(0.2);
    for (step, expected) in [(0, 0.1), (9, 1.0), (10, 1.0), (60, 0.6), (110, 0.2), (500, 0.2)] {
        assert!((schedule.factor(step) - expected).abs() < 1e-12, "step {step}");
    }
}

/// Trains up to step `until`, from the checkpoint at `path` if there is one, and saves there.
fn train(path: &Path, until: u64) {
    // A run that goes on starts from other weights, so that all must come from the file.
    manual_seed(path.exists().into());
    let first = Sequential::new()
        .then(Conv2d::new(1, 4, 3))
        .then(BatchNorm2d::new(4))
        .then(Dropout::new(0.3));
    let model = std::sync::Arc::new(first.then(Flatten).then(Linear::new(16, 3)));
    let mut optimizer =
        AdamW::new(model.parameters(), 0.05).schedule(Schedule::cosine(20).warmup(3));
    let mut data = Generator::new(7);
    if path.exists() {
        load_checkpoint(path, &*model, &mut optimizer, &mut [&mut data]).unwrap();
    }
    for step in optimizer.steps()..until {
        optimizer.zero_grad();
        let (x, captured) = (data.randn([8, 1, 4, 4]), model.clone());
        // The run of 20 also shows that a checkpointed function has the very same gradients.
        let logits = if step >= 10 && std::env::var_os("RECOMPUTE").is_some() {
            checkpoint(move |[x]| captured.forward(x), [&x])
        } else {
            model.forward(&x)
        };
        cross_entropy(&logits, &Tensor::randint(0..3, [8])).backward();
        clip_grad_norm_(optimizer.parameters(), 0.5);
        optimizer.step();
        optimizer.rate *= 0.99;
    }
    save_checkpoint(path, &*model, &optimizer, &[&data]).unwrap();
}

/// It starts itself again for each run, since the default generator belongs to the whole process.
#[test]
fn a_resumed_run_is_the_same_run() {
    if let (Some(path), Ok(until)) = (std::env::var_os("RUN_PATH"), std::env::var("RUN_UNTIL")) {
        return train(path.as_ref(), until.parse().unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let run = |name: &str, until: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--exact", "optimizers::a_resumed_run_is_the_same_run"])
            .envs((name == "whole").then_some(("RECOMPUTE", "1")));
        let ran = command
            .env("RUN_PATH", folder.path().join(name))
            .env("RUN_UNTIL", until)
            .output()
            .unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stdout));
        std::fs::read(folder.path().join(name)).unwrap()
    };
    let (whole, half) = (run("whole", "20"), run("parts", "10"));
    assert!(half != whole && run("parts", "20") == whole);
}

#[test]
fn a_checkpoint_that_does_not_fit_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (path, saved, model) = (folder.path().join("run"), Linear::new(2, 2), Linear::new(2, 2));
    save_checkpoint(&path, &saved, &Adam::new(saved.parameters(), 0.1), &[]).unwrap();
    let (before, mut optimizer) = (model.weight.detach().copy(), Sgd::new(model.parameters(), 0.5));
    let message = load_checkpoint(&path, &model, &mut optimizer, &mut []).unwrap_err().to_string();
    assert!(message.contains("0.exp_avg is no part of the optimizer"), "{message}");
    assert_eq!((model.weight.detach(), optimizer.rate), (before, 0.5));
    model.save(&path).unwrap();
    assert!(
        load_checkpoint(&path, &model, &mut optimizer, &mut [])
            .unwrap_err()
            .to_string()
            .contains("model.load")
    );
}
