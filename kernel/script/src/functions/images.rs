//! Functions that change the size of images.

use stridewise_tensor::{Error, Interpolation, Result, Tensor};

use super::Body::*;
use super::network::sliding;
use super::{F, Function, TORCH, define};
use crate::call::Call;

pub const ALL: &[Function] = &[
    define(
        F,
        "interpolate",
        "input, size=None, scale_factor=None, mode='nearest', align_corners=None",
        Compute(interpolate),
    ),
    define(
        F,
        "adaptive_avg_pool2d",
        "input, output_size",
        Compute(|c| Ok(c.input()?.adaptive_avg_pool2d(c.ints("output_size")?))),
    ),
    define(
        F,
        "adaptive_max_pool2d",
        "input, output_size",
        Compute(|c| Ok(c.input()?.adaptive_max_pool2d(c.ints("output_size")?))),
    ),
    define(
        F | TORCH,
        "pixel_shuffle",
        "input, upscale_factor",
        Copy(|c| Ok(c.input()?.pixel_shuffle(c.get("upscale_factor")?))),
    ),
    define(
        F | TORCH,
        "pixel_unshuffle",
        "input, downscale_factor",
        Copy(|c| Ok(c.input()?.pixel_unshuffle(c.get("downscale_factor")?))),
    ),
    define(
        F,
        "unfold",
        "input, kernel_size, dilation=1, padding=0, stride=1",
        Copy(|c| Ok(c.input()?.im2col(c.ints("kernel_size")?, &sliding(c)?))),
    ),
];

fn interpolate(c: &Call) -> Result<Tensor> {
    let (x, name) = (c.input()?, c.get::<String>("mode")?);
    let mode = match (name.as_str(), x.rank(), c.get::<Option<bool>>("align_corners")?) {
        ("nearest", _, None) => Interpolation::Nearest,
        ("nearest", ..) => {
            return Err(Error::new("interpolate: align_corners is only for the linear modes"));
        }
        ("linear", 3, aligns) | ("bilinear", 4, aligns) | ("trilinear", 5, aligns) => {
            match aligns {
                Some(true) => Interpolation::LinearWithAlignedCorners,
                Some(false) | None => Interpolation::Linear,
            }
        }
        ("bicubic" | "area" | "nearest-exact", ..) => {
            return Err(Error::unsupported(
                "interpolate: only 'nearest' and the linear modes are supported",
            ));
        }
        _ => {
            return Err(Error::shape(format!(
                "interpolate: mode '{name:.40}' does not go with shape {:?}",
                x.shape()
            ))
            .note("it is 'nearest', or 'linear', 'bilinear' or 'trilinear' for 3, 4 or 5 axes"));
        }
    };
    match (c.get::<Option<Vec<i64>>>("size")?, c.get::<Option<Vec<f64>>>("scale_factor")?) {
        (Some(size), None) => Ok(x.interpolate(size, mode)),
        (None, Some(factors)) => Ok(x.interpolate_by(&factors, mode)),
        _ => Err(Error::new("interpolate: give either size or scale_factor")),
    }
}
