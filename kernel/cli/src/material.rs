//! The files that `build.rs` packed into this program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

include!(concat!(env!("OUT_DIR"), "/material.rs"));

pub struct Packed {
    /// Differs whenever the files do, so that two builds never share what they make of them.
    pub fingerprint: &'static str,
    files: &'static [(&'static str, &'static [u8])],
}

impl Packed {
    pub fn unpack(&self, folder: &Path) -> Result<()> {
        for (name, content) in self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, content))
                .with_context(|| format!("writing {}", path.display()))?;
        }
        Ok(())
    }
}
