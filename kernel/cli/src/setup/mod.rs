//! Everything that must be fetched or built before first use. Each step may be run again, also
//! after being killed halfway, and does nothing if its result is there.

#[cfg(feature = "lab")]
pub mod jupyterlab;
#[cfg(feature = "lab")]
pub mod kernel;
#[cfg(feature = "viz")]
mod steps;
#[cfg(feature = "viz")]
pub mod toolchain;
mod tools;
#[cfg(feature = "viz")]
pub mod visualizer;

#[cfg(feature = "viz")]
pub use steps::Steps;
pub use tools::{answer_of, run_tool};
#[cfg(feature = "viz")]
pub use visualizer::copy_files;
