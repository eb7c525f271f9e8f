//! Explains the copies that a real PyTorch program has made: their kind, their cause and their cure.
//!
//! The Python package only writes a [`Record`] of layouts. Each claim here is worked out from that
//! by the layout engine, and a cure is offered only if a replay of the run's later steps bears it out.

mod cause;
mod cure;
mod findings;
mod kind;
mod ops;
mod page;
mod record;
mod replay;
mod report;
mod timeline;
mod words;

pub use findings::Finding;
pub use kind::Kind;
pub use record::{Line, Record};
pub use report::{Copied, MadeBy, Place, Report};
