//! Compiles the visualizer to WASM, and puts it beside its page.

use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result};

use super::components::{WASM_TARGET, wasm_path};
use super::{answer_of, copy_tree};
use crate::bundled::{self, VERSION_FILE};
use crate::home::Home;
use crate::material::SOURCES;

pub const TITLE: &str = "Building the visualizer (a few minutes, the first time)";

/// The one failure that a notebook can do without a cure for.
#[derive(Debug)]
pub struct NoWasmTarget;

impl fmt::Display for NoWasmTarget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Rust's target for browsers, {WASM_TARGET}, cannot be had")
    }
}

/// Whether [`build`] has nothing to compile.
pub fn is_at_hand(home: &Home) -> bool {
    home.is_done("site", &home.state_of_working_tree()) || bundled::visualizer(home).is_some()
}

/// `run` runs each tool, and shows its progress.
pub fn build(home: &Home, run: &dyn Fn(Command) -> Result<()>) -> Result<()> {
    let _lock = home.lock("visualizer")?;
    home.once("site", &home.state_of_working_tree(), || {
        if let Some(bundled) = bundled::visualizer(home) {
            return copy_tree(&bundled, &home.site());
        }
        let path = wasm_path(home).context(NoWasmTarget)?;
        let program = which::which_in("cargo", Some(&path), ".").context("cargo is not on PATH")?;
        let version = answer_of(home.tool(&program).arg("--version")).unwrap_or_default();
        let (workspace, target) = home.build_folder("visualizer", &version)?;
        let cargo = |arguments: &str| {
            let mut cargo = Command::new(&program);
            cargo.args(arguments.split(' ')).arg("--target-dir").arg(&target);
            cargo.current_dir(&workspace).env("PATH", &path);
            // Flags meant for this machine's processor or linker would break a build for the browser.
            cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTC");
            cargo
        };
        let mut wasm =
            cargo(&format!("build -p stridewise-web --profile web --target {WASM_TARGET}"));
        // The usual 1 MiB of stack is too little for a snippet's deepest calls.
        wasm.env("RUSTFLAGS", "-Ctarget-feature=+simd128 -Clink-arg=-zstack-size=4194304");
        run(wasm)?;

        copy_tree(&workspace.join("web").join("page"), &home.site())?;
        fs::write(home.site().join(VERSION_FILE), SOURCES.fingerprint)?;
        let mut bindings = cargo("run -p stridewise-bindings");
        let product = target.join(WASM_TARGET).join("web").join("stridewise_web.wasm");
        bindings.arg("--").arg(product).arg(home.site());
        run(bindings)
    })
}
