//! Compiles the visualizer to WASM, and puts it beside its page.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::run_tool;
use super::toolchain::{WASM_TARGET, wasm_path};
use crate::home::Home;
use crate::material::SOURCES;

pub const TITLE: &str = "Building the visualizer (a few minutes, the first time)";
/// The file that says which sources a visualizer was built from.
const VERSION_FILE: &str = "version.txt";

/// The visualizer that an archive has beside the program, if it is of this version.
pub fn bundled() -> Option<PathBuf> {
    let folder = env::current_exe().ok()?.canonicalize().ok()?.with_file_name("visualizer");
    (fs::read_to_string(folder.join(VERSION_FILE)).ok()? == SOURCES.fingerprint).then_some(folder)
}

pub fn build(home: &Home) -> Result<()> {
    home.unpack_sources()?;
    home.once("site", "", || {
        if let Some(bundled) = bundled().filter(|_| home.working_tree.is_none()) {
            return copy_files(&bundled, &home.site());
        }
        // Shared between versions, so that an upgrade does not compile egui again.
        let target = home.cache.join("web-target");
        let path = wasm_path(home)?;
        let mut cargo = Command::new(
            which::which_in("cargo", Some(&path), ".").context("cargo is not on PATH")?,
        );
        cargo.args([
            "build",
            "--package",
            "stridewise-web",
            "--profile",
            "web",
            "--target",
            WASM_TARGET,
        ]);
        cargo.arg("--target-dir").arg(&target).current_dir(home.workspace()).env("PATH", path);
        // Flags meant for this machine's processor or linker would break a build for the browser.
        cargo.env("RUSTFLAGS", "-Ctarget-feature=+simd128");
        cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTC");
        run_tool(cargo)?;

        copy_files(&home.workspace().join("web").join("page"), &home.site())?;
        fs::write(home.site().join(VERSION_FILE), SOURCES.fingerprint)?;
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(target.join(WASM_TARGET).join("web").join("stridewise_web.wasm"))
            .out_name("visualizer")
            .web(true)?
            .omit_default_module_path(false)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(home.site())
    })
}

/// Copies the files that are directly inside `from`.
pub fn copy_files(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).with_context(|| format!("making {}", to.display()))?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.path().is_file() {
            let copy = to.join(entry.file_name());
            fs::copy(entry.path(), &copy).with_context(|| format!("writing {}", copy.display()))?;
        }
    }
    Ok(())
}
