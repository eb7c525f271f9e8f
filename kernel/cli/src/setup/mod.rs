//! Everything that must be fetched or built before first use. Each step may be run again, also
//! after being killed halfway, and does nothing if its result is there.

#[cfg(feature = "lab")]
pub mod jupyterlab;
#[cfg(feature = "lab")]
pub mod kernel;
mod progress;
pub mod toolchain;
pub mod visualizer;

pub use progress::Steps;
