//! Elements as a shader sees them: 32-bit words, of which an `i64` takes two and a `bool` one.

use stridewise_layout::{Error, Result};
use stridewise_tensor::DType;
use stridewise_tensor::backend::Buffer;

use super::Shaders;
use crate::Memory;

/// No GPU binds an empty buffer, and the longest element is a vector of four words.
pub const LEAST_WORDS: u64 = 4;

/// What is inside a [`Buffer`] on this backend.
pub struct Stored {
    pub memory: Memory,
    pub words: u64,
    dtype: DType,
}

pub fn words_in(dtype: DType) -> u64 {
    match dtype {
        DType::Bool | DType::F32 => 1,
        DType::I64 | DType::F64 => 2,
    }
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
    let words = count.saturating_mul(words_in(dtype));
    let memory = on.runner.allocate(words.max(LEAST_WORDS))?;
    Ok(Buffer(Box::new(Stored { memory, words, dtype })))
}

pub fn upload(on: &Shaders, host: Buffer) -> Result<Buffer> {
    let dtype = host.dtype().expect("what is uploaded is in ordinary memory");
    let words: Vec<u32> = match dtype {
        DType::Bool => host.into_vec::<bool>().into_iter().map(u32::from).collect(),
        DType::I64 => host.into_vec().into_iter().flat_map(halves_of).collect(),
        DType::F32 => host.into_vec().into_iter().map(f32::to_bits).collect(),
        DType::F64 => Vec::new(),
    };
    let buffer = allocate(on, dtype, words.len() as u64 / words_in(dtype))?;
    on.runner.write(&Stored::inside(&buffer).memory, &words)?;
    Ok(buffer)
}

pub fn download(on: &Shaders, buffer: Buffer) -> Result<Buffer> {
    let Stored { memory, words, dtype } = Stored::inside(&buffer);
    let words = on.runner.read(memory, *words)?;
    on.index_errors.raise(&*on.runner)?;
    Ok(match dtype {
        DType::Bool => Buffer::new(words.into_iter().map(|word| word != 0).collect()),
        DType::I64 => Buffer::new(words.as_chunks().0.iter().copied().map(long_of).collect()),
        DType::F32 | DType::F64 => Buffer::new(words.into_iter().map(f32::from_bits).collect()),
    })
}

/// The low word, and then the high one.
pub fn halves_of(long: i64) -> [u32; 2] {
    [long as u32, (long >> 32) as u32]
}

pub fn long_of([low, high]: [u32; 2]) -> i64 {
    i64::from(high) << 32 | i64::from(low)
}
