//! Where each element of a tensor lives. This crate holds no data, only arithmetic on indices.
//!
//! Kernels, error messages and pictures all ask the same [`Layout`], so they cannot disagree.
//!
//! ```
//! use stridewise_layout::Layout;
//!
//! let matrix = Layout::row_major(&[2, 3])?;
//! assert_eq!(matrix.offset_of(&[1, 2]), 5);
//! assert_eq!(matrix.transpose(0, 1)?.strides(), [1, 3]);
//! # Ok::<(), stridewise_layout::Error>(())
//! ```

mod arguments;
mod axes;
mod broadcast;
mod error;
mod indices;
mod plan;
mod reshape;
mod slice;
mod strided;
mod view_op;

pub use arguments::{Integer, Integers};
pub use axes::{resolve_axes, resolve_axis};
pub use broadcast::broadcast_shapes;
pub use error::{Error, OrPanic, Result};
pub use indices::{indices, unravel};
pub use plan::{Plan, Run};
pub use reshape::resolve_lengths;
pub use slice::{Slice, Slices, Step};
pub use strided::{Layout, MAX_RANK};
pub use view_op::{Outcome, ViewOp};

/// One value for each axis. Up to rank 4 it needs no allocation.
pub type PerAxis<T> = smallvec::SmallVec<[T; 4]>;
