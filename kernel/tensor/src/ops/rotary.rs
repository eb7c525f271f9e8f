//! The rotation that tells attention where each token is.

use stridewise_layout::{Slice, so_far};

use super::formula::in_one_pass;
use crate::{DType, Error, Step, Tensor, run_op};

/// Rotary position embedding (Su and others, 2021) of `[.., tokens, width]`, whose first token is
/// at position `first`. As in Llama, element `i` and element `i + width / 2` are a point in a plane,
/// which turns by `position / base^(2i / width)`. So a product of two depends only on their distance.
///
/// ```
/// # use stridewise_tensor::{Tensor, rotary};
/// let turned = rotary(&Tensor::from([[1.0, 0.0]]), 2, 10_000.0);
/// assert!(turned.allclose(&Tensor::from([[2_f64.cos(), 2_f64.sin()]]), 1e-6));
/// ```
#[track_caller]
pub fn rotary(x: &Tensor, first: usize, base: f64) -> Tensor {
    run_op("rotary", &[x], || {
        let (tokens, half) = match *x.shape() {
            [.., tokens, width] if width.is_multiple_of(2) => (tokens, width / 2),
            ref shape => {
                return Err(Error::shape(format!(
                    "this takes [.., tokens, width] with an even width, not {shape:?}"
                )));
            }
        };
        x.cast(x.dtype().for_fractions()).in_full_precision(|x| {
            let waves = waves(first..first + tokens, half, base);
            let waves = match x.dtype() == DType::F64 {
                true => Tensor::upload(x.device(), waves, &[3, tokens, 1, half]),
                false => Tensor::generate(x.device(), &[3, tokens, 1, half], |at| waves[at] as f32),
            }?;
            let y = turned(&x.detach(), &waves, false);
            so_far()?;
            // A turn's gradient is the opposite turn.
            Ok(y.record("rotary", [x], move |g, _| turned(g, &waves, true)))
        })
    })
}

/// The cosines, the negated sines and the sines of each position's angles.
fn waves(positions: std::ops::Range<usize>, half: usize, base: f64) -> Vec<f64> {
    let (count, ratio) = (positions.len() * half, base.powf(-1.0 / half as f64));
    let mut waves = vec![0.0; 3 * count];
    for (row, position) in positions.enumerate() {
        let mut angle = position as f64;
        for at in row * half..(row + 1) * half {
            let (sin, cos) = angle.sin_cos();
            (waves[at], waves[count + at], waves[2 * count + at]) = (cos, -sin, sin);
            angle *= ratio;
        }
    }
    waves
}

/// With each row as two halves, a view in which they change places gives each element its partner.
fn turned(x: &Tensor, waves: &Tensor, is_backwards: bool) -> Tensor {
    let halves = x.unflatten(-1, [2, waves.shape()[3]]);
    let partners = halves.slice(vec![Slice::Ellipsis, (..).step(-1), (..).into()]);
    let (cos, sin) = (waves.slice(0), waves.slice((1.., .., 0)).transpose(0, 1));
    let turned = in_one_pass([&halves, &partners, &cos, &sin], |[own, partner, cos, sin]| {
        if is_backwards { own * cos - partner * sin } else { own * cos + partner * sin }
    });
    turned.contiguous().view(x.shape()).detach()
}
