//! The ops, each beside its gradient. An op checks its arguments, broadcasts them, calls one
//! kernel, and records a rule for `backward`. Gradients are themselves written as ops, and an op
//! that is composed of others needs none.

mod activation;
mod choose;
mod compare;
mod conv;
mod convert;
mod gather;
mod in_place;
mod join;
mod map;
mod matmul;
mod operators;
mod pool;
mod reduce;
mod sliding;
mod softmax;
mod split;
mod statistics;
mod view;
mod write;
mod zip;

pub(crate) use conv::convolve_by_columns;
pub use reduce::{Axes, keepdim};
pub use sliding::Sliding;
pub use write::{Collision, Reads};
pub use zip::Operand;
