//! What it takes to train a network: layers, a loss, optimizers and data.
//!
//! ```
//! use stridewise_nn::{Adam, Linear, Module, Optimizer, Relu, Sequential, accuracy, cross_entropy};
//! use stridewise_nn::data::Pattern;
//!
//! let points = Pattern::Xor.sample(100, 1);
//! let model = Sequential::new().then(Linear::new(2, 16)).then(Relu).then(Linear::new(16, 2));
//! let mut optimizer = Adam::new(model.parameters(), 0.05);
//! for _ in 0..200 {
//!     optimizer.zero_grad();
//!     cross_entropy(&model.forward(&points.inputs), &points.labels).backward();
//!     optimizer.step();
//! }
//! assert!(accuracy(&model.forward(&points.inputs), &points.labels) > 0.95);
//! ```

pub mod data;
mod layers;
mod loss;
mod optimizers;

pub use layers::{Linear, Module, Relu, Sequential};
pub use loss::{accuracy, cross_entropy, try_cross_entropy};
pub use optimizers::{Adam, Optimizer, Sgd};
