//! Windows that slide over a signal or an image, which convolution and pooling both begin with.

use stridewise_layout::{PerAxis, Slice, so_far};

use crate::backend::Geometry;
use crate::{Error, Integers, Result, Step, Tensor};

/// How a window moves. Each setting is one number, or one for each axis that it moves along.
///
/// ```
/// # use stridewise_tensor::{Sliding, Tensor};
/// let sliding = Sliding::new().stride(2).padding([1, 0]);
/// assert_eq!(Tensor::zeros([1, 1, 7, 7]).max_pool2d(3, &sliding).shape(), [1, 1, 4, 3]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sliding {
    stride: Option<PerAxis<i64>>,
    padding: Option<PerAxis<i64>>,
    dilation: Option<PerAxis<i64>>,
    pub(super) groups: Option<usize>,
}

impl Sliding {
    /// PyTorch's defaults: no padding, and a stride of 1, or in pooling of one whole window.
    pub fn new() -> Sliding {
        Sliding::default()
    }

    /// How far apart the windows are.
    #[must_use]
    pub fn stride(self, steps: impl Integers) -> Sliding {
        Sliding { stride: Some(steps.widen_all()), ..self }
    }

    /// The border to add on each side first.
    #[must_use]
    pub fn padding(self, widths: impl Integers) -> Sliding {
        Sliding { padding: Some(widths.widen_all()), ..self }
    }

    /// How far apart the elements of one window are.
    #[must_use]
    pub fn dilation(self, steps: impl Integers) -> Sliding {
        Sliding { dilation: Some(steps.widen_all()), ..self }
    }

    /// For a convolution: into how many groups the channels and the filters are cut. Each group of
    /// filters sees only its own group of channels.
    #[must_use]
    pub fn groups(self, count: usize) -> Sliding {
        Sliding { groups: Some(count), ..self }
    }

    /// The settings for each of `rank` axes, checked.
    pub(super) fn resolve(
        &self,
        rank: usize,
        window: &[i64],
        usual_stride: &[i64],
    ) -> Result<Windows> {
        let each = |name: &str, given: &[i64], least: i64| match *given {
            _ if given.iter().any(|&number| number < least) => {
                Err(Error::new(format!("the {name} is at least {least}, not {given:?}")))
            }
            [one] => Ok(PerAxis::from_elem(one, rank)),
            _ if given.len() == rank => Ok(given.into()),
            _ => Err(Error::new(format!("the {name} is one number or {rank}, not {given:?}"))),
        };
        Ok(Windows {
            lengths: each("window's length", window, 1)?,
            strides: each("stride", self.stride.as_deref().unwrap_or(usual_stride), 1)?,
            padding: each("padding", self.padding.as_deref().unwrap_or(&[0]), 0)?,
            dilation: each("dilation", self.dilation.as_deref().unwrap_or(&[1]), 1)?,
        })
    }
}

#[derive(Clone)]
pub(super) struct Windows {
    pub lengths: PerAxis<i64>,
    strides: PerAxis<i64>,
    pub padding: PerAxis<i64>,
    dilation: PerAxis<i64>,
}

impl Windows {
    /// Checks that `x` is `[examples, channels, ..]`, or one example alone.
    pub fn check_rank(&self, x: &Tensor) -> Result<()> {
        let rank = self.lengths.len();
        if (rank + 1..=rank + 2).contains(&x.rank()) {
            return Ok(());
        }
        let sides = if rank == 1 { "length" } else { "height, width" };
        Err(Error::shape(format!("the input has shape {:?}", x.shape()))
            .note(format!("it should be [examples, channels, {sides}], or [channels, {sides}]")))
    }

    /// The padding above and to the left, if the windows are of the kind that
    /// `Fused::Convolve` takes and they fit `x`.
    pub fn simple_padding(&self, x: &Tensor) -> Option<[usize; 2]> {
        let sides = &x.shape()[x.rank() - self.lengths.len()..];
        let is_simple = |axis: usize| {
            let (length, padding) = (self.lengths[axis], self.padding[axis]);
            (self.strides[axis], self.dilation[axis]) == (1, 1)
                && padding < length
                && length - padding - padding <= sides[axis] as i64
        };
        match self.padding[..] {
            [left] if is_simple(0) => Some([0, left as usize]),
            [above, left] if is_simple(0) && is_simple(1) => Some([above as usize, left as usize]),
            _ => None,
        }
    }

    /// All the sizes, for `input` and `weight` as images, if the windows fit.
    pub fn geometry(&self, input: &[usize], weight: &[usize]) -> Option<Geometry> {
        let (input, weight): ([usize; 4], [usize; 4]) =
            (input.try_into().ok()?, weight.try_into().ok()?);
        let two = |numbers: &[i64], usual: usize| match *numbers {
            [across] => Some([usual, usize::try_from(across).ok()?]),
            [down, across] => Some([usize::try_from(down).ok()?, usize::try_from(across).ok()?]),
            _ => None,
        };
        let (stride, padding, dilation) =
            (two(&self.strides, 1)?, two(&self.padding, 0)?, two(&self.dilation, 1)?);
        let places = |axis: usize| {
            let room = padding[axis].checked_mul(2)?.checked_add(input[2 + axis] - 1)?;
            Some(
                room.checked_sub((weight[2 + axis] - 1).checked_mul(dilation[axis])?)?
                    / stride[axis]
                    + 1,
            )
        };
        let output = [input[0], weight[0], places(0)?, places(1)?];
        Some(Geometry { input, weight, output, stride, padding, dilation })
    }

    /// Gives `x` its border.
    pub fn padded(&self, x: &Tensor, border: f64) -> Result<Tensor> {
        self.check_rank(x)?;
        if self.padding.iter().all(|&width| width == 0) {
            return Ok(x.clone());
        }
        let widths = Vec::from_iter(self.padding.iter().rev().flat_map(|&width| [width; 2]));
        let padded = x.pad(widths, border);
        so_far().map(|()| padded)
    }

    /// A view in which the last axes of `padded` count windows, and new ones run through each.
    pub fn of(&self, padded: &Tensor) -> Result<Tensor> {
        let (first, mut windows) = (padded.rank() - self.lengths.len(), padded.clone());
        for (number, (&length, &apart)) in self.lengths.iter().zip(&self.dilation).enumerate() {
            let (axis, span) =
                ((first + number) as i64, (length - 1).saturating_mul(apart).saturating_add(1));
            padded.layout.unfold(axis, span, 1)?;
            windows = windows.unfold(axis, span, self.strides[number]);
            if apart > 1 {
                windows = windows.slice(vec![Slice::Ellipsis, (..).step(apart)]);
            }
        }
        so_far().map(|()| windows)
    }
}
