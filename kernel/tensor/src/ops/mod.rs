//! The ops, each beside its gradient. An op checks its arguments, broadcasts them, calls one
//! kernel, and records a rule for `backward`. Gradients are themselves written as ops, and an op
//! that is composed of others needs none.

mod activation;
mod adam;
mod attention;
mod choose;
mod compare;
mod conv;
mod convert;
mod dropout;
mod einsum;
mod formula;
mod fused;
mod gather;
mod in_place;
mod index;
mod into;
mod join;
mod linear;
mod map;
mod matmul;
mod norm;
mod operand;
mod operators;
mod pool;
mod quantize;
mod reduce;
mod resize;
mod rotary;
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

pub use attention::{Mask, scaled_dot_product_attention};
pub use einsum::einsum;
pub use index::{Index, Indices, Selection};
pub use operand::Operand;
pub use reduce::{Axes, keepdim};
pub use resize::Interpolation;
pub use rotary::rotary;
pub use run::{OrRaise, Placeholder, run_op};
pub use sliding::Sliding;
