//! The `stridewise` library, built as one shared object.
//!
//! evcxr compiles each cell on its own, and would link a fresh copy of the library into each:
//! a new thread pool every time, and a random generator that always starts over. Cells that
//! link against this share a single copy.

pub use stridewise::*;
