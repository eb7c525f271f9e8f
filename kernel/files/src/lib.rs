//! Tensors on disk, in the formats that PyTorch and NumPy use.
//!
//! An error names its file. A file is written under another name and then renamed, so a save that
//! fails leaves the old one whole.

mod csv;
mod npy;
mod npz;
mod safetensors;

use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use stridewise_tensor::{DType, Error, Result, Tensor, attempt};

pub use self::csv::{Csv, Table, read_csv, write_csv};
pub use self::npy::{read_npy, read_npy_as_stored, write_npy};
pub use self::npz::{Npz, write_npz};
pub use self::safetensors::{read_safetensors, read_safetensors_as_stored, write_safetensors};

type Attempt<T> = Result<T, Box<dyn std::error::Error>>;

/// An error that names its file.
#[doc(hidden)]
pub fn about(path: &Path, problem: impl Display) -> Error {
    Error::new(format!("{}: {problem}", path.display()))
}

fn read<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Attempt<T>) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|cause| about(path, cause))?;
    if bytes.is_empty() {
        return Err(about(path, "the file is empty"));
    }
    parse(&bytes).map_err(|cause| about(path, cause))
}

fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Attempt<()>) -> Result<()> {
    let attempt = || -> Attempt<()> {
        let mut file = BufWriter::new(AtomicWriteFile::open(behind_links(path)?)?);
        fill(&mut file)?;
        Ok(file.into_inner().map_err(|error| error.into_error())?.commit()?)
    };
    attempt().map_err(|cause| about(path, format!("it could not be saved: {cause}")))
}

/// Renaming onto a symbolic link would replace the link, and leave its target stale. That target
/// need not exist yet, which `canonicalize` would ask for.
fn behind_links(path: &Path) -> Attempt<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        match std::fs::read_link(&path) {
            Ok(target) => path.set_file_name(target),
            Err(_) => return Ok(path),
        }
    }
    Err("its symbolic links go round in a circle".into())
}

/// Narrow floats as `f32`, and integers as `i64`.
fn widened(tensor: Tensor) -> Result<Tensor> {
    match tensor.dtype() == DType::Bool {
        true => Ok(tensor),
        false => attempt(|| tensor.cast(tensor.dtype().for_arithmetic())),
    }
}

/// Whole numbers become `i64`, which holds only the lower half of `u64`.
fn signed(value: u64) -> Result<i64> {
    value.try_into().map_err(|_| Error::new(format!("{value} is past the largest i64, 2⁶³ - 1")))
}

fn torch_save_refusal() -> Error {
    Error::new("this is a zip archive, as torch.save writes")
        .note("in Python, save it with safetensors.torch.save_file instead")
}
