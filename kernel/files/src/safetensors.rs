//! safetensors: a JSON header, and then each tensor's elements, row-major and little-endian.

use std::collections::BTreeMap;
use std::path::Path;

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use stridewise_tensor::{DType, Element, Error, Result, Tensor, attempt};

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
    super::read(path.as_ref(), |bytes| {
        let file = SafeTensors::deserialize(bytes).map_err(|cause| explain(bytes, cause))?;
        let named = |(name, view): (&str, TensorView)| {
            Ok((name.to_owned(), decode(&view).map_err(|error| error.during(name))?))
        };
        file.iter().map(named).collect()
    })
}

fn explain(bytes: &[u8], cause: SafeTensorError) -> Error {
    use SafeTensorError::*;
    match cause {
        _ if bytes.starts_with(b"PK") => super::torch_save_refusal(),
        _ if bytes.get(8).is_some_and(|&first| first != b'{') => {
            Error::new("this is no safetensors file")
        }
        HeaderTooSmall | InvalidHeaderLength => {
            Error::new("the file is cut short, within its header")
        }
        MetadataIncompleteBuffer => Error::new("the file is not as long as its header says")
            .note("it was probably cut short: copy or download it again"),
        other => Error::new(format!("its header is damaged: {other}")),
    }
}

fn decode(view: &TensorView) -> Result<Tensor> {
    fn each<T: Element, const N: usize>(
        view: &TensorView,
        value: impl Fn([u8; N]) -> T,
    ) -> Result<Tensor> {
        let values = view.data().as_chunks().0.iter().map(|&bytes| value(bytes)).collect();
        // A copy is in the library's own memory, which is aligned and on huge pages.
        attempt(|| Tensor::new(values, view.shape()).copy())
    }
    match view.dtype() {
        Dtype::BOOL => each(view, |[byte]| byte != 0),
        Dtype::U8 => each(view, |bytes| i64::from(u8::from_le_bytes(bytes))),
        Dtype::I8 => each(view, |bytes| i64::from(i8::from_le_bytes(bytes))),
        Dtype::U16 => each(view, |bytes| i64::from(u16::from_le_bytes(bytes))),
        Dtype::I16 => each(view, |bytes| i64::from(i16::from_le_bytes(bytes))),
        Dtype::U32 => each(view, |bytes| i64::from(u32::from_le_bytes(bytes))),
        Dtype::I32 => each(view, |bytes| i64::from(i32::from_le_bytes(bytes))),
        Dtype::I64 => each(view, i64::from_le_bytes),
        Dtype::U64 => {
            let values = view.data().as_chunks().0.iter().copied().map(u64::from_le_bytes);
            super::signed(values.max().unwrap_or(0))?;
            each(view, i64::from_le_bytes)
        }
        Dtype::F16 => each(view, |bytes| f16::from_le_bytes(bytes).to_f32()),
        Dtype::BF16 => each(view, |bytes| bf16::from_le_bytes(bytes).to_f32()),
        Dtype::F32 => each(view, f32::from_le_bytes),
        Dtype::F64 => each(view, f64::from_le_bytes),
        other => Err(Error::new(format!("a tensor here cannot hold {other}"))),
    }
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
    fn each<T: Element, const N: usize>(
        tensor: &Tensor,
        bytes: fn(T) -> [u8; N],
    ) -> Result<Vec<u8>> {
        Ok(attempt(|| tensor.to_vec())?.into_iter().flat_map(bytes).collect())
    }
    Ok(match tensor.dtype() {
        DType::Bool => (Dtype::BOOL, each(tensor, |truth: bool| [truth.into()])?),
        DType::I64 => (Dtype::I64, each(tensor, i64::to_le_bytes)?),
        DType::F32 => (Dtype::F32, each(tensor, f32::to_le_bytes)?),
        DType::F64 => (Dtype::F64, each(tensor, f64::to_le_bytes)?),
    })
}
