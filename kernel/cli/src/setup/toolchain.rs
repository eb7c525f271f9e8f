//! The parts of Rust that an ordinary installation lacks. They come from rustup, or where that
//! cannot download, from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::progress::{answer_of, run_tool};
use crate::home::Home;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// The oldest Rust for which conda-forge has that target.
const CONDA_RUST: &str = "rust=1.96.0";

/// Asks the `rustc` that runs in the cache, where no project's `rust-toolchain.toml` applies.
pub fn ask_rustc(home: &Home, arguments: &[&str]) -> Result<String> {
    answer_of(Command::new("rustc").args(arguments).current_dir(&home.cache)).context(
        "Stridewise compiles Rust as you go, but rustc does not run; install it from \
             https://rustup.rs",
    )
}

/// The `PATH` on which `cargo` can build for the browser.
pub fn wasm_path(home: &Home) -> Result<std::ffi::OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let library = ask_rustc(home, &["--print", "target-libdir", "--target", WASM_TARGET])?;
    let packages = [CONDA_RUST, &format!("rust-std-{WASM_TARGET}")];
    let fallback =
        provide(home, Path::new(&library), ["target", "add", WASM_TARGET], "rust-wasm", &packages)?;
    let tools = fallback.map(|prefix| unix_root(&prefix).join("bin"));
    Ok(env::join_paths(tools.into_iter().chain(env::split_paths(&path)))?)
}

/// The standard library's sources, from which evcxr's rust-analyzer works out variables' types.
#[cfg(feature = "lab")]
pub fn standard_library_sources(home: &Home) -> Result<PathBuf> {
    const WITHIN: &str = "lib/rustlib/src/rust/library";
    if let Some(chosen) =
        env::var_os("RUST_SRC_PATH").map(PathBuf::from).filter(|path| path.is_dir())
    {
        return Ok(chosen);
    }
    let own = Path::new(&ask_rustc(home, &["--print", "sysroot"])?).join(WITHIN);
    let version = ask_rustc(home, &["--version"])?;
    let release = version.split([' ', '-']).nth(1).unwrap_or_default();
    let (name, package) = (format!("rust-src-{release}"), format!("rust-src={release}"));
    let fallback = provide(home, &own, ["component", "add", "rust-src"], &name, &[&package])?;
    Ok(fallback.map_or(own, |prefix| unix_root(&prefix).join(WITHIN)))
}

/// Makes `wanted` exist through rustup, or else returns a conda environment that has `packages`.
fn provide(
    home: &Home,
    wanted: &Path,
    through_rustup: [&str; 3],
    name: &str,
    packages: &[&str],
) -> Result<Option<PathBuf>> {
    let prefix = home.cache.join(name);
    if !wanted.is_dir() && !is_complete(&prefix) {
        let mut rustup = Command::new("rustup");
        rustup.args(through_rustup).current_dir(&home.cache);
        if let Err(cause) = run_tool(rustup) {
            let advice = format!(
                "`rustup {}` did not work ({cause:#}), and neither did conda-forge",
                through_rustup.join(" ")
            );
            conda_environment(&prefix, packages).context(advice)?;
        }
    }
    Ok((!wanted.is_dir()).then_some(prefix))
}

/// Installs `packages` from conda-forge into a new environment at `prefix`.
pub fn conda_environment(prefix: &Path, packages: &[&str]) -> Result<()> {
    let installer =
        ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
    let mut create =
        Command::new(installer.context("none of micromamba, mamba and conda is installed")?);
    create
        .args(["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(prefix)
        .args(packages);
    _ = fs::remove_dir_all(prefix);
    run_tool(create)?;
    mark_complete(prefix)
}

/// An installation cannot be moved into place once it is whole, so it is marked instead.
pub fn mark_complete(prefix: &Path) -> Result<()> {
    Ok(fs::write(prefix.join("complete"), "")?)
}

pub fn is_complete(prefix: &Path) -> bool {
    prefix.join("complete").exists()
}

/// Where a conda environment keeps `bin` and `lib`.
fn unix_root(prefix: &Path) -> PathBuf {
    if cfg!(windows) { prefix.join("Library") } else { prefix.to_owned() }
}
