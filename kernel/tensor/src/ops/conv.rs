//! Convolution is a matrix product in disguise: copy each window into a column, and multiply by
//! the filters as rows. A backend may do better, and skip the copy.
//! As in PyTorch, the filters are not mirrored.

use stridewise_layout::{Slice, so_far};

use super::sliding::Windows;
use crate::backend::{Fused, Unknown};
use crate::{DType, Error, Integers, OrRaise, Result, Sliding, Step, Tensor, run_op};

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
        self.conv(1, weight, bias, sliding)
    }

    /// The same for images, where the filters and the input end in `height, width`.
    #[track_caller]
    pub fn conv2d(&self, weight: &Tensor, bias: Option<&Tensor>, sliding: &Sliding) -> Tensor {
        self.conv(2, weight, bias, sliding)
    }

    /// A copy of each window of some images, as a column: PyTorch's `F.unfold`.
    ///
    /// ```
    /// # use stridewise_tensor::{Sliding, Tensor};
    /// assert_eq!(Tensor::zeros([5, 3, 4, 4]).im2col(2, &Sliding::new()).shape(), [5, 12, 9]);
    /// ```
    #[track_caller]
    pub fn im2col(&self, window: impl Integers, sliding: &Sliding) -> Tensor {
        run_op("im2col", &[self], || {
            let window = sliding.resolve(2, &window.widen_all(), &[1])?.lengths;
            Ok(columns_of(self, &window, sliding)?.0.contiguous().apart_from(self))
        })
    }

    /// [`Tensor::conv1d`] or [`Tensor::conv2d`], as `rank` says.
    #[track_caller]
    pub fn conv(
        &self,
        rank: usize,
        weight: &Tensor,
        bias: Option<&Tensor>,
        sliding: &Sliding,
    ) -> Tensor {
        let name = if rank == 1 { "conv1d" } else { "conv2d" };
        run_op(name, &[self, weight], || conv(self, rank, weight, bias, sliding))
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
            return Err(Error::shape(format!("the weight has shape {shape:?}"))
                .note(format!("it should be [filters, channels] and then {rank} more")));
        }
    };
    let windows = sliding.resolve(rank, &sides.widen_all(), &[1])?;
    windows.check_rank(x)?;
    let channel_axis = x.rank() - rank - 1;
    let groups = sliding.groups.unwrap_or(1);
    if groups == 0 || !filters.is_multiple_of(groups) {
        return Err(Error::shape(format!("{filters} filters do not make {groups} equal groups")));
    }
    let channels = channels.saturating_mul(groups);
    if x.shape()[channel_axis] != channels {
        return Err(Error::shape(format!(
            "the weight {:?} is for {channels} channels, but the input {:?} has {}",
            weight.shape(),
            x.shape(),
            x.shape()[channel_axis]
        ))
        .note("channels come before the axes that the window slides along"));
    }
    if let Some(bias) = bias.filter(|bias| bias.shape() != [filters] || bias.dtype() != x.dtype()) {
        let (wanted, shape, dtype) = (x.dtype(), bias.shape(), bias.dtype());
        let error =
            Error::shape(format!("the bias is {dtype} {shape:?}, not {wanted} [{filters}]"));
        return Err(DType::explain_f64(
            error,
            [dtype, wanted].into_iter().filter(|_| dtype != wanted),
        ));
    }

    if x.dtype().is_half() && x.dtype() == weight.dtype() {
        let (weight, bias) = (weight.float(), bias.map(Tensor::float));
        return x.in_full_precision(|x| conv(x, rank, &weight, bias.as_ref(), sliding));
    }
    let is_plain = x.dtype().is_float()
        && x.dtype() == weight.dtype()
        && !(x.layout.is_empty() || weight.layout.is_empty());
    let images = is_plain.then(|| [x, weight].map(|it| as_images(it, rank)));
    let out = match images
        .map(|images| without_columns(&images, bias, &windows))
        .transpose()?
        .flatten()
    {
        Some(out) => {
            so_far()?;
            let shape = [&x.shape()[..channel_axis], &[filters], &out.shape()[4 - rank..]].concat();
            if shape.len() == 4 { out } else { out.reshape(shape) }
        }
        None => convolve_by_columns(x, weight, bias, sliding)?,
    };
    let has_a_say = match rank {
        // PyTorch makes a signal contiguous first, which leaves alone one that is so already.
        1 => x.is_contiguous(),
        _ => x.rank() >= 4,
    };
    let is_wanted = has_a_say && x.is_channels_last_for(rank);
    out.channels_last_if(
        is_wanted || ((rank == 1 || has_a_say) && weight.is_channels_last_for(rank)),
    )
}

