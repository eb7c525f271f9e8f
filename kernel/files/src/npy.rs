//! NumPy's npy: one array, whose header says whether it is stored in C's order or in Fortran's.

use std::io::Write;
use std::path::Path;

use npyz::{
    AutoSerialize, Deserialize, NpyHeader, Order, TypeChar, TypeRead, WriteOptions, WriterBuilder,
};
use stridewise_tensor::{DType, Element, Error, Result, Strided, Tensor, attempt, f16};

use super::Attempt;

/// NumPy itself reads no longer header unless it is told to.
pub(super) const MAX_HEADER_BYTES: usize = 10_000;

/// The array in a file. `float16` widens to `f32`, and integers to `i64`. Fortran's order becomes
/// strides, and nothing is rearranged.
///
/// ```
/// # use stridewise_files::{read_npy, write_npy};
/// # use stridewise_tensor::Tensor;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("matrix.npy");
/// write_npy(&path, &Tensor::zeros([2, 3]).t())?;
/// assert_eq!(read_npy(&path)?.strides(), [1, 3]);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
pub fn read_npy(path: impl AsRef<Path>) -> Result<Tensor> {
    read_npy_as_stored(path).and_then(super::widened)
}

/// The same in the file's own dtype. Only unsigned integers of 16 bits or more become `i64`.
pub fn read_npy_as_stored(path: impl AsRef<Path>) -> Result<Tensor> {
    super::read(path.as_ref(), |mut bytes| {
        let (dtype, layout) = header(&mut bytes)?;
        decode(&dtype, layout, bytes)
    })
}

/// The dtype and the layout. `bytes` moves on to the first element.
pub(super) fn header(bytes: &mut &[u8]) -> Attempt<(npyz::DType, Strided)> {
    check_header(bytes)?;
    let header =
        NpyHeader::from_reader(bytes).map_err(|cause| format!("its header is damaged: {cause}"))?;
    let shape = header.shape().iter().map(|&length| length.try_into());
    let shape = shape.collect::<Result<Vec<usize>, _>>()?;
    let layout = match header.order() {
        Order::C => Strided::row_major(&shape)?,
        Order::Fortran => Strided::column_major(&shape)?,
    };
    Ok((header.dtype(), layout))
}

/// What the parser would take on trust: the header's length, its depth, and the size of its shape.
fn check_header(bytes: &[u8]) -> Attempt<()> {
    let (length, rest) = match bytes {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _, a, b, rest @ ..] => {
            (u16::from_le_bytes([*a, *b]).into(), rest)
        }
        [0x93, b'N', b'U', b'M', b'P', b'Y', _, _, a, b, c, d, rest @ ..] => {
            (u32::from_le_bytes([*a, *b, *c, *d]), rest)
        }
        [b'P', b'K', ..] => {
            return Err("this is a zip archive, such as an npz: open it with Npz::open".into());
        }
        _ => return Err("this is no npy file".into()),
    };
    let text = rest.get(..length as usize).ok_or("the file is cut short, within its header")?;
    if text.len() > MAX_HEADER_BYTES || text.iter().filter(|byte| b"([{".contains(byte)).count() > 3
    {
        return Err("its elements are records, and a tensor holds plain numbers".into());
    }
    let text = String::from_utf8_lossy(text);
    // The only bare numbers in a header are the lengths, which may be in a tuple or a list.
    let count: f64 = text
        .split(['(', ')', '[', ']', ','])
        .filter_map(|piece| piece.trim().parse().ok())
        .map(|length: f64| length.max(1.0))
        .product();
    if count >= i64::MAX as f64 {
        Err("its shape is past the limit of 2⁶³ elements".into())
    } else {
        Ok(())
    }
}

