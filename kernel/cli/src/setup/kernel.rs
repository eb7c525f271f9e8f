//! Compiles the library for cells, and tells Jupyter about our kernel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::json;
use stridewise_jupyter::{Library, abridge_standard_library};

use super::progress::run_tool;
use super::toolchain::{ask_rustc, standard_library_sources};
use super::visualizer::copy_files;
use crate::home::{Home, SOURCE_SETTING};

const STANDARD_LIBRARY: &str = "standard-library";

pub fn library(home: &Home) -> Library {
    Library { workspace: home.workspace(), prebuilt: home.versioned.join("prelude") }
}

/// Does the work in a second process, since evcxr must be set up before any thread is.
pub fn prebuild(home: &Home) -> Result<()> {
    let compiler = ask_rustc(home, &["--version"])?;
    home.once(STANDARD_LIBRARY, &compiler, || {
        let abridged = home.versioned.join(STANDARD_LIBRARY);
        abridge_standard_library(&standard_library_sources(home)?, &abridged)
    })?;
    let mut prebuild = Command::new(env::current_exe()?);
    prebuild.arg("prebuild").envs(environment(home)).current_dir(&home.cache);
    home.once("prelude", &compiler, || run_tool(prebuild))
}

/// Writes the spec into the user's Jupyter folder, with the visualizer beside it: Jupyter serves
/// any file that it finds there.
pub fn register(home: &Home) -> Result<PathBuf> {
    let data = match env::var_os("JUPYTER_DATA_DIR").filter(|folder| !folder.is_empty()) {
        Some(chosen) => PathBuf::from(chosen),
        None => stridewise_jupyter::user_data_dir()?,
    };
    let folder = data.join("kernels").join("stridewise");
    copy_files(&home.site(), &folder)?;
    let spec = json!({
        "argv": [stable_copy_of_this_program(home)?, "kernel", "{connection_file}"],
        "display_name": "Stridewise",
        "language": "rust",
        "interrupt_mode": "message",
        "env": environment(home),
    });
    fs::write(folder.join("kernel.json"), serde_json::to_string_pretty(&spec)?)?;
    Ok(folder)
}

/// What a kernel needs to find the same files as set-up did, whichever editor starts it.
fn environment(home: &Home) -> BTreeMap<&'static str, PathBuf> {
    BTreeMap::from([
        ("STRIDEWISE_CACHE", home.cache.clone()),
        (SOURCE_SETTING, home.working_tree.clone().unwrap_or_default()),
        ("RUST_SRC_PATH", home.versioned.join(STANDARD_LIBRARY)),
        // Settings meant for the user's own evcxr could move the build folder.
        ("EVCXR_CONFIG_DIR", home.versioned.clone()),
    ])
}

/// A copy in the cache, so that `cargo clean` or a rebuild cannot take the kernel away.
fn stable_copy_of_this_program(home: &Home) -> Result<PathBuf> {
    let original = env::current_exe()?;
    let copy = home.versioned.join("stridewise").with_extension(env::consts::EXE_EXTENSION);
    let content = |path: &Path| fs::read(path).ok();
    if content(&copy) != content(&original) {
        let partial = copy.with_extension("partial");
        fs::copy(&original, &partial)?;
        fs::rename(&partial, &copy)
            .context("replacing the kernel; shut down the running ones first")?;
    }
    Ok(copy)
}
