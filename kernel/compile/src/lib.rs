//! A function compiled once and run many times.
//!
//! The closure runs once, on tensors that have shapes and no values, and leaves a tape of kernels.
//! `trace.rs` turns that into a [`Program`], each file in `passes/` improves it, and `run.rs`
//! replays what is left in buffers that it keeps.
//!
//! ```
//! use stridewise_compile::compile;
//! use stridewise_tensor::Tensor;
//!
//! let mut f = compile(|[a, b]| a * b + 1.0, [&[2, 3], &[3]]);
//! assert_eq!(f.program().cost().kernels, 1);
//! assert_eq!(f.run([&Tensor::ones([2, 3]), &Tensor::ones([3])]), Tensor::full([2, 3], 2.0));
//! ```

mod check;
mod compiled;
mod cost;
mod listing;
mod lower;
mod passes;
mod prices;
mod program;
mod rebase;
mod run;
mod signature;
mod timing;
mod tpu_graph;
mod trace;

pub use compiled::{Compiled, compile};
pub use cost::Cost;
pub use passes::{Options, Pass, Stage};
pub use prices::Prices;
pub use program::{Edge, Node, Op, Program};
pub use signature::{Example, Outputs};
pub use timing::Profile;
