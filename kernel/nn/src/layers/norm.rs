//! Layers that keep activations at a steady size.

use std::fmt;

use stridewise_tensor::{Tensor, census, is_recomputing};

use super::mode::Mode;
use super::run_layer;
use crate::functional::{self, Statistics};
use crate::{Module, parts};

/// Gives each vector mean 0 and variance 1, and then a learned scale and shift.
///
/// ```
/// # use stridewise_nn::{LayerNorm, Module};
/// # use stridewise_tensor::Tensor;
/// let normal = LayerNorm::new(2).forward(&Tensor::from([10.0, 30.0]));
/// assert!(normal.allclose(&Tensor::from([-1.0, 1.0]), 1e-6));
/// ```
#[derive(Clone)]
pub struct LayerNorm {
    /// The scale. Its shape is that of the last axes, which are normalized together.
    pub weight: Tensor,
    /// The shift.
    pub bias: Tensor,
    /// Added to the variance, which may be 0.
    pub epsilon: f64,
}

impl LayerNorm {
    /// A layer with scale 1 and shift 0.
    #[track_caller]
    pub fn new(width: usize) -> LayerNorm {
        let (weight, bias) = (Tensor::ones(width), Tensor::zeros(width));
        LayerNorm { weight: weight.requires_grad(), bias: bias.requires_grad(), epsilon: 1e-5 }
    }
}

impl Module for LayerNorm {
    parts!(weight, bias);

    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let LayerNorm { weight, bias, epsilon } = self;
        run_layer(self, "layer_norm", input, || {
            functional::layer_norm(input, weight.shape(), [Some(weight), Some(bias)], *epsilon)
        })
    }
}

impl fmt::Debug for LayerNorm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        census::report([&self.weight, &self.bias]);
        write!(f, "LayerNorm({:?})", self.weight.shape())
    }
}

/// Divides each vector by its root mean square, and then applies a learned scale.
///
/// ```
/// # use stridewise_nn::{Module, RmsNorm};
/// # use stridewise_tensor::Tensor;
/// assert!(RmsNorm::new(2).forward(&Tensor::from([7.0, -1.0])).allclose(&Tensor::from([1.4, -0.2]), 1e-6));
/// ```
#[derive(Clone)]
pub struct RmsNorm {
    /// The scale. Its shape is that of the last axes, which are normalized together.
    pub weight: Tensor,
    /// Added to the mean square, which may be 0.
    pub epsilon: f64,
}

impl RmsNorm {
    /// A layer with scale 1.
    #[track_caller]
    pub fn new(width: usize) -> RmsNorm {
        RmsNorm { weight: Tensor::ones(width).requires_grad(), epsilon: f32::EPSILON.into() }
    }
}

impl Module for RmsNorm {
    parts!(weight);

    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let RmsNorm { weight, epsilon } = self;
        run_layer(self, "rms_norm", input, || {
            functional::rms_norm(input, weight.shape(), Some(weight), *epsilon)
        })
    }
}

impl fmt::Debug for RmsNorm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        census::report([&self.weight]);
        write!(f, "RmsNorm({:?})", self.weight.shape())
    }
}

/// Gives each channel of some images mean 0 and variance 1, and then a learned scale and shift. It
/// trains on each batch's own statistics, and after `eval()` uses their running means.
///
/// ```
/// # use stridewise_nn::{BatchNorm2d, Module};
/// # use stridewise_tensor::Tensor;
/// let norm = BatchNorm2d::new(1);
/// norm.forward(&Tensor::from([[[[10.0, 30.0]]]]));
/// assert_eq!(norm.running_mean.item(), 2.0);
/// ```
pub struct BatchNorm2d {
    /// The scale of each channel.
    pub weight: Tensor,
    /// The shift of each channel.
    pub bias: Tensor,
    /// The estimate of each channel's mean.
    pub running_mean: Tensor,
    /// The estimate of each channel's variance.
    pub running_var: Tensor,
    /// How many batches those have seen.
    pub num_batches_tracked: Tensor,
    /// How far a batch moves the estimates towards its own statistics.
    pub momentum: f64,
    /// Added to the variance, which may be 0.
    pub epsilon: f64,
    mode: Mode,
}

impl BatchNorm2d {
    /// A layer that is training, with PyTorch's defaults.
    #[track_caller]
    pub fn new(channels: usize) -> BatchNorm2d {
        BatchNorm2d {
            weight: Tensor::ones(channels).requires_grad(),
            bias: Tensor::zeros(channels).requires_grad(),
            running_mean: Tensor::zeros(channels),
            running_var: Tensor::ones(channels),
            num_batches_tracked: Tensor::from(0),
            momentum: 0.1,
            epsilon: 1e-5,
            mode: Mode::default(),
        }
    }
}

impl Module for BatchNorm2d {
    parts!(weight, bias, running_mean, running_var, num_batches_tracked);

    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let (running, is_training) =
            ([&self.running_mean, &self.running_var], self.mode.is_training());
        let statistics = if is_training {
            Statistics::Updating(running, self.momentum)
        } else {
            Statistics::Running(running)
        };
        run_layer(self, "batch_norm", input, || {
            let output = functional::batch_norm(
                input,
                statistics,
                [Some(&self.weight), Some(&self.bias)],
                self.epsilon,
            );
            if is_training && !is_recomputing() {
                self.num_batches_tracked.add_(1);
            }
            output
        })
    }

    fn set_training(&self, is_training: bool) {
        self.mode.set(is_training, "a batch norm's mode");
    }
}

impl fmt::Debug for BatchNorm2d {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        census::report([&self.weight, &self.bias]);
        write!(f, "BatchNorm2d({})", self.weight.numel())
    }
}