/// The array whose elements `data` begins with.
pub(super) fn decode(dtype: &npyz::DType, layout: Strided, data: &[u8]) -> Attempt<Tensor> {
    fn each<Stored: Deserialize, T: Element>(
        (dtype, layout, mut data): (&npyz::DType, Strided, &[u8]),
        widen: fn(Stored) -> T,
    ) -> Attempt<Tensor> {
        let (reader, count) = (Stored::reader(dtype)?, layout.count() as usize);
        let values = (0..count).map(|_| reader.read_one(&mut data).map(widen));
        let values = values.collect::<Result<Vec<T>, _>>()?;
        Ok(attempt(|| Tensor::new(values, count).cast(T::DTYPE).as_layout(layout))?)
    }
    let unknown = format!("a tensor here cannot hold {}", dtype.descr());
    let npyz::DType::Plain(element) = dtype else { return Err(unknown.into()) };
    let needed = u128::from(layout.count()) * u128::from(element.size_field());
    let (file, present) = ((dtype, layout.clone(), data), data.len());
    match (element.type_char(), element.size_field()) {
        (TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::Float, _)
            if needed > present as u128 =>
        {
            Err(Error::new("the file is cut short")
                .note(format!(
                    "shape {:?} needs {needed} bytes, and {present} are there",
                    layout.shape()
                ))
                .into())
        }
        (TypeChar::Bool, 1) => each::<bool, bool>(file, Into::into),
        (TypeChar::Uint, 1) => each::<u8, u8>(file, Into::into),
        (TypeChar::Uint, 2) => each::<u16, i64>(file, Into::into),
        (TypeChar::Uint, 4) => each::<u32, i64>(file, Into::into),
        (TypeChar::Uint, 8) => {
            let tensor = each::<u64, i64>(file, u64::cast_signed)?;
            let values = attempt(|| tensor.to_vec())?.into_iter().map(i64::cast_unsigned);
            super::signed(values.max().unwrap_or(0))?;
            Ok(tensor)
        }
        (TypeChar::Int, 1) => each::<i8, i8>(file, Into::into),
        (TypeChar::Int, 2) => each::<i16, i16>(file, Into::into),
        (TypeChar::Int, 4) => each::<i32, i32>(file, Into::into),
        (TypeChar::Int, 8) => each::<i64, i64>(file, Into::into),
        (TypeChar::Float, 2) => each::<f16, f16>(file, Into::into),
        (TypeChar::Float, 4) => each::<f32, f32>(file, Into::into),
        (TypeChar::Float, 8) => each::<f64, f64>(file, Into::into),
        _ => Err(unknown.into()),
    }
}

/// Writes one tensor. As in NumPy, a column-major one keeps its order, and any other is row-major.
pub fn write_npy(path: impl AsRef<Path>, tensor: &Tensor) -> Result<()> {
    super::write(path.as_ref(), |file| write_to(file, tensor))
}

pub(super) fn write_to(file: &mut dyn Write, tensor: &Tensor) -> Attempt<()> {
    match tensor.dtype() {
        DType::Bool => encode::<bool>(file, tensor),
        DType::U8 => encode::<u8>(file, tensor),
        DType::I8 => encode::<i8>(file, tensor),
        DType::I16 => encode::<i16>(file, tensor),
        DType::I32 => encode::<i32>(file, tensor),
        DType::F16 => encode::<f16>(file, tensor),
        DType::BF16 => Err("NumPy has no bf16: save its float(), or use write_safetensors".into()),
        DType::I64 => encode::<i64>(file, tensor),
        DType::F32 => encode::<f32>(file, tensor),
        DType::F64 => encode::<f64>(file, tensor),
    }
}

fn encode<T: Element + AutoSerialize>(file: &mut dyn Write, tensor: &Tensor) -> Attempt<()> {
    let (order, in_order) = match tensor.layout().is_column_major() && !tensor.is_contiguous() {
        true => (Order::Fortran, tensor.detach().permute(Vec::from_iter((0..tensor.rank()).rev()))),
        false => (Order::C, tensor.detach()),
    };
    let shape = Vec::from_iter(tensor.shape().iter().map(|&length| length as u64));
    let options = WriteOptions::<T>::new().default_dtype().order(order).shape(&shape);
    let mut writer = options.writer(file).begin_nd()?;
    writer.extend(attempt(|| in_order.to_vec())?)?;
    Ok(writer.finish()?)
}
