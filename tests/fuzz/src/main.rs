//! libFuzzer's entry point. `FUZZ_TARGET` names the target, and `FUZZ_SEEDS` a folder for its seeds.

#![no_main]
#![allow(unsafe_code, missing_docs, reason = "the macro exports functions for libFuzzer to call")]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use stridewise_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET names a target")
});

fn sow(folder: &Path) {
    if !folder.exists() {
        fs::create_dir_all(folder).expect("a folder for the seeds");
        for (number, seed) in (TARGET.seeds)().iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed).expect("room for a seed");
        }
    }
}

libfuzzer_sys::fuzz_target!(
    init: env::var_os("FUZZ_SEEDS").inspect(|folder| sow(folder.as_ref())),
    |input: &[u8]| {
        _ = (TARGET.run)(input);
    }
);
