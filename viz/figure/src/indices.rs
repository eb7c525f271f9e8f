//! The two facts about a shape's indices that most scenes need, whatever the layout.

/// The place of `index` when counting through `shape`, with the last axis fastest.
pub fn ravel(index: &[usize], shape: &[usize]) -> u64 {
    index.iter().zip(shape).fold(0, |sum, (&at, &length)| sum * length as u64 + at as u64)
}

/// The index with the longest text, for which a figure leaves room. An empty axis gives 0.
pub fn last_index(shape: &[usize]) -> Vec<usize> {
    shape.iter().map(|length| length.saturating_sub(1)).collect()
}
