//! A name that is not known is most likely a slip, so its refusal offers the nearest that is.

use stridewise_tensor::Error;

use crate::limits::{IN_PYTORCH, is_in_pytorch};

/// The refusal of a name that is either missing here, or no name of PyTorch's at all.
pub fn unknown(headline: String, name: &str, known: impl Iterator<Item = String>) -> Error {
    let error = match is_in_pytorch(name) {
        true => Error::unsupported(headline).note(IN_PYTORCH),
        false => Error::unrecognized(headline),
    };
    with_nearest(error, name, known)
}

/// Offers the likeliest of `known` in place of `name`.
pub fn with_nearest(error: Error, name: &str, known: impl Iterator<Item = String>) -> Error {
    let short = |name: &str| name.chars().take(40).collect::<String>().to_lowercase();
    let likeness = |known: &String| {
        let (known, name) = (short(known), short(name));
        strsim::jaro_winkler(&known, &name) + strsim::normalized_damerau_levenshtein(&known, &name)
    };
    let nearest = known
        .map(|known| (likeness(&known), known))
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    match nearest {
        Some((_, known)) => error.note(format!("the nearest name is `{known:.40}`")),
        None => error,
    }
}
