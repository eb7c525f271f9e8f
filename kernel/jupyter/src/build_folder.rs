//! The temporary folder in which one kernel compiles its cells.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

/// evcxr writes the manifest and its profile. Cargo lets a parent folder's settings override it.
/// The library is built as for a release, while a cell's own code (`ctx`) keeps its checks.
/// Most of a cell is evcxr's own, unchanging code, which an incremental build optimizes only once.
/// evcxr builds with flags of its own, so only rust-analyzer gets ours, and is spared reading wgpu.
const PROFILE: &str = "\
[build]
rustflags = ['--cfg=stridewise_outline']

[profile.dev]
opt-level = 3
debug-assertions = false
overflow-checks = false
incremental = false

[profile.dev.package]
ash.opt-level = 1
naga.opt-level = 1
wgpu-core.opt-level = 1
wgpu-hal.opt-level = 1

[profile.dev.package.ctx]
opt-level = 2
debug-assertions = true
overflow-checks = true
incremental = true
";

const PREFIX: &str = "stridewise-kernel-";
/// The file that a kernel keeps locked. The system lets go of it however the kernel ends.
const HEARTBEAT: &str = "alive";
/// The variable that lists where the system looks for shared objects.
const SEARCH_PATH: &str = cfg_select! {
    windows => "PATH",
    target_os = "macos" => "DYLD_FALLBACK_LIBRARY_PATH",
    _ => "LD_LIBRARY_PATH",
};

pub struct BuildFolder {
    _heartbeat: File,
    root: TempDir,
}

impl BuildFolder {
    /// Makes the folder and tells evcxr to use it. No other thread may be running yet.
    #[expect(unsafe_code, reason = "evcxr takes its folder only from the environment")]
    pub fn create() -> Result<BuildFolder> {
        // evcxr cannot load a cell from a path that has a space in it.
        let public = env::var_os("PUBLIC").unwrap_or("/tmp".into()).into();
        let mut places = [env::temp_dir(), public].into_iter();
        let place = places.find(|place| !place.to_string_lossy().contains(' ')).context(
            "cells cannot be built in a path with a space: set TMP to a folder without one",
        )?;
        remove_abandoned(&place);
        let create = || {
            let root = tempfile::Builder::new().prefix(PREFIX).tempdir_in(&place)?;
            // It gets its name only once it is locked, or another kernel could take it for dead.
            let heartbeat = tempfile::NamedTempFile::new_in(&root)?;
            heartbeat.as_file().lock()?;
            let _heartbeat = heartbeat.persist(root.path().join(HEARTBEAT))?;
            io::Result::Ok(BuildFolder { _heartbeat, root })
        };
        let folder = create().with_context(|| format!("making a folder in {}", place.display()))?;
        let search_path = folder.search_path()?;
        for (name, value) in [("EVCXR_TMPDIR", folder.package().into()), (SEARCH_PATH, search_path)]
        {
            // SAFETY: both callers are documented to run before the process has a second thread.
            unsafe { env::set_var(name, value) };
        }
        Ok(folder)
    }

    /// A cell links to two shared objects: our library and Rust's. It has paths to them from where
    /// it was built, but Cargo may hand it to evcxr in another folder.
    fn search_path(&self) -> Result<OsString> {
        // With no rustc, the kernel must still start, so that evcxr can tell the first cell why.
        let ask = |question: &str| {
            let mut rustc = Command::new("rustc");
            let ran = rustc.args(["--print", question]).current_dir(self.root()).output();
            Some(PathBuf::from(String::from_utf8_lossy(&ran.ok()?.stdout).trim()))
        };
        let host = ask("host-tuple").unwrap_or_default();
        let products = self.package().join("target").join(host).join("debug");
        // glibc never looks again in a folder that it once found missing.
        fs::create_dir_all(&products)?;
        let inherited = env::var_os(SEARCH_PATH);
        let ours = [products].into_iter().chain(ask("target-libdir"));
        Ok(env::join_paths(ours.chain(inherited.iter().flat_map(env::split_paths)))?)
    }

    /// Readies the folder for evcxr, with whatever has been compiled into `prebuilt`.
    pub fn fill_from(&self, prebuilt: &Path) -> Result<()> {
        fs::create_dir_all(self.root().join(".cargo"))?;
        fs::write(self.root().join(".cargo").join("config.toml"), PROFILE)?;
        if prebuilt.is_dir() {
            mirror(prebuilt, &self.package().join("target"), link_or_copy)?;
        }
        Ok(())
    }

    /// Replaces `prebuilt` with what has been compiled here, so that it is never half there.
    pub fn save_as(&self, prebuilt: &Path) -> Result<()> {
        let staging = prebuilt.with_extension("partial");
        _ = fs::remove_dir_all(&staging);
        copy_tree(&self.package().join("target"), &staging)?;
        _ = fs::remove_dir_all(prebuilt);
        Ok(fs::rename(staging, prebuilt)?)
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// The Cargo package that evcxr rewrites for each cell.
    pub fn package(&self) -> PathBuf {
        self.root().join("cells")
    }

    pub fn interrupt_file(&self) -> PathBuf {
        self.root().join("interrupt")
    }
}

/// Those of kernels that were killed. Other users' folders cannot be opened, and so are left.
fn remove_abandoned(place: &Path) {
    for entry in fs::read_dir(place).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && File::open(entry.path().join(HEARTBEAT)).is_ok_and(|it| it.try_lock().is_ok())
        {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Waits for the kernel that owns `root` to die, and then clears up after it.
pub fn outlive(root: &Path) -> io::Result<()> {
    File::open(root.join(HEARTBEAT))?.lock()?;
    _ = fs::remove_dir_all(root);
    Ok(())
}

/// Copies a folder, and keeps the times of its files.
pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    mirror(from, to, copy)
}

fn mirror(from: &Path, to: &Path, place: fn(&Path, &Path) -> io::Result<()>) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let destination = to.join(entry.path().strip_prefix(from)?);
        match entry.file_type().is_dir() {
            true => fs::create_dir_all(&destination),
            false => place(entry.path(), &destination),
        }
        .with_context(|| format!("writing {}", destination.display()))?;
    }
    Ok(())
}

/// Keeps the time of modification, by which Cargo decides what is still fresh.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    File::options().write(true).open(to)?.set_modified(from.metadata()?.modified()?)
}

/// Compiled crates are most of the bulk, and kernels can share them: rustc replaces such a file
/// and never writes into it. Windows lets few users make links.
fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if from.extension().is_some_and(|ending| ending == "rlib" || ending == "rmeta")
        && !from.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libctx"))
    {
        return std::os::unix::fs::symlink(from, to);
    }
    copy(from, to)
}
