//! A figure as the part of a URL after `#`. Notebooks store figures in this form too.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use stridewise_layout::{Error, Result};

use crate::Figure;

/// Raised whenever a stored figure would no longer be read as it was meant.
const VERSION: u32 = 1;
const MAX_BYTES: usize = 1 << 20;
/// Leaves nothing that has a meaning in HTML.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b':').remove(b',').remove(b'-').remove(b'.').remove(b'_');

#[derive(Serialize, Deserialize)]
struct Stored<Content> {
    version: u32,
    figure: Content,
}

impl Figure {
    /// The figure as versioned JSON, percent-encoded.
    pub fn to_link(&self) -> String {
        let json = serde_json::to_string(&Stored { version: VERSION, figure: self });
        utf8_percent_encode(&json.expect("a figure is plain data"), ESCAPED).to_string()
    }

    /// Reads what [`Figure::to_link`] wrote.
    pub fn from_link(link: &str) -> Result<Figure> {
        if link.len() > MAX_BYTES {
            return Err(Error::new(format!("this link is past the limit of {MAX_BYTES} bytes")));
        }
        let json: Vec<u8> = percent_decode_str(link).collect();
        let damaged = |cause| Error::new("this link is damaged, or was cut short").note(cause);
        let Stored::<serde::de::IgnoredAny> { version, .. } =
            serde_json::from_slice(&json).map_err(damaged)?;
        if version != VERSION {
            return Err(Error::new(format!(
                "this link has format {version}, and only format {VERSION} is known here"
            ))
            .note("open it with a newer Stridewise"));
        }
        Ok(serde_json::from_slice::<Stored<Figure>>(&json).map_err(damaged)?.figure)
    }
}
