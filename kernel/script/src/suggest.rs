//! A name that is not known may be a slip, so its refusal offers one that is known, if that is near.

use stridewise_tensor::Error;

use crate::limits::{IN_PYTORCH, is_in_pytorch};

pub const NEAREST: &str = "the nearest name is";

/// The refusal of a name that is either missing here, or no name of PyTorch's at all.
pub fn unknown(headline: String, name: &str, known: &mut dyn Iterator<Item = String>) -> Error {
    match is_in_pytorch(name) {
        true => Error::unsupported(headline).note(IN_PYTORCH),
        false => with_nearest(Error::unrecognized(headline), name, known),
    }
}

/// Offers the likeliest of `known` in place of `name`. Near is one slip for every four letters.
pub fn with_nearest(error: Error, name: &str, known: &mut dyn Iterator<Item = String>) -> Error {
    let plain = |name: &str| {
        String::from_iter(name.chars().take(40).filter(|&it| it != '_')).to_lowercase()
    };
    let (typed, letters) = (plain(name), name.chars().count());
    let slips = |known: &String| strsim::osa_distance(&plain(known), &typed);
    let nearest = known.min_by_key(|known| (slips(known), known.len().abs_diff(name.len())));
    match nearest.filter(|it| slips(it) <= (letters / 4).clamp(1, 3) && slips(it) < letters) {
        Some(known) => error.note(format!("{NEAREST} `{known:.40}`")),
        None => error,
    }
}
