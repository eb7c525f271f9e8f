//! Images of another size. Each op here takes `[examples, channels, ..]`, and works on one of the
//! remaining axes at a time.

use stridewise_layout::{resolve_lengths, so_far};

use crate::element::with_float;
use crate::{Element, Error, Integers, ReduceOp, Result, Tensor, run_op};

/// How a new pixel gets its value from the old ones around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// From the one that it begins in.
    Nearest,
    /// From the two on either side of its centre, along each axis. For images this is bilinear.
    Linear,
    /// The same, with the centres of the first and last pixels kept: PyTorch's `align_corners`.
    LinearWithAlignedCorners,
}

impl Tensor {
    /// Resizes the axes after the channels to `size`, which is one length or one for each.
    ///
    /// ```
    /// # use stridewise_tensor::{Interpolation, Tensor};
    /// let line = Tensor::from([[[0.0, 4.0]]]);
    /// assert_eq!(line.interpolate(4, Interpolation::Linear), Tensor::from([[[0, 1, 3, 4]]]));
    /// ```
    #[track_caller]
    pub fn interpolate(&self, size: impl Integers, mode: Interpolation) -> Tensor {
        run_op("interpolate", &[self], || {
            let size =
                self.sides_for(self.rank().saturating_sub(2).max(1), 2, &size.widen_all())?;
            let scales =
                size.iter().zip(&self.shape()[2..]).map(|(&new, &old)| new as f64 / old as f64);
            self.resized(&size, &Vec::from_iter(scales), mode)
        })
    }

    /// The same, with each length multiplied by `scale_factor` and rounded down. There is one
    /// factor, or one for each axis.
    #[track_caller]
    pub fn interpolate_by(&self, scale_factor: &[f64], mode: Interpolation) -> Tensor {
        run_op("interpolate", &[self], || {
            let sides = self.shape().get(2..).unwrap_or_default();
            if ![1, sides.len()].contains(&scale_factor.len()) {
                return Err(Error::shape(format!(
                    "factors {scale_factor:?} do not go with shape {:?}",
                    self.shape()
                )));
            }
            let scales = Vec::from_iter(scale_factor.iter().copied().cycle().take(sides.len()));
            let size = Vec::from_iter(
                sides.iter().zip(&scales).map(|(&old, scale)| (old as f64 * scale) as i64),
            );
            self.resized(&self.sides_for(sides.len().max(1), 2, &size)?, &scales, mode)
        })
    }

    fn resized(&self, size: &[usize], scales: &[f64], mode: Interpolation) -> Result<Tensor> {
        if mode != Interpolation::Nearest {
            self.check_float()?;
        }
        let resized = self.in_full_precision(|x| {
            let mut axes = (2..).zip(size.iter().zip(scales));
            axes.try_fold(x.clone(), |x, (axis, (&new, &scale))| {
                x.resized_along(axis, new, scale, mode)
            })
        })?;
        resized.channels_last_if(self.layout.is_like_channels_last())
    }

    fn resized_along(
        &self,
        axis: usize,
        new: usize,
        scale: f64,
        mode: Interpolation,
    ) -> Result<Tensor> {
        so_far()?;
        let last = (self.shape()[axis] - 1) as f64;
        // Where among the old pixels each new one is.
        let source = |at: usize| {
            match mode {
                Interpolation::Nearest => f64::from((at as f32 * scale.recip() as f32).floor()),
                Interpolation::Linear => (at as f64 + 0.5) / scale - 0.5,
                Interpolation::LinearWithAlignedCorners => {
                    at as f64 * last / (new.max(2) - 1) as f64
                }
            }
            .clamp(0.0, last)
        };
        let pixels = |round: fn(f64) -> f64| {
            let positions = Tensor::generate(self.device(), &[new], |at| round(source(at)) as i64)?;
            Result::<_>::Ok(self.index_select(axis, &positions))
        };
        if mode == Interpolation::Nearest {
            return pixels(f64::floor);
        }
        let shape = [&[new], &vec![1; self.rank() - axis - 1][..]].concat();
        let fractions = with_float!(self.dtype(), T => Tensor::generate(self.device(), &shape, |at| T::from_scalar(source(at).fract().into())))?;
        Ok(pixels(f64::floor)? * (1.0 - &fractions) + pixels(f64::ceil)? * fractions)
    }

