//! The few kernels on which everything else is built.
//!
//! The layer above has already checked shapes, broadcast with zero strides and made the dtypes
//! agree. So a kernel only computes, and seven short loops can train a real network:
//! `reference.rs` is exactly that.

mod adam;
mod arithmetic;
mod blocks;
mod buffer;
pub(crate) mod cpu;
mod expression;
mod flops;
mod formula;
mod fused;
mod kernel;
pub(crate) mod memory;
mod number;
pub(crate) mod philox;
mod reference;

pub use adam::AdamStep;
pub use arithmetic::{MapOp, ReduceOp, ZipOp};
pub use blocks::BlockFormat;
pub use buffer::{Buffer, Input, Output};
pub(crate) use cpu::Cpu;
pub use expression::Expression;
pub use formula::{Formula, Term};
pub use fused::{Fused, Geometry, Unknown};
pub use kernel::{Kernel, StorageView, launch};
pub use number::Number;
pub use philox::{philox, threshold_and_scale};
pub(crate) use reference::Reference;

use std::any::Any;

use crate::element::with_element;
use crate::{DType, Error, Result, Strided};

/// A set of kernels. Inputs have any strides. An output shares its buffer with no input, and no
/// two of its indices share an offset. Only `copy` and `gather` see every dtype: the others see
/// `i64`, `f32` and `f64`.
pub trait Backend: Any + Send + Sync {
    /// Tells this device from others: tensors can meet in an op if their devices' names match.
    fn name(&self) -> &str;

    /// `out[i] = op(x[i])`.
    fn map(&self, op: MapOp, out: Output, x: Input) -> Result<()>;

    /// `out[i] = op(a[i], b[i])`.
    fn zip(&self, op: ZipOp, out: Output, a: Input, b: Input) -> Result<()>;

    /// Reduces `x` along each axis where `out`, which is row-major, has length 1.
    fn reduce(&self, op: ReduceOp, out: Output, x: Input) -> Result<()>;

    /// `out[.., i, j] = Σₖ a[.., i, k] · b[.., k, j]`. `out` is row-major.
    fn matmul(&self, out: Output, a: Input, b: Input) -> Result<()>;

    /// `out[i] = x[i]`, converted to the dtype of `out`.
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
        let terms = vec![Term::Old, Term::Input(0), Term::Zip(op, 0, 1)];
        self.formula(&Formula { terms }, out, &[b])
    }

    /// `out[i] += factor · x[i]`, for floats: one step of gradient descent.
    fn add_scaled(&self, out: Output, factor: f64, x: Input) -> Result<()> {
        let (scaled, sum) = (Term::Zip(ZipOp::Mul, 1, 2), Term::Zip(ZipOp::Add, 0, 3));
        let terms = vec![Term::Old, Term::Constant(factor.into()), Term::Input(0), scaled, sum];
        self.formula(&Formula { terms }, out, &[x])
    }

    /// `out[i] = formula(inputs[..][i])`, which a backend may do in one pass over memory.
    fn formula(&self, formula: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        formula.term_by_term(self, out, inputs)
    }

    /// The same for a formula that reduces the last axis. The inputs have one shape, and are not empty.
    /// `out` is row-major, and may have one column if the result is the same all along each row.
    fn rows(&self, formula: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        formula.term_by_term(self, out, inputs)
    }

    /// A product, and then a formula in which it is [`Term::Old`]. The factors are the first two inputs,
    /// and the formula has the others. A backend may finish each part before that goes to memory.
    fn matmul_then(&self, formula: &Formula, out: Output, inputs: &[Input]) -> Result<()> {
        self.matmul(Output { buffer: &mut *out.buffer, ..out }, inputs[0], inputs[1])?;
        self.formula(formula, out, &inputs[2..])
    }

    /// Whether [`Backend::fused`] takes `op`, for inputs of these layouts, of which the first has `dtype`.
    fn has_fused(&self, _op: &Fused, _dtype: DType, _inputs: &[&Strided]) -> bool {
        false
    }

    /// One kernel for an op that is otherwise composed of several.
    fn fused(&self, op: &Fused, _out: Output, _inputs: &[Input]) -> Result<()> {
        Err(Error::new(format!("{} has no kernel for {}", self.name(), op.name())))
    }

    /// One step of Adam in one pass over memory, if the backend has such a kernel. All four operands
    /// are contiguous `f32`, of one shape and not empty. It returns whether it has done the step.
    fn adam(&self, _step: &AdamStep, _state: [Output; 3], _gradient: Input) -> Result<bool> {
        Ok(false)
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
        Error::index(format!("position {position} is outside an axis of length {length}"))
    })
}
