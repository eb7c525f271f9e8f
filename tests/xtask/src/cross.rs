//! Clippy for the systems that the tests do not run on. It needs their standard libraries alone.

use std::ffi::OsString;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::workspace::{Unavailable, Workspace, run_aside};

const BROWSER: &str = "wasm32-unknown-unknown";
const SYSTEMS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];
/// The oldest Rust for which conda-forge has all three.
const CONDA_RUST: &str = "rust=1.96.0";

pub fn lint(workspace: &Workspace) -> Result<()> {
    // macOS and Windows run the tests themselves, in the GitHub workflow.
    let systems = if cfg!(target_os = "linux") { &SYSTEMS[..] } else { &[] };
    let fetched = standard_libraries(workspace, &[&[BROWSER], systems].concat())?;
    let clippy = |target: &str| {
        let program =
            fetched.as_ref().and_then(|path| which::which_in("cargo", Some(path), ".").ok());
        let mut clippy =
            workspace.command(program.unwrap_or("cargo".into()), "clippy --locked --target");
        clippy.arg(target);
        if let Some(path) = &fetched {
            clippy.env("PATH", path).env("CARGO_TARGET_DIR", workspace.folder("cross-lints"));
        }
        clippy
    };
    let deny = |clippy: &mut Command| run_aside(clippy.args(["--", "-D", "warnings"]));
    deny(clippy(BROWSER).args(["-p", "stridewise-web"]))?;
    let stand_in = workspace.source("tests/xtask/no-compiler.sh");
    for system in systems {
        deny(clippy(system).env("TARGET_CC", &stand_in).env("TARGET_AR", &stand_in))?;
    }
    Ok(())
}

/// Gets them from rustup. If that cannot be done, gives the `PATH` of a compiler that has them.
fn standard_libraries(workspace: &Workspace, targets: &[&str]) -> Result<Option<OsString>> {
    let prefix = workspace.folder("cross-rust");
    if !prefix.join("complete").exists() {
        let _installing = workspace.lock_installers();
        if run_aside(workspace.command("rustup", "target add").args(targets)).is_ok() {
            return Ok(None);
        }
        let why = "neither rustup nor micromamba can fetch their standard libraries";
        let micromamba = which::which("micromamba").map_err(|_| Unavailable(why.to_owned()))?;
        let mut create =
            workspace.command(micromamba, "create --yes --override-channels -c conda-forge -p");
        create.arg(&prefix).arg(CONDA_RUST).args(targets.iter().map(|it| format!("rust-std-{it}")));
        _ = fs::remove_dir_all(&prefix);
        run_aside(&mut create)?;
        fs::write(prefix.join("complete"), "")?;
    }
    let inherited = env::var_os("PATH").unwrap_or_default();
    Ok(Some(env::join_paths([prefix.join("bin")].into_iter().chain(env::split_paths(&inherited)))?))
}
