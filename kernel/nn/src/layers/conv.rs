//! Layers that slide a window along one axis or two.

use std::fmt;

use stridewise_tensor::{Error, Integers, OrPanic, Sliding, Tensor};

use super::weight_and_bias;
use crate::{Module, parts};

/// Filters that slide along `RANK` axes.
#[derive(Clone)]
pub struct Conv<const RANK: usize> {
    /// `[filters, channels]`, and then the window.
    pub weight: Tensor,
    /// One number for each filter.
    pub bias: Option<Tensor>,
    /// The stride, padding and dilation.
    pub sliding: Sliding,
}

/// Convolution of `[examples, channels, length]`.
pub type Conv1d = Conv<1>;

/// Convolution of `[examples, channels, height, width]`.
///
/// ```
/// # use stridewise_nn::{Conv2d, MaxPool2d, Module, Sequential};
/// # use stridewise_tensor::Tensor;
/// let block = Sequential::new().then(Conv2d::new(1, 8, 3).padding(1)).then(MaxPool2d::new(2));
/// assert_eq!(block.forward(&Tensor::zeros([5, 1, 28, 28])).shape(), [5, 8, 14, 14]);
/// ```
pub type Conv2d = Conv<2>;

impl<const RANK: usize> Conv<RANK> {
    /// Random filters whose window has length `side` along each axis.
    #[track_caller]
    pub fn new(channels: usize, filters: usize, side: usize) -> Self {
        let (weight, bias) = weight_and_bias(&[&[filters, channels], &[side; RANK][..]].concat());
        Conv { weight, bias, sliding: Sliding::new() }
    }

    /// See [`Sliding::stride`].
    #[must_use]
    pub fn stride(self, steps: impl Integers) -> Self {
        Conv { sliding: self.sliding.stride(steps), ..self }
    }

    /// See [`Sliding::padding`].
    #[must_use]
    pub fn padding(self, widths: impl Integers) -> Self {
        Conv { sliding: self.sliding.padding(widths), ..self }
    }

    /// See [`Sliding::dilation`].
    #[must_use]
    pub fn dilation(self, steps: impl Integers) -> Self {
        Conv { sliding: self.sliding.dilation(steps), ..self }
    }

    /// The same layer with no bias.
    #[must_use]
    pub fn without_bias(self) -> Self {
        Conv { bias: None, ..self }
    }

    /// A layer with new random filters, each of which sees only its group's share of the channels.
    #[must_use]
    #[track_caller]
    pub fn groups(self, count: usize) -> Self {
        let mut shape = self.weight.shape().to_vec();
        if count == 0 || !shape[..2].iter().all(|length| length.is_multiple_of(count)) {
            return Err(Error::shape(format!(
                "{} channels and {} filters do not make {count} equal groups",
                shape[1], shape[0]
            )))
            .or_panic();
        }
        shape[1] /= count;
        let (weight, bias) = weight_and_bias(&shape);
        Conv { weight, bias: self.bias.and(bias), sliding: self.sliding.groups(count) }
    }
}

impl<const RANK: usize> Module for Conv<RANK> {
    parts!(weight, bias);

    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let _scope = self.scope();
        input.conv(RANK, &self.weight, self.bias.as_ref(), &self.sliding)
    }
}

impl<const RANK: usize> fmt::Debug for Conv<RANK> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        stridewise_tensor::census::report(self.bias.iter().chain([&self.weight]));
        write!(f, "Conv{RANK}d({:?})", self.weight.shape())
    }
}

/// The largest element, or else the mean, of each window along `RANK` axes.
#[derive(Clone)]
pub struct Pool<const RANK: usize, const IS_MAX: bool> {
    side: usize,
    sliding: Sliding,
}

/// The largest element of each window along the last axis.
pub type MaxPool1d = Pool<1, true>;
/// The largest element of each window over the last two axes.
pub type MaxPool2d = Pool<2, true>;
/// The mean of each window along the last axis.
pub type AvgPool1d = Pool<1, false>;
/// The mean of each window over the last two axes.
pub type AvgPool2d = Pool<2, false>;

impl<const RANK: usize, const IS_MAX: bool> Pool<RANK, IS_MAX> {
    /// Windows of length `side` along each axis, side by side.
    pub fn new(side: usize) -> Self {
        Pool { side, sliding: Sliding::new() }
    }

    /// See [`Sliding::stride`].
    #[must_use]
    pub fn stride(self, steps: impl Integers) -> Self {
        Pool { sliding: self.sliding.stride(steps), ..self }
    }

    /// See [`Sliding::padding`].
    #[must_use]
    pub fn padding(self, widths: impl Integers) -> Self {
        Pool { sliding: self.sliding.padding(widths), ..self }
    }
}

impl<const RANK: usize, const IS_MAX: bool> Module for Pool<RANK, IS_MAX> {
    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let _scope = self.scope();
        match IS_MAX {
            true => input.max_pool(RANK, self.side, &self.sliding),
            false => input.avg_pool(RANK, self.side, &self.sliding),
        }
    }
}

impl<const RANK: usize, const IS_MAX: bool> fmt::Debug for Pool<RANK, IS_MAX> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}Pool{RANK}d({})", if IS_MAX { "Max" } else { "Avg" }, self.side)
    }
}

/// The largest element, or else the mean, of each of a fixed number of windows over an image.
#[derive(Clone)]
pub struct AdaptivePool2d<const IS_MAX: bool>(usize);

/// See [`Tensor::adaptive_max_pool2d`].
pub type AdaptiveMaxPool2d = AdaptivePool2d<true>;
/// See [`Tensor::adaptive_avg_pool2d`].
pub type AdaptiveAvgPool2d = AdaptivePool2d<false>;

impl<const IS_MAX: bool> AdaptivePool2d<IS_MAX> {
    /// Its results have length `side` along both axes.
    pub fn new(side: usize) -> Self {
        AdaptivePool2d(side)
    }
}

impl<const IS_MAX: bool> Module for AdaptivePool2d<IS_MAX> {
    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let _scope = self.scope();
        if IS_MAX { input.adaptive_max_pool2d(self.0) } else { input.adaptive_avg_pool2d(self.0) }
    }
}

impl<const IS_MAX: bool> fmt::Debug for AdaptivePool2d<IS_MAX> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Adaptive{}Pool2d({})", if IS_MAX { "Max" } else { "Avg" }, self.0)
    }
}
