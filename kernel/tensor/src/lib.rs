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
mod create;
mod device;
mod dtype;
mod ops;
mod pack;
mod print;
mod random;
mod state;
mod storage;
mod tensor;
pub mod typed;

pub use autograd::gradcheck;
pub use create::Nested;
pub use device::Device;
pub use dtype::{DType, Element, Scalar};
pub use ops::{Axes, Operand, keepdim};
pub use pack::{Pack, PackIter};
pub use random::Generator;
pub use state::{interrupt, manual_seed, no_grad, set_default_device};
pub use stridewise_layout::{
    Error, Integer, Integers, Layout, OrPanic, Result, Slices, Step, Strided,
};
pub use tensor::Tensor;
