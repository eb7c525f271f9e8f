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
pub mod einops;
mod element;
pub mod ladder;
mod lend;
mod limit;
mod literal;
mod locks;
pub mod observe;
mod ops;
mod pack;
mod print;
mod random;
mod read;
mod scalar;
mod state;
mod storage;
#[doc(hidden)]
pub mod tape;
mod tensor;
pub mod typed;
mod value;

pub use autograd::{Flow, Graph, Vertex, checkpoint, gradcheck};
pub use backend::{BlockFormat, MapOp, ReduceOp, ZipOp};
pub use device::Device;
pub use dtype::DType;
pub use element::Element;
pub use half::{bf16, f16};
pub use lend::custom_kernel;
pub use limit::MemoryLimit;
pub use literal::Nested;
pub use ops::{
    Axes, Index, Indices, Interpolation, Mask, Operand, Sliding, einsum, keepdim, rotary, run_op,
    scaled_dot_product_attention,
};
#[doc(hidden)]
pub use ops::{OrRaise, Placeholder, Selection};
pub use pack::{Pack, PackIter};
pub use random::Generator;
pub use scalar::Scalar;
pub use state::{
    allocations, default_device, interrupt, is_grad_enabled, is_recomputing, is_tracing,
    manual_seed, no_grad, rng_state, set_default_device, spare_bytes, with_grad,
};
pub use stridewise_layout::{
    Collision, Error, ErrorKind, Integer, Integers, Layout, OrPanic, Reads, Result, Slice, Slices,
    Step, Strided, ViewOp, attempt, s,
};
pub use tensor::Tensor;
pub use value::Value;
