//! The parts of Rust that an ordinary installation lacks. They come from rustup, or where that
//! cannot download, from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{answer_of, run_tool};
use crate::home::Home;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// The oldest Rust for which conda-forge has that target.
const CONDA_RUST: &str = "rust=1.96.0";
const WASM_FOLDER: &str = "rust-wasm";

pub fn ask_rustc(home: &Home, arguments: &[&str]) -> Result<String> {
    answer_of(home.tool("rustc").args(arguments)).context(
        "Stridewise compiles Rust as you go, but rustc does not run; install it from \
             https://rustup.rs",
    )
}

fn wasm_library(home: &Home) -> Result<PathBuf> {
    ask_rustc(home, &["--print", "target-libdir", "--target", WASM_TARGET]).map(PathBuf::from)
}

/// The `PATH` on which `cargo` can build for the browser.
pub fn wasm_path(home: &Home) -> Result<std::ffi::OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let packages = [CONDA_RUST, &format!("rust-std-{WASM_TARGET}")];
    provide(home, &wasm_library(home)?, ["target", "add", WASM_TARGET], WASM_FOLDER, &packages)?;
    Ok(env::join_paths(fetched_wasm_tools(home).into_iter().chain(env::split_paths(&path)))?)
}

/// The folder of the compiler from conda-forge, if that is the one which builds for the browser.
pub fn fetched_wasm_tools(home: &Home) -> Option<PathBuf> {
    let prefix = home.cache.join(WASM_FOLDER);
    (is_complete(&prefix) && !wasm_library(home).ok()?.is_dir())
        .then(|| unix_root(&prefix).join("bin"))
}

/// Whether the target is there, or something that can fetch it.
pub fn can_build_for_browser(home: &Home) -> bool {
    wasm_library(home).is_ok_and(|library| library.is_dir())
        || fetched_wasm_tools(home).or(which::which("rustup").ok()).or_else(conda).is_some()
}

/// Copies rustup's compiler, which others may not read and `rustup update` would replace.
/// A compiler from anywhere else is taken to be on everybody's `PATH`.
#[cfg(feature = "lab")]
pub fn share(home: &Home) -> Result<()> {
    let own = PathBuf::from(ask_rustc(home, &["--print", "sysroot"])?);
    if !own.parent().is_some_and(|folder| folder.ends_with("toolchains")) {
        return Ok(());
    }
    home.once("rust", &ask_rustc(home, &["--version"])?, || {
        _ = fs::remove_dir_all(home.shared_toolchain());
        let mut parts = ["bin", "lib", "libexec"].into_iter().filter(|it| own.join(it).is_dir());
        parts.try_for_each(|part| {
            stridewise_jupyter::copy_tree(&own.join(part), &home.shared_toolchain().join(part))
        })
    })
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
        let mut rustup = home.tool("rustup");
        rustup.args(through_rustup);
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

pub fn conda() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok())
}

/// Installs `packages` from conda-forge into a new environment at `prefix`.
pub fn conda_environment(prefix: &Path, packages: &[&str]) -> Result<()> {
    let installer = conda().context("none of micromamba, mamba and conda is installed")?;
    let mut create = Command::new(installer);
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
