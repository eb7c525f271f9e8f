//! Elements as a shader sees them: 32-bit words, of which an `i64` takes two and a `bool` one.
//! Narrower ones are packed.

use stridewise_layout::{Error, Result};
use stridewise_tensor::backend::Buffer;
use stridewise_tensor::{DType, Device};

use super::Shaders;
use crate::Memory;

/// No GPU binds an empty buffer, and the longest element is a vector of four words.
pub const LEAST_WORDS: u64 = 4;

/// What is inside a [`Buffer`] on this backend.
pub struct Stored {
    pub memory: Memory,
    pub words: u64,
    dtype: DType,
    count: usize,
}

pub fn bytes_of(dtype: DType) -> u64 {
    if dtype == DType::Bool { 4 } else { dtype.bytes() as u64 }
}

impl Stored {
    pub fn inside(buffer: &Buffer) -> &Stored {
        buffer.0.downcast_ref().expect("this backend made the buffer")
    }
}

pub fn allocate(on: &Shaders, dtype: DType, count: u64) -> Result<Buffer> {
    if dtype == DType::F64 {
        return Err(Error::new(format!("there is no f64 on {}", on.name))
            .note("WGSL's widest float is f32: convert with float(), or stay on the CPU"));
    }
    let words = count.saturating_mul(bytes_of(dtype)).div_ceil(4);
    let memory = on.runner.allocate(words.max(LEAST_WORDS))?;
    Ok(Buffer(Box::new(Stored { memory, words, dtype, count: count as usize })))
}

pub fn upload(on: &Shaders, host: Buffer) -> Result<Buffer> {
    let dtype = host.dtype().expect("what is uploaded is in ordinary memory");
    let (count, words) = match host.bytes() {
        Some(bytes) => (bytes.len() / dtype.bytes(), bytemuck::pod_collect_to_vec(bytes)),
        None => {
            let words = Vec::from_iter(host.into_vec::<bool>().into_iter().map(u32::from));
            (words.len(), words)
        }
    };
    let buffer = allocate(on, dtype, count as u64)?;
    on.runner.write(&Stored::inside(&buffer).memory, &words)?;
    Ok(buffer)
}

pub fn download(on: &Shaders, buffer: Buffer) -> Result<Buffer> {
    let &Stored { ref memory, words, dtype, count } = Stored::inside(&buffer);
    let words = on.runner.read(memory, words)?;
    on.index_errors.raise(&*on.runner)?;
    if dtype == DType::Bool {
        return Ok(Buffer::new(words.into_iter().map(|word| word != 0).collect()));
    }
    let mut host = Device::cpu().allocate(dtype, count as u64)?;
    let bytes = host.bytes_mut().expect("numbers on the CPU are bytes");
    bytes.copy_from_slice(&bytemuck::cast_slice(&words)[..bytes.len()]);
    Ok(host)
}

/// The low word, and then the high one.
pub fn halves_of(long: i64) -> [u32; 2] {
    [long as u32, (long >> 32) as u32]
}

pub fn long_of([low, high]: [u32; 2]) -> i64 {
    i64::from(high) << 32 | i64::from(low)
}
