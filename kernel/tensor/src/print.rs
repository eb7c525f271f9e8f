//! Tensors as text: nested brackets, aligned columns, and long axes cut to their two ends.

use std::fmt;

use crate::{DType, Result, Tensor};

/// A tensor with more elements than this is abbreviated.
const FULL_LIMIT: u64 = 1000;
/// How many positions an abbreviated axis keeps at each end.
const EDGE: usize = 3;
/// Six axes of that much.
const MOST_SHOWN: u64 = (2 * EDGE as u64).pow(6);

/// The values. A precision, as in `{x:.2}`, sets the number of decimals.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match render(&self.detach(), f.precision()) {
            Ok(text) => f.write_str(&text),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}

/// The values, and a line about their layout.
impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if crate::census::report([self]) {
            return Ok(());
        }
        fmt::Display::fmt(self, f)?;
        write!(f, "\n{}", self.describe())
    }
}

impl Tensor {
    /// The type, the layout and any tracking, in one line.
    pub fn describe(&self) -> String {
        let tracking = self.node().map(|node| format!(", tracked ({})", node.op));
        format!("{}, {}{}", self.dtype(), self.layout, tracking.unwrap_or_default())
    }
}

fn render(whole: &Tensor, decimals: Option<usize>) -> Result<String> {
    if whole.layout.is_empty() {
        return Ok("[]".to_owned());
    }
    let is_cut = |&length: &usize| whole.layout.count() > FULL_LIMIT && length > 2 * EDGE;
    let cut: Vec<bool> = whole.shape().iter().map(is_cut).collect();
    let shown = ends(whole, &cut)?;
    if shown.layout.count() > MOST_SHOWN {
        return Ok(format!("<{} elements, on too many axes to print>", whole.layout.count()));
    }
    let texts = words(&shown, decimals)?;
    let width = texts.iter().map(String::len).max().unwrap_or(0);
    let mut padded = texts.iter().map(|text| format!("{text:>width$}"));
    Ok(brackets(whole.shape(), &cut, 1, &mut padded))
}

/// A view of what is printed: each cut axis becomes two ends of `EDGE` positions.
fn ends(whole: &Tensor, cut: &[bool]) -> Result<Tensor> {
    let (mut shape, mut strides) = (Vec::new(), Vec::new());
    for ((&length, &stride), &is_cut) in whole.shape().iter().zip(whole.strides()).zip(cut) {
        if is_cut {
            shape.push(2);
            strides.push((length - EDGE) as i64 * stride);
        }
        shape.push(if is_cut { EDGE } else { length });
        strides.push(stride);
    }
    Ok(whole.with_layout(crate::Strided::new(&shape, &strides, whole.storage_offset())?))
}

/// Each element as text, all in one style.
fn words(shown: &Tensor, decimals: Option<usize>) -> Result<Vec<String>> {
    match shown.dtype() {
        DType::Bool => return Ok(shown.download()?.iter().map(bool::to_string).collect()),
        DType::U8 | DType::I8 | DType::I16 | DType::I32 | DType::I64 => {
            return Ok(shown.download()?.iter().map(i64::to_string).collect());
        }
        DType::F16 | DType::BF16 | DType::F32 | DType::F64 => {}
    }
    let values: Vec<f64> = shown.download()?;
    let sizes = || values.iter().map(|value| value.abs()).filter(|size| size.is_normal());
    let largest = sizes().fold(0.0, f64::max);
    let is_extreme = largest >= 1e8 || (largest > 0.0 && largest < 1e-3);
    let is_whole = !is_extreme && sizes().all(|size| size.fract() == 0.0);
    let decimals = decimals.unwrap_or(if is_whole { 1 } else { 4 });
    let word = |value| {
        if is_extreme { format!("{value:.decimals$e}") } else { format!("{value:.decimals$}") }
    };
    Ok(values.iter().map(word).collect())
}

fn brackets(
    shape: &[usize],
    cut: &[bool],
    depth: usize,
    words: &mut impl Iterator<Item = String>,
) -> String {
    let Some((&length, inner)) = shape.split_first() else {
        return words.next().unwrap_or_default();
    };
    let shown = if cut[0] { 2 * EDGE } else { length };
    let mut parts: Vec<_> =
        (0..shown).map(|_| brackets(inner, &cut[1..], depth + 1, words)).collect();
    if cut[0] {
        parts.insert(EDGE, "...".to_owned());
    }
    let indent = if inner.is_empty() { 1 } else { depth };
    format!("[{}]", parts.join(&format!(",{}{}", "\n".repeat(inner.len()), " ".repeat(indent))))
}
