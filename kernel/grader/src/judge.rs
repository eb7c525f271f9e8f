//! The judge and the support crate, which are prebuilt. So a check needs only rustc.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use stridewise_confine::{Mechanism, Sandbox};
use stridewise_prebuilt::Prebuilt;

use crate::{Material, compile, files};

pub struct Judge {
    /// Changes with the compiler and with the sources.
    pub fingerprint: u64,
    pub library: Prebuilt,
    /// What rustc is told, so that a crate may use `support`.
    pub with_support: Vec<OsString>,
    /// The same for `judge`.
    pub with_judge: Vec<OsString>,
    /// For answers that are not those of whoever asks.
    pub enclosure: Option<Sandbox>,
}

impl Judge {
    pub fn provide(material: &Material) -> Result<Judge> {
        let library = (material.library)()?;
        Ok(Judge {
            // The folder is named after what it was built from.
            fingerprint: files::hash(&[&library.folder.to_string_lossy()]),
            with_support: library.link("support", "support")?,
            with_judge: library.link("judge", "judge")?,
            library,
            enclosure: None,
        })
    }

    /// Confines answers by the first means with which rustc is seen to work.
    pub fn confine(&mut self) -> Result<()> {
        let compiler = &self.library.compiler;
        let (rustc, mut reasons) = (compiler.rustc(), Vec::new());
        let mut needed = files::under(&compiler.standard_library)?;
        needed.push(compiler.standard_library.clone());
        needed.extend(self.library.files_of("support")?);
        for means in [Mechanism::Jail, Mechanism::Landlock] {
            let mut attempt = || {
                let rustc = rustc.get_program().as_ref();
                self.enclosure = Some(Sandbox::new(means, rustc, &needed)?);
                compile::nothing(self)
            };
            match attempt() {
                Ok(()) => return Ok(()),
                Err(error) => reasons.push(format!("{means:?}: {error:#}")),
            }
        }
        self.enclosure = None;
        Err(anyhow!(reasons.join("; ")))
    }
}
