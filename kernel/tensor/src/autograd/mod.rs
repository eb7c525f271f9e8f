//! Reverse-mode differentiation. Each op leaves a node that knows its own gradient (`node.rs`), and
//! `backward.rs` visits the nodes from the result back to the leaves.

mod backward;
mod checkpoint;
mod custom;
mod gradcheck;
mod graph;
mod leaf;
mod node;
mod views;

pub use checkpoint::checkpoint;
pub use gradcheck::gradcheck;
pub use graph::{Flow, Graph, Vertex};
pub(crate) use node::Node;
pub(crate) use views::AutogradState;
