//! Examples to learn from: six patterns in the plane, and Fashion-MNIST.

mod dataset;
#[cfg(feature = "download")]
mod download;
mod fashion_mnist;
mod idx;
mod patterns;

pub use dataset::{Batches, Dataset};
pub use fashion_mnist::FashionMnist;
pub use idx::read_idx;
pub use patterns::Pattern;

use std::path::{Path, PathBuf};

use stridewise_tensor::Error;

/// Where Stridewise keeps what it has fetched or built: `STRIDEWISE_CACHE`, or else `stridewise`
/// in the user's cache folder.
pub fn cache_folder() -> Option<PathBuf> {
    match setting("STRIDEWISE_CACHE") {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(dirs::cache_dir()?.join("stridewise")),
    }
}

fn setting(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn about(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::new(format!("{}: {problem}", path.display()))
}
