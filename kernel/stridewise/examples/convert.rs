//! Converts tensors between npy, npz, safetensors and CSV files, as their extensions say.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use stridewise::nn::files::{Npz, write_npz};
use stridewise::prelude::*;

fn main() -> Result<()> {
    let [from, to] = &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] else {
        bail!("give the file to read, and the file to write");
    };
    let tensors = match extension(from).as_str() {
        "npy" => vec![("array".to_owned(), read_npy(from)?)],
        "npz" => {
            let mut archive = Npz::open(from)?;
            let names = archive.names().into_iter();
            names.map(|name| Ok((name.clone(), archive.read(&name)?))).collect::<Result<_>>()?
        }
        "csv" => vec![("array".to_owned(), read_csv(from, DType::F64)?.values)],
        _ => read_safetensors(from)?.into_iter().collect(),
    };
    for (name, tensor) in &tensors {
        println!("{name}: {tensor:?}");
    }
    Ok(match (extension(to).as_str(), &tensors[..]) {
        ("npy", [(_, tensor)]) => write_npy(to, tensor),
        ("csv", [(_, tensor)]) => write_csv(to, tensor, &[]),
        ("npz", _) => write_npz(to, tensors),
        ("safetensors", _) => write_safetensors(to, tensors),
        _ => bail!("write a .safetensors or .npz file, or for one tensor a .npy or a .csv"),
    }?)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
