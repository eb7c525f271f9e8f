//! What PyTorch's and NumPy's printing share: which elements are shown, and the brackets around them.

use stridewise_tensor::{Error, Result, Strided, Tensor};

use crate::value::{Value, numbers};

/// A tensor with more elements than this is cut to the ends of its axes.
const THRESHOLD: u64 = 1000;
const EDGE: usize = 3;
const MOST_SHOWN: u64 = 1 << 14;

/// The elements that are printed.
pub struct Shown {
    pub values: Vec<Value>,
    /// Each axis's length, and whether it is cut.
    axes: Vec<(usize, bool)>,
}

/// How the brackets are laid out.
pub struct Style<'a> {
    /// What follows an element, before any space.
    pub comma: &'a str,
    /// The column at which the outermost bracket stands.
    pub indent: usize,
    /// What stands for the elements that are cut from a row.
    pub gap: &'a str,
    /// Whether a word no longer fits on its line, given its column, its length, and how many are there.
    pub wraps: &'a dyn Fn(usize, usize, usize) -> bool,
}

impl Shown {
    pub fn of(x: &Tensor) -> Result<Shown> {
        let is_cut = |length: usize| x.layout().count() > THRESHOLD && length > 2 * EDGE;
        let axes = Vec::from_iter(x.shape().iter().map(|&length| (length, is_cut(length))));
        let (mut shape, mut strides) = (Vec::new(), Vec::new());
        for (&(length, is_cut), &stride) in axes.iter().zip(x.strides()) {
            if is_cut {
                shape.push(2);
                strides.push((length - EDGE) as i64 * stride);
            }
            shape.push(if is_cut { EDGE } else { length });
            strides.push(stride);
        }
        let ends = Strided::new(&shape, &strides, x.storage_offset())?;
        if ends.count() > MOST_SHOWN {
            return Err(Error::limit(format!(
                "printing it is past the limit of {MOST_SHOWN} elements"
            )));
        }
        Ok(Shown { values: numbers(&x.detach().as_layout(ends))?, axes })
    }

    pub fn is_cut(x: &Tensor) -> bool {
        x.layout().count() > THRESHOLD
    }

    pub fn floats(&self) -> impl Iterator<Item = f64> {
        self.values
            .iter()
            .filter_map(|it| if let Value::Float(float) = it { Some(*float) } else { None })
    }

    /// Whether the sizes call for scientific notation, given what counts as too small and too large.
    pub fn is_scientific(&self, is_extreme: impl Fn(f64, f64) -> bool) -> bool {
        let sizes = || self.floats().map(f64::abs).filter(|it| it.is_finite() && *it > 0.0);
        let (least, most) = (sizes().fold(f64::INFINITY, f64::min), sizes().fold(0.0, f64::max));
        most > 0.0 && (most / least > 1000.0 || is_extreme(least, most))
    }

    pub fn brackets(&self, words: Vec<String>, style: &Style) -> String {
        brackets(&self.axes, style.indent + 1, &mut words.into_iter(), style)
    }
}

fn brackets(
    axes: &[(usize, bool)],
    column: usize,
    words: &mut dyn Iterator<Item = String>,
    style: &Style,
) -> String {
    let Some((&(length, is_cut), inner)) = axes.split_first() else {
        return words.next().unwrap_or_default();
    };
    let count = if is_cut { 2 * EDGE } else { length };
    let mut parts = Vec::from_iter((0..count).map(|_| brackets(inner, column + 1, words, style)));
    if is_cut {
        parts.insert(EDGE, if inner.is_empty() { style.gap } else { "..." }.to_owned());
    }
    let (mut text, mut at, mut abreast) = ("[".to_owned(), column, 0);
    for (number, part) in parts.iter().enumerate() {
        if number > 0 {
            text += style.comma;
            at += style.comma.len() + 1;
            if inner.is_empty() && !(style.wraps)(at, part.len(), abreast) {
                text += " ";
            } else {
                text.truncate(text.trim_end().len());
                text += &("\n".repeat(inner.len().max(1)) + &" ".repeat(column));
                (at, abreast) = (column, 0);
            }
        }
        text += part;
        (at, abreast) = (at + part.len(), abreast + 1);
    }
    text + "]"
}
