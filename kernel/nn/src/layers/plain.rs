//! Layers with no parameters.

use std::fmt;

use stridewise_tensor::Tensor;

use super::mode::Mode;
use crate::Module;
use crate::rate::{Rate, has_rate};

macro_rules! layers {
    ($($(#[$doc:meta])* $name:ident: $method:ident($($argument:expr),*);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Module for $name {
            #[inline]
            #[track_caller]
            fn forward(&self, input: &Tensor) -> Tensor {
                let _scope = self.scope();
                input.$method($($argument),*)
            }
        }
    )*};
}

layers! {
    /// Turns negative numbers into 0. Without it, two linear layers would be no better than one.
    Relu: relu();
    /// A smooth ReLU.
    Gelu: gelu();
    /// Each number times its sigmoid.
    Silu: silu();
    /// Squashes each number to between -1 and 1.
    Tanh: tanh();
    /// Squashes each number to between 0 and 1.
    Sigmoid: sigmoid();
    /// Makes each example one vector.
    Flatten: flatten(1, -1);
}

/// While training, zeroes a random fraction of its input, so that no one feature is relied on.
///
/// ```
/// # use stridewise_nn::{Dropout, Module};
/// # use stridewise_tensor::Tensor;
/// let (dropout, x) = (Dropout::new(0.5), Tensor::ones([100]));
/// assert_eq!(dropout.forward(&x).max().item(), 2.0);
/// dropout.eval();
/// assert_eq!(dropout.forward(&x), x);
/// ```
pub struct Dropout {
    chance: Rate,
    mode: Mode,
}

has_rate!(Dropout, chance, "a dropout's rate");

impl Dropout {
    /// A layer that is training, and zeroes each element with the chance `rate`.
    pub fn new(rate: f64) -> Dropout {
        Dropout { chance: Rate::new(rate), mode: Mode::default() }
    }
}

impl Module for Dropout {
    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let rate = self.rate;
        if !self.mode.is_training() {
            return input.clone();
        }
        let _scope = self.scope();
        input.dropout(rate)
    }

    fn set_training(&self, is_training: bool) {
        self.mode.set(is_training, "a dropout's mode");
    }
}

impl fmt::Debug for Dropout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Dropout");
        fields
            .field("rate", &self.chance.rate)
            .field("is_training", &self.mode.is_training())
            .finish()
    }
}
