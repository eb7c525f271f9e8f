//! A learner's four kernels as a device of the library, on which real layers then train.

use std::sync::{Arc, Mutex};

use stridewise_tensor::backend::{Backend, Input, Output};
use stridewise_tensor::{DType, Device, MapOp, ReduceOp, Result, ZipOp};
use support::{Array, Storage};

use crate::plain;

/// All its arithmetic on floats is done by `kernels`. Copies, and work on labels, are the library's.
pub fn device_of(kernels: impl support::Backend + 'static) -> Device {
    Device::new(Adapter { kernels: Box::new(kernels), rest: Device::reference() })
}

struct Adapter {
    kernels: Box<dyn support::Backend>,
    rest: Device,
}

#[derive(Debug)]
struct Unwatched(Mutex<Vec<f32>>);

impl Storage for Unwatched {
    fn read(&self, offset: isize, into: &mut [f32]) {
        into.copy_from_slice(&self.0.lock().unwrap()[offset as usize..][..into.len()]);
    }

    fn write(&self, offset: isize, value: f32) {
        self.0.lock().unwrap()[offset as usize] = value;
    }
}

fn lent(input: Input) -> Array {
    let (values, layout) = input.typed::<f32>();
    Array::new(plain(layout), Arc::new(Unwatched(Mutex::new(values.to_vec()))))
}

fn filled(out: Output, kernel: impl FnOnce(&Array)) -> Result<()> {
    let (values, layout) = out.typed::<f32>();
    // A slot that the kernel leaves alone must not pass for 0.
    layout.offsets().for_each(|offset| values[offset as usize] = f32::NAN);
    let storage = Arc::new(Unwatched(Mutex::new(values.to_vec())));
    kernel(&Array::new(plain(layout), storage.clone()));
    storage.read(0, values);
    Ok(())
}

impl Backend for Adapter {
    fn name(&self) -> &str {
        "yours"
    }

    fn map(&self, op: MapOp, out: Output, x: Input) -> Result<()> {
        match out.dtype {
            DType::F32 => filled(out, |out| self.kernels.map(&lent(x), out, &|x| op.apply(x))),
            _ => self.rest.map(op, out, x),
        }
    }

    fn zip(&self, op: ZipOp, out: Output, a: Input, b: Input) -> Result<()> {
        let f = |a: f32, b| op.apply(a, b);
        match out.dtype {
            DType::F32 => filled(out, |out| self.kernels.zip(&lent(a), &lent(b), out, &f)),
            _ => self.rest.zip(op, out, a, b),
        }
    }

    fn reduce(&self, op: ReduceOp, out: Output, x: Input) -> Result<()> {
        let f = |a: f32, b| op.step().apply(a, b);
        match out.dtype {
            DType::F32 => filled(out, |out| self.kernels.reduce(&lent(x), out, op.identity(), &f)),
            _ => self.rest.reduce(op, out, x),
        }
    }

    fn matmul(&self, out: Output, a: Input, b: Input) -> Result<()> {
        filled(out, |out| self.kernels.matmul(&lent(a), &lent(b), out))
    }

    fn copy(&self, out: Output, x: Input) -> Result<()> {
        self.rest.copy(out, x)
    }

    fn gather(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        self.rest.gather(out, x, axis, index)
    }

    fn scatter_add(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
        self.rest.scatter_add(out, x, axis, index)
    }
}
