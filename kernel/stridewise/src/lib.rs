//! A tensor library for learning how tensors really work.
//!
//! ```
//! use stridewise::prelude::*;
//!
//! let x = Tensor::arange(6).view([2, 3]);
//! assert_eq!(x.t().strides(), [1, 3]);
//! x.t().show(); // a live figure in a notebook, and a line of text anywhere else
//! ```

mod animation;
mod loss_curve;
#[doc(hidden)]
pub mod notebook;
mod show;

pub use animation::Animation;
pub use loss_curve::LossCurve;
pub use show::{Show, ShowTensor};
pub use stridewise_figure as figure;
pub use stridewise_layout as layout;
pub use stridewise_nn as nn;
pub use stridewise_tensor::*;

/// The names that every notebook starts with.
pub mod prelude {
    pub use crate::layout::{Layout, Notation, Strided};
    pub use crate::nn::data::{Dataset, FashionMnist, Pattern};
    pub use crate::nn::{
        Adam, Linear, Module, Optimizer, Relu, Sequential, Sgd, accuracy, cross_entropy,
    };
    pub use crate::typed::{Const, View};
    pub use crate::{DType, Device, Generator, Pack, Step, Tensor};
    pub use crate::{LossCurve, Show, ShowTensor};
    pub use crate::{gradcheck, keepdim, manual_seed, no_grad, set_default_device};
}
