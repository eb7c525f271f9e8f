//! The fuzzer's targets, on a few inputs that need no fuzzer.

use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use stridewise_fuzz::{TARGETS, Target};

#[test]
fn each_target_takes_some_of_its_seeds_and_refuses_noise() {
    for target in TARGETS {
        assert!((target.seeds)().iter().any(|seed| (target.run)(seed).is_ok()), "{}", target.name);
        assert!((target.run)(b"\x01)(\xff").is_err(), "{}", target.name);
    }
}

/// Whatever is kept in the target's folder under `found`, and seeds that have lost a byte or their end.
fn damaged_inputs(target: &Target) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("found").join(target.name);
    let files = folder.read_dir().into_iter().flatten();
    let mut inputs = Vec::from_iter(files.map(|file| fs::read(file.unwrap().path()).unwrap()));
    for seed in (target.seeds)().into_iter().take(20) {
        for place in (0..seed.len()).step_by(seed.len() / 10 + 1) {
            inputs.extend([seed[..place].to_vec(), [&seed[..place], &seed[place + 1..]].concat()]);
        }
    }
    inputs
}

#[test]
fn damaged_input_is_answered_or_refused() {
    for target in TARGETS {
        for input in damaged_inputs(&target) {
            let (shown, (report, ended)) = (input.escape_ascii().to_string(), mpsc::channel());
            std::thread::spawn(move || report.send((target.run)(&input).is_ok()));
            let outcome = ended.recv_timeout(Duration::from_secs(30));
            assert!(outcome.is_ok(), "{} panics or hangs on {shown}", target.name);
        }
    }
}
