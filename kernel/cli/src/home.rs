//! Where set-up puts things: in the user's cache, which may be deleted at any time, or else in an
//! installation that all users share.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use stridewise_grader::Material;

use crate::material::{LESSONS, SOURCES};
use crate::shared::Shared;
use crate::streams;

/// Names a checkout whose sources are used in place of the packed ones.
pub const SOURCE_SETTING: &str = "STRIDEWISE_SOURCE";

pub struct Home {
    /// The user's own. It holds what all versions use: JupyterLab, toolchains, data.
    pub cache: PathBuf,
    /// Holds what is built from this version's sources.
    pub versioned: PathBuf,
    pub working_tree: Option<PathBuf>,
    pub shared: Option<Shared>,
}

impl Home {
    pub fn find() -> Result<Home> {
        let cache = stridewise::nn::data::cache_folder()
            .context("there is no cache folder: set STRIDEWISE_CACHE to one")?;
        let working_tree = std::env::var_os(SOURCE_SETTING).filter(|tree| !tree.is_empty());
        let working_tree = working_tree.map(std::path::absolute).transpose()?;
        if let Some(tree) = &working_tree {
            ensure!(
                tree.join("kernel/dylib").is_dir(),
                "{SOURCE_SETTING} names {}, which is not a Stridewise checkout",
                tree.display()
            );
        }
        let versioned = match working_tree {
            Some(_) => cache.join("versions").join("working-tree"),
            None => this_version_in(&cache),
        };
        let own = Home { cache, versioned, working_tree, shared: None };
        Ok(match Shared::around_this_program() {
            Some(shared) if own.working_tree.is_none() => own.within(shared),
            _ => own,
        })
    }

    pub fn within(self, shared: Shared) -> Home {
        let versioned = this_version_in(&shared.store());
        Home { versioned, working_tree: None, shared: Some(shared), ..self }
    }

    /// Readies this process to compile with what has been built here. See [`Shared::enter`].
    pub fn entered(self) -> Result<Home> {
        if let Some(shared) = &self.shared {
            shared.enter(&self.shared_toolchain())?;
        }
        Ok(self)
    }

    pub fn shared_toolchain(&self) -> PathBuf {
        self.versioned.join("rust")
    }

    /// A part of Rust, run where no project's `rust-toolchain.toml` applies.
    pub fn tool(&self, name: &str) -> Command {
        let mut tool = Command::new(name);
        tool.current_dir(self.cache.ancestors().find(|it| it.is_dir()).unwrap_or(&self.cache));
        tool
    }

    /// The workspace that holds the library's and the visualizer's sources.
    pub fn workspace(&self) -> PathBuf {
        self.working_tree.clone().unwrap_or_else(|| self.versioned.join("source"))
    }

    /// The visualizer's page, script and WASM.
    #[cfg(feature = "viz")]
    pub fn site(&self) -> PathBuf {
        self.versioned.join("site")
    }

    /// Keeps other set-ups out until the returned file is dropped or this process ends.
    pub fn lock(&self) -> Result<File> {
        let open = || {
            [&self.cache, &self.versioned].into_iter().try_for_each(fs::create_dir_all)?;
            File::create(self.cache.join("lock"))
        };
        let lock = open().with_context(|| {
            format!(
                "cannot write to {}; set STRIDEWISE_CACHE to another folder",
                self.cache.display()
            )
        })?;
        if lock.try_lock().is_err() {
            streams::remark("Waiting for another Stridewise set-up to finish");
            lock.lock()?;
        }
        Ok(lock)
    }

    /// Runs `build` unless it has finished before with the same `inputs`. A working tree may have
    /// changed since, so there it always runs.
    pub fn once(&self, name: &str, inputs: &str, build: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.is_done(name, inputs) || self.working_tree.is_some() {
            let stamp = self.stamp(name);
            _ = fs::remove_file(&stamp);
            build()?;
            fs::write(&stamp, inputs).with_context(|| format!("writing {}", stamp.display()))?;
        }
        Ok(())
    }

    pub fn is_built(&self, name: &str) -> bool {
        self.stamp(name).exists() && self.versioned.join(name).exists()
    }

    pub fn is_done(&self, name: &str, inputs: &str) -> bool {
        self.is_built(name) && fs::read_to_string(self.stamp(name)).is_ok_and(|done| done == inputs)
    }

    fn stamp(&self, name: &str) -> PathBuf {
        self.versioned.join(format!("{name}.done"))
    }

    pub fn unpack_sources(&self) -> Result<()> {
        match self.working_tree {
            Some(_) => Ok(()),
            None => self.once("source", "", || SOURCES.unpack(&self.workspace())),
        }
    }

    /// The lessons have a folder of their own, so that a corrected one costs no compiling.
    pub fn course(&self) -> Result<Material> {
        let (workspace, built) = (self.workspace(), self.versioned.join("judge"));
        if self.working_tree.is_some() {
            return Ok(Material { lessons: workspace.join("lessons"), workspace, built });
        }
        let name = format!("course-{}", LESSONS.fingerprint);
        let folder = self.versioned.join(&name);
        if !self.is_built(&name) || !self.is_built("source") {
            let _lock = self.lock()?;
            self.unpack_sources()?;
            self.once(&name, "", || LESSONS.unpack(&folder))?;
        }
        Ok(Material { lessons: folder.join("lessons"), workspace, built })
    }
}

fn this_version_in(folder: &Path) -> PathBuf {
    folder.join("versions").join(format!("{}-{}", env!("CARGO_PKG_VERSION"), SOURCES.fingerprint))
}