/// One example is a batch of one, and a signal is an image with one row.
fn as_images(x: &Tensor, rank: usize) -> Tensor {
    let x = if x.rank() == rank + 1 { &x.unsqueeze(0) } else { x };
    if rank == 1 { x.unsqueeze(2) } else { x.clone() }
}

/// By one of the backend's kernels, if it has one for such windows.
fn without_columns(
    [x, weight]: &[Tensor; 2],
    bias: Option<&Tensor>,
    windows: &Windows,
) -> Result<Option<Tensor>> {
    so_far()?;
    if let Some(padding) = windows.simple_padding(x).filter(|_| x.shape()[1] == weight.shape()[1])
        && (Fused::Convolve { padding }).exists_for([x, weight])
    {
        let bias = bias.cloned().unwrap_or_else(|| x.new_zeros(&weight.shape()[..1]));
        return with_stride_1([x, weight, &bias], padding).map(Some);
    }
    let Some(geometry) = windows.geometry(x.shape(), weight.shape()) else { return Ok(None) };
    let kernel = move |unknown| Fused::Slide(Box::new(geometry.clone()), unknown);
    if !kernel(Unknown::Output).exists_for([x, weight]) {
        return Ok(None);
    }
    let (out, saved) = (kernel(Unknown::Output).run([x, weight])?, [x, weight].map(Tensor::save));
    let out = out.record("conv", [x, weight], move |g, input| match input {
        0 => kernel(Unknown::InputGradient).run([saved[1].get(), g]).or_raise(),
        _ => kernel(Unknown::WeightGradient).run([saved[0].get(), g]).or_raise(),
    });
    Ok(Some(bias.into_iter().fold(out, |out, bias| out + bias.reshape([-1, 1, 1]))))
}

fn with_stride_1(inputs: [&Tensor; 3], padding: [usize; 2]) -> Result<Tensor> {
    let (out, [x, weight, _]) = (Fused::Convolve { padding }.run(inputs)?, inputs);
    let (x, weight) = (x.save(), weight.save());
    Ok(out.record("conv", inputs, move |g, input| match input {
        // Each pixel gets back from the windows that saw it: the filters slide the other way.
        0 => {
            let (shape, backwards) = (weight.get().shape(), (..).step(-1));
            let mirrored =
                weight.get().slice(vec![Slice::Ellipsis, backwards, backwards]).transpose(0, 1);
            let padding = [0, 1].map(|axis| shape[2 + axis] - 1 - padding[axis]);
            Fused::Convolve { padding }.run([g, &mirrored, &g.new_zeros(&shape[1..2])]).or_raise()
        }
        1 => Fused::WeightGradient { padding }.run([x.get(), g]).or_raise(),
        _ => g.sum_over([0, 2, 3]),
    }))
}

/// Any convolution whose shapes fit, composed of other ops. This way is known as im2col.
fn convolve_by_columns(
    x: &Tensor,
    weight: &Tensor,
    bias: Option<&Tensor>,
    sliding: &Sliding,
) -> Result<Tensor> {
    so_far()?;
    let (filters, groups) = (weight.shape()[0], sliding.groups.unwrap_or(1));
    let (columns, places) = columns_of(x, &weight.shape()[2..].widen_all(), sliding)?;
    let (batch, depth) =
        (&columns.shape()[..columns.rank() - 2], weight.shape()[1..].iter().product());
    // The groups are one more batch axis of the product.
    let by_group = if groups == 1 { &[][..] } else { &[groups] };
    let rows = weight.reshape([by_group, &[filters / groups, depth]].concat());
    let columns = columns.reshape([batch, by_group, &[depth, places.iter().product()]].concat());
    let out = rows.matmul(&columns).reshape([batch, &[filters], &places].concat());
    Ok(match bias {
        Some(bias) => out + bias.reshape([&[filters], &vec![1; places.len()][..]].concat()),
        None => out,
    })
}

/// Each window as a column, `[examples, channels · window, places]`, and the shape of the places.
fn columns_of(x: &Tensor, window: &[i64], sliding: &Sliding) -> Result<(Tensor, Vec<usize>)> {
    let windows = sliding.resolve(window.len(), window, &[1])?;
    // These are [examples, channels, places.., window..].
    let windows = windows.of(&windows.padded(x, 0.0)?)?;
    let channel_axis = x.rank() - window.len() - 1;
    let order =
        (0..=channel_axis).chain(x.rank()..windows.rank()).chain(channel_axis + 1..x.rank());
    let places = windows.shape()[channel_axis + 1..x.rank()].to_vec();
    let columns = windows
        .permute(Vec::from_iter(order))
        .flatten(channel_axis, x.rank() - 1)
        .flatten(channel_axis + 1, -1);
    so_far().map(|()| (columns, places))
}
