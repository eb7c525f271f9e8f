//! What it takes to train a network: layers, losses, optimizers, data and files.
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

mod audit;
pub mod data;
pub mod functional;
mod layers;
mod loss;
mod module;
mod moving;
mod optimizers;
mod part;
mod rate;
mod saving;

pub use layers::*;
pub use loss::*;
pub use module::Module;
pub use optimizers::{
    Adam, AdamW, Group, Optimizer, Schedule, Sgd, clip_grad_norm_, clip_grad_value_,
};
pub use part::{AsPart, Part};
pub use rate::Rate;
pub use saving::{load_checkpoint, save_checkpoint};
pub use stridewise_files as files;
#[doc(hidden)]
pub use stridewise_tensor::Tensor;
