//! Reverse-mode differentiation. Each op leaves a node that knows its own gradient, and
//! `backward` visits the nodes from the result back to the leaves.

mod backward;
mod custom;
mod gradcheck;
mod graph;
mod trail;
mod witness;

pub use gradcheck::gradcheck;
pub(crate) use graph::Node;
pub(crate) use trail::Trail;
pub(crate) use witness::Witnessed;
pub use witness::{Flow, Graph, Vertex};
