//! Where set-up puts things. All of it is in the cache, and may be deleted at any time.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use stridewise_grader::Material;

use crate::material::{LESSONS, SOURCES};

/// Names a checkout whose sources are used in place of the packed ones.
pub const SOURCE_SETTING: &str = "STRIDEWISE_SOURCE";

pub struct Home {
    /// Holds what all versions share: JupyterLab, toolchains, data.
    pub cache: PathBuf,
    /// Holds what is built from this version's sources.
    pub versioned: PathBuf,
    pub working_tree: Option<PathBuf>,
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
        let version = match working_tree {
            Some(_) => "working-tree".to_owned(),
            None => format!("{}-{}", env!("CARGO_PKG_VERSION"), SOURCES.fingerprint),
        };
        Ok(Home { versioned: cache.join("versions").join(version), cache, working_tree })
    }

    /// The workspace that holds the library's and the visualizer's sources.
    pub fn workspace(&self) -> PathBuf {
        self.working_tree.clone().unwrap_or_else(|| self.versioned.join("source"))
    }

    /// The visualizer's page, script and WASM.
    pub fn site(&self) -> PathBuf {
        self.versioned.join("site")
    }

    /// Keeps other set-ups out until the returned file is dropped or this process ends.
    pub fn lock(&self) -> Result<File> {
        let open = || {
            fs::create_dir_all(&self.versioned).and_then(|()| File::create(self.cache.join("lock")))
        };
        let lock = open().with_context(|| {
            format!(
                "cannot write to {}; set STRIDEWISE_CACHE to another folder",
                self.cache.display()
            )
        })?;
        if lock.try_lock().is_err() {
            eprintln!("Waiting for another Stridewise set-up to finish");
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
            fs::write(stamp, inputs)?;
        }
        Ok(())
    }

    fn is_done(&self, name: &str, inputs: &str) -> bool {
        fs::read_to_string(self.stamp(name)).is_ok_and(|done| done == inputs)
            && self.versioned.join(name).exists()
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
        if !self.is_done(&name, "") || !self.is_done("source", "") {
            let _lock = self.lock()?;
            self.unpack_sources()?;
            self.once(&name, "", || LESSONS.unpack(&folder))?;
        }
        Ok(Material { lessons: folder.join("lessons"), workspace, built })
    }
}
