//! Tensors: a storage, a [`Strided`] to read it through, and a record of how they were computed.
//!
//! Read it from the top down. `ops/` checks shapes, broadcasts, and states each op's gradient.
//! `autograd/` chains those gradients. `backend/` does the arithmetic.
//!
//! ```
//! use stridewise_tensor::Tensor;
//!
//! let x = Tensor::from([1.0, 2.0, 3.0]).requires_grad();
//! (&x * &x).sum().backward();
//! assert_eq!(x.grad().to_vec::<f32>(), [2.0, 4.0, 6.0]);
//! ```

mod autograd;
pub mod backend;
#[doc(hidden)]
pub mod census;
mod create;
mod device;
mod dtype;
pub mod ladder;
mod limit;
mod literal;
mod locks;
pub mod observe;
mod ops;
mod pack;
mod print;
mod random;
mod read;
mod state;
mod storage;
#[doc(hidden)]
pub mod tape;
mod tensor;
pub mod typed;
mod value;

pub use autograd::{Flow, Graph, Vertex, gradcheck};
pub use backend::{MapOp, ReduceOp, ZipOp};
pub use device::Device;
pub use dtype::{DType, Element, Scalar};
pub use limit::MemoryLimit;
pub use literal::Nested;
pub use ops::{Axes, Index, Indices, Operand, Sliding, keepdim, run_op};
#[doc(hidden)]
pub use ops::{OrRaise, Placeholder, Selection};
pub use pack::{Pack, PackIter};
pub use random::Generator;
pub use state::{
    allocations, default_device, interrupt, is_tracing, manual_seed, no_grad, set_default_device,
};
pub use stridewise_layout::{
    Collision, Error, ErrorKind, Integer, Integers, Layout, OrPanic, Reads, Result, Slice, Slices,
    Step, Strided, ViewOp, attempt, s,
};
pub use tensor::Tensor;
pub use value::Value;
