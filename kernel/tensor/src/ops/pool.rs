//! Pooling: one number for each window of each channel.

use stridewise_layout::so_far;

use super::sliding::Windows;
use crate::backend::Fused;
use crate::{Error, Integers, Result, Sliding, Strided, Tensor, keepdim, run_op};

impl Tensor {
    /// The largest element of each window along the last axis. The first of a tie gets the
    /// gradient.
    ///
    /// ```
    /// # use stridewise_tensor::{Sliding, Tensor};
    /// assert_eq!(Tensor::from([[1, 5, 4, 2]]).max_pool1d(2, &Sliding::new()), Tensor::from([[5, 4]]));
    /// ```
    #[track_caller]
    pub fn max_pool1d(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        self.max_pool(1, window, sliding)
    }

    /// The same over the last two axes.
    #[track_caller]
    pub fn max_pool2d(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        self.max_pool(2, window, sliding)
    }

    /// [`Tensor::max_pool1d`] or [`Tensor::max_pool2d`], as `rank` says.
    #[track_caller]
    pub fn max_pool(&self, rank: usize, window: impl Integers, sliding: &Sliding) -> Tensor {
        let name = if rank == 1 { "max_pool1d" } else { "max_pool2d" };
        run_op(name, &[self], || {
            self.pool(rank, &window.widen_all(), sliding, f64::NEG_INFINITY, largest)
        })
    }

    /// The mean of each window along the last axis. Padding counts, as zeros.
    #[track_caller]
    pub fn avg_pool1d(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        self.avg_pool(1, window, sliding)
    }

    /// The same over the last two axes.
    #[track_caller]
    pub fn avg_pool2d(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        self.avg_pool(2, window, sliding)
    }

    /// [`Tensor::avg_pool1d`] or [`Tensor::avg_pool2d`], as `rank` says.
    #[track_caller]
    pub fn avg_pool(&self, rank: usize, window: impl Integers, sliding: &Sliding) -> Tensor {
        let mean = |x: &Tensor, windows: Windows| {
            Ok(windows.of(x)?.mean_over(Vec::from_iter(-(rank as i64)..0)))
        };
        let name = if rank == 1 { "avg_pool1d" } else { "avg_pool2d" };
        run_op(name, &[self], || self.pool(rank, &window.widen_all(), sliding, 0.0, mean))
    }

    fn pool(
        &self,
        rank: usize,
        window: &[i64],
        sliding: &Sliding,
        border: f64,
        summarize: impl Fn(&Tensor, Windows) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let windows = sliding.resolve(rank, window, window)?;
        if windows.padding.iter().zip(&windows.lengths).any(|(&width, length)| width > length / 2) {
            return Err(Error::new("the padding is more than half a window")
                .note("some windows would hold nothing else"));
        }
        // In a narrow integer, a border of -∞ would wrap around.
        let widened = self.cast(self.dtype().for_arithmetic());
        let pooled = summarize(&windows.padded(&widened, border)?, windows)?.cast(self.dtype());
        // PyTorch has a row-major kernel for the maxima of a signal that needs no gradient.
        let has_own_kernel = rank == 1 && border == f64::NEG_INFINITY && !pooled.is_tracked();
        pooled.channels_last_if(!has_own_kernel && self.is_channels_last_for(rank))
    }
}

/// Finds where each window's largest element is, and gathers it. That has the right gradient too.
fn largest(x: &Tensor, windows: Windows) -> Result<Tensor> {
    let (rank, x) = (windows.lengths.len(), x.contiguous());
    so_far()?;
    let all = windows.of(&x.detach())?;
    let (first, shape) = (x.rank() - rank, &all.shape()[..x.rank()]);
    if x.layout.is_empty() {
        return Ok(x.reshape(shape));
    }
    let [corners, places] = [first..x.rank(), x.rank()..all.rank()]
        .map(|axes| Strided::new(&all.shape()[axes.clone()], &all.strides()[axes], 0));
    let plane: usize = x.shape()[first..].iter().product();
    let planes = x.reshape([x.numel() / plane, plane]);
    let numbers = planes.detach().cast(x.dtype().for_arithmetic());
    let windows = [corners?, places?];
    let winners = Fused::WindowWinners(Box::new(windows.clone()))
        .apply([&numbers], |[planes]| window_winners(planes, &windows))?;
    Ok(planes.gather(1, &winners).reshape(shape))
}

/// What a backend's own kernel must compute.
fn window_winners(planes: &Tensor, [corners, places]: &[Strided; 2]) -> Result<Tensor> {
    let (count, shape) = (planes.shape()[0], [corners.count(), places.count()].map(|n| n as usize));
    let mut columns =
        corners.offsets().flat_map(|corner| places.offsets().map(move |at| corner + at));
    let columns = Tensor::generate(planes.device(), &shape, |_| columns.next().unwrap_or(0))?;
    let by_window = [count, shape[0], shape[1]];
    let winners =
        planes.index_select(1, &columns.flatten(0, -1)).reshape(by_window).argmax(keepdim(2));
    Ok(columns.expand(by_window).gather(2, &winners).squeeze(2))
}
