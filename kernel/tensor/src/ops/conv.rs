//! Convolution is a matrix product in disguise: copy each window into a column, and multiply by
//! the filters as rows. As in PyTorch, the filters are not mirrored.

use stridewise_layout::ViewOp;

use crate::{Error, Integers, OrPanic, Reads, Result, Sliding, Tensor};

impl Tensor {
    /// Slides filters `[filters, channels, length]` along signals `[examples, channels, length]`.
    ///
    /// ```
    /// # use stridewise_tensor::{Sliding, Tensor};
    /// let (signal, difference) = (Tensor::from([[1.0, 4.0, 9.0]]), Tensor::from([[[-1.0, 1.0]]]));
    /// assert_eq!(signal.conv1d(&difference, None, &Sliding::new()), Tensor::from([[3, 5]]));
    /// ```
    #[track_caller]
    pub fn conv1d(&self, weight: &Tensor, bias: Option<&Tensor>, sliding: &Sliding) -> Tensor {
        self.try_conv(1, weight, bias, sliding).or_panic()
    }

    /// The same for pictures, where the filters and the input end in `height, width`.
    #[track_caller]
    pub fn conv2d(&self, weight: &Tensor, bias: Option<&Tensor>, sliding: &Sliding) -> Tensor {
        self.try_conv(2, weight, bias, sliding).or_panic()
    }

    /// Like [`Tensor::conv1d`] or [`Tensor::conv2d`], as `rank` says, but returns the error.
    pub fn try_conv(
        &self,
        rank: usize,
        weight: &Tensor,
        bias: Option<&Tensor>,
        sliding: &Sliding,
    ) -> Result<Tensor> {
        conv(self, rank, weight, bias, sliding)
            .map_err(|error| error.during(format!("conv{rank}d")))
    }

    /// Writes a convolution of either rank into `out`, which may share no element with an input.
    #[track_caller]
    pub fn conv_into(
        &self,
        weight: &Tensor,
        bias: Option<&Tensor>,
        sliding: &Sliding,
        out: &Tensor,
    ) {
        self.try_conv_into(weight, bias, sliding, out).or_panic()
    }

    /// Like [`Tensor::conv_into`], but returns the error.
    pub fn try_conv_into(
        &self,
        weight: &Tensor,
        bias: Option<&Tensor>,
        sliding: &Sliding,
        out: &Tensor,
    ) -> Result<()> {
        let (rank, inputs) =
            (weight.rank().max(3) - 2, Vec::from_iter([self, weight].into_iter().chain(bias)));
        let done = out
            .try_compute(Reads::Anywhere, &inputs, |x| conv(&x[0], rank, &x[1], x.get(2), sliding));
        done.map_err(|error| error.during(format!("conv{rank}d")))
    }
}

fn conv(
    x: &Tensor,
    rank: usize,
    weight: &Tensor,
    bias: Option<&Tensor>,
    sliding: &Sliding,
) -> Result<Tensor> {
    let (filters, channels, sides) = match weight.shape() {
        [filters, channels, sides @ ..] if sides.len() == rank && rank > 0 => {
            (*filters, *channels, sides)
        }
        shape => {
            return Err(Error::new(format!("the weight has shape {shape:?}"))
                .note(format!("it should be [filters, channels] and then {rank} more")));
        }
    };
    let windows = sliding.resolve(rank, &sides.widen_all(), &[1])?;
    let padded = windows.padded(x, 0.0)?;
    let channel_axis = x.rank() - rank - 1;
    if x.shape()[channel_axis] != channels {
        return Err(Error::new(format!(
            "the weight {:?} is for {channels} channels, but the input {:?} has {}",
            weight.shape(),
            x.shape(),
            x.shape()[channel_axis]
        ))
        .note("channels come before the axes that the window slides along"));
    }
    if let Some(bias) = bias.filter(|bias| bias.shape() != [filters] || bias.dtype() != x.dtype()) {
        let (wanted, shape, dtype) = (x.dtype(), bias.shape(), bias.dtype());
        return Err(Error::new(format!("the bias is {dtype} {shape:?}, not {wanted} [{filters}]")));
    }

    // From [examples, channels, places.., window..] to [examples, channels · window, places].
    let windows = windows.of(&padded)?;
    let (batch, places) =
        (&x.shape()[..channel_axis], &windows.shape()[channel_axis + 1..x.rank()]);
    let order =
        (0..=channel_axis).chain(x.rank()..windows.rank()).chain(channel_axis + 1..x.rank());
    let depth = channels * sides.iter().product::<usize>();
    let columns = windows
        .try_rearrange(ViewOp::Permute(order.map(|axis| axis as i64).collect()))?
        .reshaped(&[batch, &[depth, places.iter().product()]].concat())?;
    let mut out = weight.reshaped(&[filters, depth])?.try_matmul(&columns)?;
    if let Some(bias) = bias {
        out = out.try_add(bias.reshaped(&[filters, 1])?)?;
    }
    let is_channels_last = [x, weight].iter().any(|each| each.layout.is_like_channels_last());
    out.reshaped(&[batch, &[filters], places].concat())?
        .channels_last_if(is_channels_last && x.rank() >= 4)
}
