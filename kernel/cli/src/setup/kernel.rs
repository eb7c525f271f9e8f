//! Compiles the library for cells, and tells Jupyter about our kernel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::json;
use stridewise_jupyter::{Library, abridge_standard_library};

use super::toolchain::{ask_rustc, standard_library_sources};
use super::{copy_files, run_tool};
use crate::home::{Home, SOURCE_SETTING};
use crate::shared::Shared;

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
    if let Some(shared) = &home.shared {
        prebuild.arg("--prefix").arg(&shared.prefix);
    }
    home.once("prelude", &compiler, || run_tool(prebuild))
}

/// Whether that is done, and by the compiler that cells would now get.
pub fn is_prebuilt(home: &Home) -> bool {
    ask_rustc(home, &["--version"]).is_ok_and(|compiler| home.is_done("prelude", &compiler))
}

/// Where the spec goes for this user alone.
pub fn own_spec() -> Result<PathBuf> {
    let data = match env::var_os("JUPYTER_DATA_DIR").filter(|folder| !folder.is_empty()) {
        Some(chosen) => PathBuf::from(chosen),
        None => stridewise_jupyter::user_data_dir()?,
    };
    Ok(data.join("kernels").join("stridewise"))
}

pub fn shared_spec(shared: &Shared) -> PathBuf {
    shared.prefix.join(PathBuf::from_iter(["share", "jupyter", "kernels", "stridewise"]))
}

/// Writes the spec into `folder`, with the visualizer beside it: Jupyter serves any file there.
pub fn register(home: &Home, program: &Path, folder: &Path) -> Result<()> {
    copy_files(&home.site(), folder)?;
    let spec = json!({
        "argv": [program, "kernel", "{connection_file}"],
        "display_name": "Stridewise",
        "language": "rust",
        "interrupt_mode": "message",
        "env": environment_for_jupyter(home),
    });
    let path = folder.join("kernel.json");
    fs::write(&path, format!("{spec:#}\n")).with_context(|| format!("writing {}", path.display()))
}

/// Whether the spec in `folder` starts this version.
pub fn is_registered(home: &Home, folder: &Path) -> bool {
    let text = fs::read(folder.join("kernel.json")).unwrap_or_default();
    let spec: serde_json::Value = serde_json::from_slice(&text).unwrap_or_default();
    spec["env"] == environment_for_jupyter(home)
        && spec["argv"][0].as_str().is_some_and(|program| Path::new(program).is_file())
}

/// What a kernel needs to find the same files as set-up did, whichever editor starts it.
fn environment(home: &Home) -> BTreeMap<&'static str, PathBuf> {
    let own_cache = home.shared.is_none().then(|| ("STRIDEWISE_CACHE", home.cache.clone()));
    let common = [
        (SOURCE_SETTING, home.working_tree.clone().unwrap_or_default()),
        ("RUST_SRC_PATH", home.versioned.join(STANDARD_LIBRARY)),
        // Settings meant for the user's own evcxr could move the build folder.
        ("EVCXR_CONFIG_DIR", home.versioned.clone()),
    ];
    common.into_iter().chain(own_cache).collect()
}

/// Jupyter takes `$NAME` in a value for a variable.
fn environment_for_jupyter(home: &Home) -> serde_json::Value {
    let escaped = |path: PathBuf| path.to_string_lossy().replace('$', "$$");
    environment(home).into_iter().map(|(name, path)| (name, escaped(path))).collect()
}

/// Gives the path of the copy, which is never half there.
pub fn copy_this_program(folder: &Path) -> Result<PathBuf> {
    let original = env::current_exe()?;
    let copy = folder.join("stridewise").with_extension(env::consts::EXE_EXTENSION);
    let content = |path: &Path| fs::read(path).ok();
    if copy.is_symlink() || content(&copy) != content(&original) {
        let partial = copy.with_extension("partial");
        fs::create_dir_all(folder)
            .and_then(|()| fs::copy(&original, &partial))
            .with_context(|| format!("writing {}", partial.display()))?;
        fs::rename(&partial, &copy)
            .context("replacing the kernel; shut down the running ones first")?;
    }
    Ok(copy)
}