    /// The mean of each of `size` windows over the last two axes, which together cover the image.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::ones([5, 3, 7, 7]).adaptive_avg_pool2d(1).shape(), [5, 3, 1, 1]);
    /// ```
    #[track_caller]
    pub fn adaptive_avg_pool2d(&self, size: impl Integers) -> Tensor {
        run_op("adaptive_avg_pool2d", &[self], || {
            self.in_full_precision(|x| x.adaptive_pool(&size.widen_all(), ReduceOp::Sum))
        })
    }

    /// The largest element of each such window. Ties share the gradient.
    #[track_caller]
    pub fn adaptive_max_pool2d(&self, size: impl Integers) -> Tensor {
        run_op("adaptive_max_pool2d", &[self], || {
            self.adaptive_pool(&size.widen_all(), ReduceOp::Max)
        })
    }

    fn adaptive_pool(&self, size: &[i64], op: ReduceOp) -> Result<Tensor> {
        self.check_float()?;
        let (size, mut pooled) = (self.sides_for(2, 1, size)?, self.clone());
        for (axis, new) in (self.rank() - 2..).zip(size) {
            let old = self.shape()[axis];
            let summarize = |windows: Tensor, axis: usize| match op {
                ReduceOp::Sum => windows.mean_over(axis),
                ReduceOp::Prod | ReduceOp::Max | ReduceOp::Min => windows.reduce_by(op, axis),
            };
            if old.is_multiple_of(new) {
                pooled = summarize(pooled.unflatten(axis, [new, old / new]), axis + 1);
                continue;
            }
            if new > 4096 {
                return Err(Error::limit(format!(
                    "{new} uneven windows are past the limit of 4096"
                )));
            }
            let window = |at: usize| {
                let (start, end) = (at * old / new, ((at + 1) * old).div_ceil(new));
                summarize(pooled.narrow(axis, start, end - start), axis)
            };
            pooled = Tensor::stack((0..new).map(window), axis);
        }
        pooled.channels_last_if(self.layout.is_like_channels_last())
    }

    /// Checks that there are `sides` axes after at least `leading` others, and gives a length for each.
    fn sides_for(&self, sides: usize, leading: usize, size: &[i64]) -> Result<Vec<usize>> {
        let fits =
            self.rank() >= sides + leading && !self.shape()[self.rank() - sides..].contains(&0);
        if !fits || ![1, sides].contains(&size.len()) || size.iter().any(|&length| length < 1) {
            return Err(Error::shape(format!(
                "shape {:?} cannot be resized to {size:?}",
                self.shape()
            ))
            .note(
                "it is [examples, channels, ..], and each further axis gets a length of at least 1",
            ));
        }
        Ok(resolve_lengths(size)?.into_iter().cycle().take(sides).collect())
    }

    /// Moves channels into space: `[.., c · f², h, w]` becomes `[.., c, h · f, w · f]`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(4).view([4, 1, 1]).pixel_shuffle(2), Tensor::from([[[0, 1], [2, 3]]]));
    /// ```
    #[track_caller]
    pub fn pixel_shuffle(&self, factor: usize) -> Tensor {
        run_op("pixel_shuffle", &[self], || {
            self.shuffled("... (c i j) h w -> ... c (h i) (w j)", factor)
        })
    }

    /// The reverse of [`Tensor::pixel_shuffle`].
    #[track_caller]
    pub fn pixel_unshuffle(&self, factor: usize) -> Tensor {
        run_op("pixel_unshuffle", &[self], || {
            self.shuffled("... c (h i) (w j) -> ... (c i j) h w", factor)
        })
    }

    fn shuffled(&self, pattern: &str, factor: usize) -> Result<Tensor> {
        let shuffled = crate::einops::rearrange(self, pattern, &[("i", factor), ("j", factor)]);
        shuffled.apart_from(self).channels_last_if(self.layout.is_like_channels_last())
    }
}
