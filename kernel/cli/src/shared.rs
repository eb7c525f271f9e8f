//! An installation that an administrator makes once, and that everybody else may only read.
//!
//! Cargo reuses what it has compiled only with the same compiler, and the same sources at the same
//! paths. So the installation holds those too.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use crate::material::{LESSONS, SOURCES};

pub struct Shared {
    pub prefix: PathBuf,
}

impl Shared {
    /// The one that this program is part of, if it is complete.
    pub fn around_this_program() -> Option<Shared> {
        let program = env::current_exe().ok()?;
        let shared = Shared { prefix: program.parent()?.parent()?.to_owned() };
        (fs::read_to_string(shared.stamp()).ok()? == Shared::version()).then_some(shared)
    }

    /// Holds everything but the program and the kernel spec.
    pub fn store(&self) -> PathBuf {
        self.prefix.join("share").join("stridewise")
    }

    #[cfg(feature = "lab")]
    pub fn program(&self) -> PathBuf {
        self.prefix.join("bin").join("stridewise").with_extension(env::consts::EXE_EXTENSION)
    }

    pub fn data(&self) -> PathBuf {
        self.store().join("data")
    }

    fn stamp(&self) -> PathBuf {
        self.store().join("installed")
    }

    fn version() -> String {
        format!("{} {}", SOURCES.fingerprint, LESSONS.fingerprint)
    }

    #[cfg(feature = "lab")]
    pub fn mark_complete(&self) -> Result<()> {
        Ok(fs::write(self.stamp(), Shared::version())?)
    }

    /// Makes this process and its children use the installation's compiler, crates and data.
    /// No other thread may be running yet.
    #[expect(unsafe_code, reason = "evcxr takes its settings only from the environment")]
    pub fn enter(&self, toolchain: &Path) -> Result<()> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = [toolchain.join("bin")].into_iter().chain(env::split_paths(&inherited));
        let mut settings = vec![
            ("PATH", env::join_paths(path)?),
            ("CARGO_HOME", self.store().join("cargo").into()),
        ];
        // evcxr asks rustup, if there is one, before it looks on the `PATH`.
        if toolchain.is_dir() {
            settings.push(("RUSTUP_TOOLCHAIN", toolchain.into()));
        }
        if env::var_os("STRIDEWISE_DATA").is_none() && self.data().is_dir() {
            settings.push(("STRIDEWISE_DATA", self.data().into()));
        }
        for (name, value) in settings {
            // SAFETY: each command enters before it does anything else, and so before any thread.
            unsafe { env::set_var(name, value) };
        }
        Ok(())
    }
}
