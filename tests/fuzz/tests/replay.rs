//! Each input that the fuzzer has ever broken a reader with.

use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use stridewise_fuzz::TARGETS;

#[test]
fn each_target_takes_some_of_its_seeds_and_refuses_noise() {
    for target in TARGETS {
        assert!((target.seeds)().iter().any(|seed| (target.run)(seed).is_ok()), "{}", target.name);
        assert!((target.run)(b"\x01)(\xff").is_err(), "{}", target.name);
    }
}

#[test]
fn what_was_found_is_now_answered_or_refused() {
    for target in TARGETS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("found").join(target.name);
        for file in folder.read_dir().into_iter().flatten() {
            let (path, (report, ended)) = (file.unwrap().path(), mpsc::channel());
            let input = fs::read(&path).unwrap();
            std::thread::spawn(move || report.send((target.run)(&input).is_ok()));
            let outcome = ended.recv_timeout(Duration::from_secs(30));
            assert!(outcome.is_ok(), "{} panics or hangs", path.display());
        }
    }
}
