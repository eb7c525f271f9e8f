//! Keeps a student's answer away from all files but its own, by the system's own means.
//!
//! An answer can reach for files twice: while it is compiled, by `include_str!` or `#[path]`, and
//! while it runs. So the grader starts rustc in an [`Sandbox`], and the judge calls [`seal`]
//! before it calls the answer.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

use std::io;

use serde::{Deserialize, Serialize};
pub use system::{Sandbox, seal};
use tempfile::TempDir;

/// How a process is confined. The better one comes first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mechanism {
    /// It is the user `nobody`, and its root folder holds only what it needs. Only root can do this.
    Jail,
    /// Linux refuses it all other files. Any user can ask for this, from Linux 5.19 on.
    Landlock,
}

/// Describes a temporary folder that no other user can open.
pub fn private_folder(prefix: &str) -> tempfile::Builder<'_, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix);
    // On Windows, each user has a temporary folder of their own.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
}

/// A folder in which answers and their checks are built.
pub fn scratch() -> io::Result<TempDir> {
    private_folder("stridewise-check-").tempdir()
}
