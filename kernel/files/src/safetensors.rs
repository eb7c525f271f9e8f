//! safetensors: a JSON header, and then each tensor's elements, row-major and little-endian.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo, TensorView};
use stridewise_tensor::{DType, Device, Error, Result, Tensor, attempt, default_device};

use super::{Attempt, about};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

const DTYPES: [(Dtype, DType); 10] = [
    (Dtype::BOOL, DType::Bool),
    (Dtype::U8, DType::U8),
    (Dtype::I8, DType::I8),
    (Dtype::I16, DType::I16),
    (Dtype::I32, DType::I32),
    (Dtype::I64, DType::I64),
    (Dtype::F16, DType::F16),
    (Dtype::BF16, DType::BF16),
    (Dtype::F32, DType::F32),
    (Dtype::F64, DType::F64),
];

/// Every tensor in a file, by name. Narrow floats widen to `f32`, and integers to `i64`.
///
/// ```
/// # use stridewise_files::{read_safetensors, write_safetensors};
/// # use stridewise_tensor::Tensor;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("weights.safetensors");
/// write_safetensors(&path, [("steps", Tensor::from(7))])?;
/// assert_eq!(read_safetensors(&path)?["steps"].item(), 7.0);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
pub fn read_safetensors(path: impl AsRef<Path>) -> Result<BTreeMap<String, Tensor>> {
    read_each(path.as_ref(), super::widened)
}

/// The same in the file's own dtypes, so that it takes no more memory than the file has bytes. Only
/// unsigned integers of 16 bits or more become `i64`.
pub fn read_safetensors_as_stored(path: impl AsRef<Path>) -> Result<BTreeMap<String, Tensor>> {
    read_each(path.as_ref(), Ok)
}

/// The tensors lie one after another, and each is read straight into its storage.
fn read_each(
    path: &Path,
    finish: fn(Tensor) -> Result<Tensor>,
) -> Result<BTreeMap<String, Tensor>> {
    let read = || -> Attempt<_> {
        let (mut file, mut tensors) = (File::open(path)?, BTreeMap::new());
        let header = header(&mut file)?;
        for name in header.offset_keys() {
            let info = header.info(&name).expect("the header has listed it");
            let stored = decode(&mut file, info).map_err(|cause| format!("{name}: {cause}"))?;
            let tensor = finish(stored)?;
            tensors.insert(name, attempt(|| tensor.to(&default_device()))?);
        }
        Ok(tensors)
    };
    read().map_err(|cause| about(path, cause))
}

fn header(file: &mut File) -> Attempt<Metadata> {
    let (mut start, size) = (Vec::new(), file.metadata()?.len());
    file.by_ref().take(9).read_to_end(&mut start)?;
    let length = match start[..] {
        [] => return Err("the file is empty".into()),
        [b'P', b'K', 3, 4, .., last] if last != b'{' => {
            return Err(super::torch_save_refusal().into());
        }
        [_, _, _, _, _, _, _, _, first] if first != b'{' => {
            return Err("this is no safetensors file".into());
        }
        _ => start.first_chunk().map_or(u64::MAX, |&bytes| u64::from_le_bytes(bytes)),
    };
    if length > size.saturating_sub(8) {
        return Err("the file is cut short, within its header".into());
    }
    if length > MAX_HEADER_BYTES {
        return Err("its header is past the limit of 100 MB".into());
    }
    let mut text = start.split_off(8);
    file.by_ref().take(length.saturating_sub(1)).read_to_end(&mut text)?;
    let header: Metadata =
        serde_json::from_slice(&text).map_err(|cause| format!("its header is damaged: {cause}"))?;
    if header.data_len() as u64 != size - 8 - length {
        return Err(Error::new("the file is not as long as its header says")
            .note("it was probably cut short: copy or download it again")
            .into());
    }
    Ok(header)
}

fn decode(file: &mut File, TensorInfo { dtype, shape, .. }: &TensorInfo) -> Attempt<Tensor> {
    let mut read_as = |dtype: DType| -> Attempt<Tensor> {
        let tensor = attempt(|| Tensor::empty(&Device::cpu(), dtype, shape))?;
        let bytes = attempt(|| tensor.storage().view_dtype(DType::U8))?;
        bytes.with_slice_mut(|bytes| file.read_exact(bytes))?;
        Ok(tensor)
    };
    // An unsigned integer is read as the signed one of its width, and then moved back up.
    let (signed, bits) = match dtype {
        Dtype::BOOL => return Ok(read_as(DType::U8)?.bool()),
        Dtype::U16 => (read_as(DType::I16)?, 16),
        Dtype::U32 => (read_as(DType::I32)?, 32),
        Dtype::U64 => {
            let tensor = read_as(DType::I64)?;
            super::signed(tensor.with_slice(|all: &[i64]| {
                all.iter().map(|it| it.cast_unsigned()).max().unwrap_or(0)
            }))?;
            return Ok(tensor);
        }
        _ => {
            return match DTYPES.iter().find(|(theirs, _)| theirs == dtype) {
                Some(&(_, ours)) => read_as(ours),
                None => Err(format!("a tensor here cannot hold {dtype}").into()),
            };
        }
    };
    Ok(attempt(|| signed.long() % (1_i64 << bits))?)
}

/// Writes tensors under their names. Views are written as their values, row-major.
pub fn write_safetensors(
    path: impl AsRef<Path>,
    tensors: impl IntoIterator<Item = (impl Into<String>, Tensor)>,
) -> Result<()> {
    super::write(path.as_ref(), |file| {
        let mut encoded = BTreeMap::new();
        for (name, tensor) in tensors {
            let name: String = name.into();
            if name == "__metadata__" || encoded.contains_key(&name) {
                return Err(format!("the name {name} is taken").into());
            }
            encoded.insert(name, (encode(&tensor)?, tensor));
        }
        let mut views = Vec::new();
        for (name, ((dtype, bytes), tensor)) in &encoded {
            views.push((name, TensorView::new(*dtype, tensor.shape().to_vec(), bytes)?));
        }
        Ok(file.write_all(&safetensors::serialize(views, None)?)?)
    })
}

fn encode(tensor: &Tensor) -> Result<(Dtype, Vec<u8>)> {
    let (dtype, _) =
        DTYPES.iter().find(|(_, ours)| *ours == tensor.dtype()).expect("each dtype is listed");
    attempt(|| {
        let values = tensor.detach().to(&Device::cpu()).contiguous().flatten(0, -1);
        let bytes = match values.dtype() == DType::Bool || values.numel() == 0 {
            true => values.cast(DType::U8),
            false => values
                .storage()
                .narrow(0, values.storage_offset(), values.numel())
                .view_dtype(DType::U8),
        };
        (*dtype, bytes.to_vec())
    })
}
