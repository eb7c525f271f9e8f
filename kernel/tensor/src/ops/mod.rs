//! The ops, each beside its gradient. An op checks its arguments, broadcasts them, calls one
//! kernel, and records a rule for `backward`. Gradients are themselves written as ops, and an op
//! that is composed of others needs none.

mod activation;
mod adam;
mod choose;
mod compare;
mod conv;
mod convert;
mod einsum;
mod fused;
mod gather;
mod in_place;
mod index;
mod into;
mod join;
mod linear;
mod map;
mod matmul;
mod operand;
mod operators;
mod pool;
mod quantize;
mod reduce;
mod resize;
mod run;
mod sample;
mod sliding;
mod softmax;
mod sort;
mod split;
mod statistics;
mod view;
mod write;
mod zip;

pub use einsum::einsum;
pub use index::{Index, Indices, Selection};
pub use operand::Operand;
pub use reduce::{Axes, keepdim};
pub use resize::Interpolation;
pub use run::{OrRaise, Placeholder, run_op};
pub use sliding::Sliding;
