//! The files that `build.rs` packed into this program.

use std::fs;
use std::path::Path;

use anyhow::Result;

include!(concat!(env!("OUT_DIR"), "/material.rs"));

/// Differs whenever the packed sources do, so that two builds never share what they compile.
pub fn version() -> String {
    format!("{}-{FINGERPRINT}", env!("CARGO_PKG_VERSION"))
}

/// Writes out the sources, as a Cargo workspace.
pub fn unpack_sources(workspace: &Path) -> Result<()> {
    for (name, content) in SOURCES {
        let path = workspace.join(name);
        fs::create_dir_all(path.parent().unwrap_or(workspace))?;
        fs::write(path, content)?;
    }
    Ok(())
}

/// Each lesson's file name and content, in course order.
#[cfg_attr(not(feature = "lab"), expect(dead_code, reason = "only `lab` writes a course folder"))]
pub fn lessons() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    LESSONS.iter().map(|&(name, content)| (name.trim_start_matches("lessons/"), content))
}
