//! NumPy's npz: a zip archive with an npy file for each array. An array can be far larger than its
//! archive, so each is read only when it is asked for, and one row can be had without the rest.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use stridewise_tensor::{Error, Result, Strided, Tensor};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::npy::{MAX_HEADER_BYTES, decode, header, write_to};
use super::{Attempt, about, widened};

/// The most bytes that are unpacked into memory at once.
const MAX_BYTES: u64 = 1 << 30;

/// An open archive. Its arrays are read as by [`read_npy`](super::read_npy).
///
/// ```
/// # use stridewise_files::{Npz, write_npz};
/// # use stridewise_tensor::Tensor;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("arrays.npz");
/// write_npz(&path, [("x", Tensor::arange(6).view([3, 2]))])?;
/// assert_eq!(Npz::open(&path)?.read_row("x", 1)?, Tensor::from([2, 3]));
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
pub struct Npz<Source>(ZipArchive<Source>);

impl Npz<BufReader<File>> {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = File::open(&path).map_err(|cause| about(path.as_ref(), cause))?;
        Npz::new(BufReader::new(file)).map_err(|cause| about(path.as_ref(), cause))
    }
}

impl<Source: Read + Seek> Npz<Source> {
    /// Opens an archive that is somewhere else, such as in memory.
    pub fn new(source: Source) -> Result<Self> {
        let refusal = |cause| Error::new("this is no npz file, or it is cut short").note(cause);
        let archive = Npz(ZipArchive::new(source).map_err(refusal)?);
        if archive.0.file_names().flatten().any(|name| name.ends_with("/data.pkl")) {
            return Err(super::torch_save_refusal());
        }
        if archive.names().is_empty() && !archive.0.is_empty() {
            return Err(Error::new("this zip archive is no npz file: it has no npy file in it"));
        }
        Ok(archive)
    }

    /// The names of its arrays.
    pub fn names(&self) -> Vec<String> {
        self.0
            .file_names()
            .flatten()
            .filter_map(|it| Some(it.strip_suffix(".npy")?.to_owned()))
            .collect()
    }

    /// A whole array.
    pub fn read(&mut self, name: &str) -> Result<Tensor> {
        self.read_as_stored(name).and_then(widened)
    }

    /// The same, as by [`read_npy_as_stored`](super::read_npy_as_stored).
    pub fn read_as_stored(&mut self, name: &str) -> Result<Tensor> {
        self.part(name, None).map_err(|cause| Error::new(format!("{name}: {cause}")))
    }

    /// One position along the first axis of an array. Those before it are unpacked and dropped.
    pub fn read_row(&mut self, name: &str, row: usize) -> Result<Tensor> {
        self.part(name, Some(row))
            .map_err(|cause| Error::new(format!("{name}: {cause}")))
            .and_then(widened)
    }

    fn part(&mut self, name: &str, row: Option<usize>) -> Attempt<Tensor> {
        let Some(number) = self.0.index_for_name(&format!("{name}.npy")) else {
            return Err(format!("there is no such array, only: {}", self.names().join(", ")).into());
        };
        let (mut file, mut start) = (self.0.by_index(number)?, Vec::new());
        file.by_ref().take(2 * MAX_HEADER_BYTES as u64).read_to_end(&mut start)?;
        let mut after_header = &start[..];
        let (dtype, whole) = header(&mut after_header)?;
        let (layout, skipped) = match (row, whole.shape()) {
            (None, _) => (whole.clone(), 0),
            (Some(row), [rows, rest @ ..]) if row < *rows && whole.is_contiguous() => {
                (Strided::row_major(rest)?, row as u64)
            }
            (Some(row), [rows, ..]) if row < *rows => return Err("it is not in C's order".into()),
            (Some(row), shape) => return Err(format!("shape {shape:?} has no row {row}").into()),
        };
        let size = layout.count().saturating_mul(dtype.num_bytes().unwrap_or(0) as u64);
        if size > MAX_BYTES {
            return Err(format!("shape {:?} is past the limit of 1 GiB", layout.shape()).into());
        }
        let (mut file, mut data) = (after_header.chain(file), Vec::new());
        io::copy(&mut file.by_ref().take(size.saturating_mul(skipped)), &mut io::sink())?;
        // The checksum is compared at the end of an array, so one byte more is asked for.
        file.take(size + 1).read_to_end(&mut data)?;
        decode(&dtype, layout, &data)
    }
}

/// Writes named tensors, as `numpy.savez_compressed` does.
pub fn write_npz(
    path: impl AsRef<Path>,
    arrays: impl IntoIterator<Item = (impl Into<String>, Tensor)>,
) -> Result<()> {
    super::write(path.as_ref(), |file| {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, tensor) in arrays {
            archive
                .start_file(name.into() + ".npy", SimpleFileOptions::default().large_file(true))?;
            let mut entry = io::BufWriter::new(&mut archive);
            write_to(&mut entry, &tensor)?;
            io::Write::flush(&mut entry)?;
        }
        Ok(file.write_all(archive.finish()?.get_ref())?)
    })
}
