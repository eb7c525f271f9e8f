//! The same names as on Linux, for systems on which nothing can be confined.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use tempfile::TempDir;

use crate::Mechanism;

/// None can be made here.
pub enum Sandbox {}

#[expect(missing_docs, reason = "they are documented in linux.rs")]
impl Sandbox {
    pub fn new(_: Mechanism, _program: &Path, _files: &[PathBuf]) -> io::Result<Sandbox> {
        Err(refusal())
    }

    pub fn means(&self) -> Mechanism {
        match *self {}
    }

    pub fn scratch(&self) -> io::Result<TempDir> {
        match *self {}
    }

    pub fn spawn(&self, _: &mut Command, _folder: &Path) -> io::Result<Child> {
        match *self {}
    }
}

/// Fails.
pub fn seal(_: Mechanism) -> io::Result<()> {
    Err(refusal())
}

fn refusal() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "only Linux has the means")
}
