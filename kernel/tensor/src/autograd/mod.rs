//! Reverse-mode differentiation. Each op leaves a node that knows its own gradient, and
//! `backward` visits the nodes from the result back to the leaves.

mod backward;
mod gradcheck;
mod graph;

pub use gradcheck::gradcheck;
pub(crate) use graph::Node;
