//! Pooling: one number for each window of each channel.

use stridewise_layout::{Slice, indices, resolve_lengths};

use super::sliding::Windows;
use crate::backend::ZipOp;
use crate::{Error, Integers, OrPanic, Result, Sliding, Tensor};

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
        self.try_max_pool(1, window, sliding).or_panic()
    }

    /// The same over the last two axes.
    #[track_caller]
    pub fn max_pool2d(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        self.try_max_pool(2, window, sliding).or_panic()
    }

    /// Like [`Tensor::max_pool1d`] or [`Tensor::max_pool2d`], as `rank` says, but returns the
    /// error.
    pub fn try_max_pool(
        &self,
        rank: usize,
        window: impl Integers,
        sliding: &Sliding,
    ) -> Result<Tensor> {
        let pooled = self.pool(rank, &window.widen_all(), sliding, f64::NEG_INFINITY, largest);
        pooled.map_err(|error| error.during(format!("max_pool{rank}d")))
    }

    /// The mean of each window along the last axis. Padding counts, as zeros.
    #[track_caller]
    pub fn avg_pool1d(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        self.try_avg_pool(1, window, sliding).or_panic()
    }

    /// The same over the last two axes.
    #[track_caller]
    pub fn avg_pool2d(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        self.try_avg_pool(2, window, sliding).or_panic()
    }

    /// Like [`Tensor::avg_pool1d`] or [`Tensor::avg_pool2d`], as `rank` says, but returns the
    /// error.
    pub fn try_avg_pool(
        &self,
        rank: usize,
        window: impl Integers,
        sliding: &Sliding,
    ) -> Result<Tensor> {
        let mean = |x: &Tensor, windows: Windows| {
            windows.of(x)?.try_mean(Vec::from_iter(-(rank as i64)..0))
        };
        let pooled = self.pool(rank, &window.widen_all(), sliding, 0.0, mean);
        pooled.map_err(|error| error.during(format!("avg_pool{rank}d")))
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
        let pooled = summarize(&windows.padded(self, border)?, windows)?;
        pooled.channels_last_if(self.layout.is_like_channels_last())
    }
}

/// One view for each place within a window, holding that element of all the windows.
fn places(x: &Tensor, windows: &Windows) -> Result<impl Iterator<Item = Result<Tensor>> + use<>> {
    let all = windows.of(x)?;
    Ok(indices(&resolve_lengths(&windows.lengths)?).map(move |place| {
        all.sliced(Vec::from_iter(
            [Slice::Ellipsis].into_iter().chain(place.into_iter().map(Slice::from)),
        ))
    }))
}

fn largest(x: &Tensor, windows: Windows) -> Result<Tensor> {
    let fold = move |x: &Tensor, windows: &Windows| {
        let mut places = places(&x.detach(), windows)?;
        let best = places.next().expect("a window is not empty")?.row_major_copy(x.dtype())?;
        places.try_for_each(|place| best.try_zip_assign(ZipOp::Maximum, place?)).map(|()| best)
    };
    let values = x.save();
    Ok(fold(x, &windows)?.record("max_pool", [x], move |gradient, _| {
        let (x, best) = (values.get()?, fold(values.get()?, &windows)?);
        let (total, unclaimed) =
            (x.zeroed(x.shape(), x.dtype())?, gradient.row_major_copy(x.dtype())?);
        for (place, share) in places(x, &windows)?.zip(places(&total, &windows)?) {
            let wins = place?.matches(&best)?;
            share?.try_zip_assign(ZipOp::Add, unclaimed.try_zip(ZipOp::Gate, &wins)?)?;
            unclaimed.try_zip_assign(ZipOp::Gate, wins.try_zip(ZipOp::Equal, false)?)?;
        }
        Ok(total)
    }))
}
