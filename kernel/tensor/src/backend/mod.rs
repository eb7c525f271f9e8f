//! The few kernels on which everything else is built.
//!
//! The layer above has already checked shapes, broadcast with zero strides and made the element
//! types agree. So a kernel only computes, and seven short loops can train a real network:
//! `reference.rs` is exactly that.

mod arithmetic;
mod buffer;
pub(crate) mod cpu;
pub mod fused;
pub(crate) mod memory;
mod number;
mod reference;

pub use arithmetic::{MapOp, ReduceOp, ZipOp};
pub use buffer::{Buffer, Input, Output};
pub(crate) use cpu::Cpu;
pub use fused::AdamStep;
pub use number::Number;
pub(crate) use reference::Reference;

pub use crate::storage::launch;

use std::any::Any;

use crate::dtype::with_element;
use crate::{DType, Error, Result, Strided, Tensor};

/// A set of kernels. Inputs have any strides. An output shares its buffer with no input, and no
/// two of its indices share an offset. `map`, `zip`, `reduce` and `matmul` never see `bool`.
pub trait Backend: Any + Send + Sync {
    /// Tells this device from others: tensors can meet in an op if their devices' names match.
    fn name(&self) -> &str;

    /// `out[i] = op(x[i])`.
    fn map(&self, op: MapOp, out: Output, x: Input) -> Result<()>;

    /// `out[i] = op(a[i], b[i])`.
    fn zip(&self, op: ZipOp, out: Output, a: Input, b: Input) -> Result<()>;

    /// Folds `x` along each axis where `out`, which is row-major, has length 1.
    fn reduce(&self, op: ReduceOp, out: Output, x: Input) -> Result<()>;

    /// `out[.., i, j] = Σₖ a[.., i, k] · b[.., k, j]`. `out` is row-major.
    fn matmul(&self, out: Output, a: Input, b: Input) -> Result<()>;

    /// `out[i] = x[i]`, converted to the element type of `out`.
    fn copy(&self, out: Output, x: Input) -> Result<()>;

    /// `out[i] = x[i, but with index[i] along axis]`. `out` and `index` have one shape, which is
    /// that of `x` along every other axis.
    fn gather(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()>;

    /// The reverse of `gather`: `out[i, but with index[i] along axis] += x[i]`.
    fn scatter_add(&self, out: Output, x: Input, axis: usize, index: Input) -> Result<()>;

    /// Moves a `Vec` of elements to the device. A backend on the CPU leaves it as it is.
    fn upload(&self, host: Buffer) -> Result<Buffer> {
        Ok(host)
    }

    /// The reverse of `upload`.
    fn download(&self, buffer: Buffer) -> Result<Buffer> {
        Ok(buffer)
    }

    /// A new buffer. Some kernel will overwrite all of it, so it may hold anything.
    fn allocate(&self, dtype: DType, count: u64) -> Result<Buffer> {
        self.upload(with_element!(dtype, T => {
            Buffer::new(vec![T::default(); Buffer::affordable::<T>(count)?])
        }))
    }

    /// Waits for a device that works in the background, and returns any error that it has met.
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    /// `out[i] = op(out[i], b[i])`, which a backend may do without a temporary.
    fn zip_assign(&self, op: ZipOp, out: Output, b: Input) -> Result<()> {
        fused::zip_assign(self, op, out, b)
    }

    /// `out[i] += factor · x[i]`, for floats: one step of gradient descent.
    fn add_scaled(&self, out: Output, factor: f64, x: Input) -> Result<()> {
        fused::add_scaled(self, out, factor, x)
    }

    /// The row-major softmax of floats, or its logarithm. Here and below, the tensors are untracked
    /// and not empty.
    fn softmax(&self, x: &Tensor, axis: usize, logarithm: bool) -> Result<Tensor> {
        fused::softmax(x, axis, logarithm)
    }

    /// A 2-D convolution of floats with stride 1, from its input, weight and bias. The input has
    /// four axes, and each padding is less than its window.
    fn convolve(&self, inputs: [&Tensor; 3], padding: [usize; 2]) -> Result<Tensor> {
        fused::convolve(inputs, padding)
    }

    /// The gradient of that convolution's weight, from its input and the gradient of its result.
    fn weight_gradient(&self, inputs: [&Tensor; 2], padding: [usize; 2]) -> Result<Tensor> {
        fused::weight_gradient(inputs, padding)
    }

    /// For each row of `planes` and each window, the column of its first largest element. The first
    /// layout gives the column at which each window starts, and the second the steps within one.
    fn window_winners(&self, planes: &Tensor, windows: [&Strided; 2]) -> Result<Tensor> {
        fused::window_winners(planes, windows)
    }

    /// One step of Adam, which a backend may do in one pass over memory instead of a dozen.
    fn adam(&self, step: &AdamStep, state: [&Tensor; 3], gradient: &Tensor) -> Result<()> {
        step.compose(state, gradient)
    }
}

/// Checks one entry of a gather's or a scatter's `index` against the length of its axis.
///
/// ```
/// assert!(stridewise_tensor::backend::checked_position(3, 3).is_err());
/// ```
#[inline]
pub fn checked_position(position: i64, length: usize) -> Result<usize> {
    usize::try_from(position).ok().filter(|&position| position < length).ok_or_else(|| {
        Error::new(format!("position {position} is outside an axis of length {length}"))
    })
}
