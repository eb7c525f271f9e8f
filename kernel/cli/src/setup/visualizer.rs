//! Compiles the visualizer to WASM, and puts it beside its page.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::progress::run_tool;
use super::toolchain::{WASM_TARGET, wasm_path};
use crate::home::Home;

pub fn build(home: &Home) -> Result<()> {
    home.unpack_sources()?;
    home.once("site", "", || {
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
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
