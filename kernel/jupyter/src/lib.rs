//! The Stridewise kernel for Jupyter: evcxr, with the library already loaded.
//!
//! `server.rs` holds the sockets and never blocks. `worker.rs` answers requests one at a time on
//! a thread of its own, through a `session.rs`, whose cells run in a third process that evcxr
//! starts. `relay.rs` passes on what they print and draw. `exercises.rs` answers `:check` and
//! `:hint`, which evcxr never sees.

mod build_folder;
mod cell;
mod exercises;
mod failure;
mod hints;
mod interrupter;
mod relay;
mod server;
mod session;
mod worker;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use stridewise::notebook::INTERRUPT_FILE;
use stridewise_grader::{Desk, Material};

use crate::build_folder::BuildFolder;

pub use crate::build_folder::copy_tree;
/// The folder in which Jupyter looks for the user's own kernels.
pub use jupyter_zmq_client::user_data_dir;

/// Must be called first in `main`: evcxr starts this same program to run the cells in.
pub fn runtime_hook() {
    // A cell in an endless loop would otherwise spin on after its kernel was killed.
    if std::env::var_os("EVCXR_IS_RUNTIME").is_some()
        && let Some(flag) = std::env::var_os(INTERRUPT_FILE).map(PathBuf::from)
    {
        std::thread::spawn(move || {
            if flag.parent().is_some_and(|root| build_folder::outlive(root).is_ok()) {
                std::process::exit(1);
            }
        });
    }
    evcxr::runtime_hook();
}

/// Where the library that cells use comes from.
#[derive(Clone, Debug)]
pub struct Library {
    /// The workspace that holds its sources and `Cargo.lock`.
    pub workspace: PathBuf,
    /// Where it is kept once compiled, so that no kernel has to compile it again.
    pub prebuilt: PathBuf,
}

/// Compiles the library as cells need it, into [`Library::prebuilt`].
///
/// This sets an environment variable, so it must be called before any thread is started.
pub fn prebuild(library: &Library) -> Result<()> {
    let folder = BuildFolder::create()?;
    let mut session = session::Session::start(library, &folder, false)?;
    session.try_out()?;
    // rust-analyzer may want crates that Cargo did not, and a kernel may have no network.
    session.warm_up();
    drop(session);
    folder.save_as(&library.prebuilt)
}

/// Copies as much of the standard library's sources as rust-analyzer needs, for `RUST_SRC_PATH`.
///
/// It would otherwise spend seconds of every start on processor intrinsics, and ask the network
/// for the standard library's own dependencies.
pub fn abridge_standard_library(whole: &Path, abridged: &Path) -> Result<()> {
    _ = std::fs::remove_dir_all(abridged);
    let copy = |part: &str| copy_tree(&whole.join(part), &abridged.join(part));
    ["core/src", "alloc/src", "std/src"].into_iter().try_for_each(copy)
}

/// Serves the Jupyter client that wrote `connection_file`, until it says to shut down.
///
/// This sets an environment variable, so it must be called before any thread is started.
pub fn serve(connection_file: &Path, library: Library, course: Material) -> Result<()> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(connection_file)?)?);
    let connection = read().with_context(|| format!("reading {}", connection_file.display()))?;
    let folder = BuildFolder::create()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(server::serve(&connection, library, Desk::new(course), folder))
}
