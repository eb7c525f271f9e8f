//! The IDX format, in which the MNIST data sets come: two zero bytes, a type, a rank, a big-endian
//! `u32` for each axis, and then the elements in row-major order.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use stridewise_tensor::{Result, Tensor, attempt};

use super::about;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const UNSIGNED_BYTE: u8 = 0x08;
/// A small gzip file can unpack to any size, so the header is judged before the body is read.
const MAX_ELEMENTS: u64 = 1 << 30;

/// Reads an IDX file of unsigned bytes, gzipped or not, as `f32` from 0 to 255.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("labels");
/// std::fs::write(&path, [0, 0, 8, 1, 0, 0, 0, 2, 7, 9]).unwrap();
/// assert_eq!(stridewise_nn::data::read_idx(&path).unwrap().to_vec::<i64>(), [7, 9]);
/// ```
pub fn read_idx(path: impl AsRef<Path>) -> Result<Tensor> {
    let path = path.as_ref();
    let (shape, values) = open(path).and_then(parse).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => about(path, "the file ends too early"),
        _ => about(path, error),
    })?;
    attempt(|| Tensor::new(values, shape)).map_err(|error| about(path, error))
}

/// Goes by content, not by name: a browser may unpack a download and leave `.gz` on its name.
pub(super) fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file = BufReader::new(File::open(path)?);
    let is_gzipped = file.fill_buf()?.starts_with(&GZIP_MAGIC);
    Ok(if is_gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

fn parse(mut source: impl Read) -> io::Result<(Vec<usize>, Vec<f32>)> {
    let refuse = |reason: String| Err(io::Error::other(reason));
    let mut word = || {
        let mut bytes = [0; 4];
        source.read_exact(&mut bytes).map(|()| bytes)
    };
    let rank = match word()? {
        [0, 0, UNSIGNED_BYTE, rank] => rank,
        [0, 0, kind, _] => {
            return refuse(format!(
                "its elements have type {kind:#04x}, and only unsigned bytes (0x08) are read"
            ));
        }
        start => {
            return refuse(format!(
                "not an IDX file: it starts with \"{}\", not two zero bytes",
                start.escape_ascii()
            ));
        }
    };
    let lengths = (0..rank).map(|_| Ok(u32::from_be_bytes(word()?) as usize));
    let shape = lengths.collect::<io::Result<Vec<_>>>()?;
    let count = shape.iter().fold(1_u64, |count, &length| count.saturating_mul(length as u64));
    if count > MAX_ELEMENTS {
        return refuse(format!("shape {shape:?} is past the limit of {MAX_ELEMENTS} elements"));
    }
    // A piece at a time, so that the bytes and the floats are never both in memory.
    let (mut body, mut values) =
        (BufReader::with_capacity(1 << 16, source.take(count + 1)), Vec::new());
    while let piece @ [_, ..] = body.fill_buf()? {
        values.extend(piece.iter().copied().map(f32::from));
        let length = piece.len();
        body.consume(length);
    }
    let found = values.len() as u64;
    if found != count {
        let found = if found > count { "more".to_owned() } else { format!("only {found}") };
        return refuse(format!("shape {shape:?} needs {count} bytes, but the file holds {found}"));
    }
    Ok((shape, values))
}
