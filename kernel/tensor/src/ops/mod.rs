//! The ops, each beside its gradient. An op checks its arguments, broadcasts them, calls one
//! kernel, and records a rule for `backward`. Gradients are themselves written as ops.

mod convert;
mod gather;
mod in_place;
mod map;
mod matmul;
mod operators;
mod reduce;
mod softmax;
mod view;
mod zip;

pub use reduce::{Axes, keepdim};
pub use zip::Operand;
