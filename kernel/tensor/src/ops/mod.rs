//! The ops, each beside its gradient. An op checks its arguments, broadcasts them, calls one
//! kernel, and records a rule for `backward`. Gradients are themselves written as ops, and an op
//! that is composed of others needs none.

mod activation;
mod adam;
mod choose;
mod compare;
mod conv;
mod convert;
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
mod reduce;
mod run;
mod sliding;
mod softmax;
mod split;
mod statistics;
mod view;
mod write;
mod zip;

pub use index::{Index, Indices, Selection};
pub use operand::Operand;
pub use reduce::{Axes, keepdim};
pub use run::{OrRaise, Placeholder, run_op};
pub use sliding::Sliding;
