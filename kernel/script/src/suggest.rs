//! A name that is not known is most likely a slip, so its refusal offers the nearest that is.

use stridewise_tensor::Error;

/// A refusal that offers the likeliest of `known` in place of `name`.
pub fn unknown(headline: String, name: &str, known: impl Iterator<Item = String>) -> Error {
    let short = |name: &str| name.chars().take(40).collect::<String>().to_lowercase();
    let likeness = |known: &String| {
        let (known, name) = (short(known), short(name));
        strsim::jaro_winkler(&known, &name) + strsim::normalized_damerau_levenshtein(&known, &name)
    };
    let nearest = known
        .map(|known| (likeness(&known), known))
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    match nearest {
        Some((_, known)) => Error::new(headline).note(format!("the nearest name is `{known:.40}`")),
        None => Error::new(headline),
    }
}
