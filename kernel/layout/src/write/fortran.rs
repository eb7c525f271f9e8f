//! Fortran declares only column-major arrays without gaps. But a section of one has strides.

use num_integer::Integer;

use super::Translation;
use crate::words::joined;
use crate::{Error, Layout, Result, Strided};

const MAX_RANK: usize = 15;

pub fn write(layout: &Layout) -> Result<Translation> {
    let strided = layout.to_strided()?;
    if strided.rank() > MAX_RANK {
        return Err(Error::new(format!("an array has at most {MAX_RANK} axes")));
    }
    let (name, _, note) = layout.element_as(|names| names.fortran)?;
    let text = if strided.rank() == 0 && strided.start() == 0 {
        format!("{name} :: a")
    } else if strided.is_empty() || (strided.is_column_major() && strided.start() == 0) {
        format!("{name} :: a({})", joined(strided.shape(), ","))
    } else {
        let (extents, subscripts) = section(&strided).ok_or_else(|| refusal(&strided, name))?;
        format!("{name} :: a({}); a({})", joined(extents, ","), joined(subscripts, ","))
    };
    Ok(Translation { text, note })
}

/// The extents of an array, and the subscripts that take `strided` out of it.
fn section(strided: &Strided) -> Option<(Vec<i64>, Vec<String>)> {
    let (shape, rank) = (strided.shape(), strided.rank());
    if rank == 0 {
        return Some((vec![strided.start() + 1], vec![(strided.start() + 1).to_string()]));
    }
    let stride = |axis: usize| if shape[axis] > 1 { strided.strides()[axis] } else { 0 };
    // The array's own stride along an axis divides all later ones. The largest leaves most room.
    let divisor =
        |axis: usize| (axis..rank).fold(0, |divisor: i64, later| divisor.gcd(&stride(later)));
    let (mut extents, mut subscripts, mut pitch) = (Vec::new(), Vec::new(), 1);
    for (axis, &length) in shape.iter().enumerate() {
        let (step, next_pitch) = (stride(axis) / pitch, divisor(axis + 1));
        let first =
            if next_pitch == 0 { strided.start() } else { strided.start() % next_pitch } / pitch;
        let last = first + step * (length as i64 - 1);
        let extent = if next_pitch == 0 { first.max(last) + 1 } else { next_pitch / pitch };
        if (step == 0 && length > 1) || !(0..extent).contains(&last) {
            return None;
        }
        subscripts.push(match (first + 1, last + 1, step) {
            (1, last, 0 | 1) if last == extent => ":".to_owned(),
            (first, last, 0 | 1) => format!("{first}:{last}"),
            (first, last, _) => format!("{first}:{last}:{step}"),
        });
        extents.push(extent);
        pitch = pitch.checked_mul(extent)?;
    }
    Some((extents, subscripts))
}

fn refusal(strided: &Strided, name: &str) -> Error {
    let reversed = joined(strided.shape().iter().rev(), ",");
    let speeds: Vec<_> = strided.moving_axes().map(|axis| strided.strides()[axis].abs()).collect();
    Error::new(if speeds.contains(&0) {
        "it has no stride 0, so it cannot broadcast".to_owned()
    } else if strided.is_contiguous() && strided.start() == 0 {
        format!(
            "its first index is always the fastest; {name} :: a({reversed}) is the same storage \
             with the axes reversed"
        )
    } else if !speeds.is_sorted() {
        "its axes always go from fastest to slowest, and here they do not".to_owned()
    } else {
        "in a section each axis stays within one step of the next, and here one does not".to_owned()
    })
}
