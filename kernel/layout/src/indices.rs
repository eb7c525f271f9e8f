//! Counting through a shape like an odometer: the last index turns fastest.

use crate::PerAxis;

/// The index that comes at `position` when counting through `shape`.
///
/// ```
/// assert_eq!(stridewise_layout::unravel(5, &[2, 3])[..], [1, 2]);
/// ```
pub fn unravel(mut position: u64, shape: &[usize]) -> PerAxis<usize> {
    let mut index = PerAxis::from_elem(0, shape.len());
    for (digit, &length) in index.iter_mut().zip(shape).rev() {
        *digit = (position % length as u64) as usize;
        position /= length as u64;
    }
    index
}

/// Every index of `shape`, in order. The empty shape has one, since a scalar has one element.
///
/// ```
/// let all: Vec<_> = stridewise_layout::indices(&[2, 2]).map(|index| index.to_vec()).collect();
/// assert_eq!(all, [[0, 0], [0, 1], [1, 0], [1, 1]]);
/// ```
pub fn indices(shape: &[usize]) -> impl Iterator<Item = PerAxis<usize>> + use<> {
    let shape = PerAxis::from_slice(shape);
    let count = shape.iter().map(|&length| length as u64).product();
    (0..count).map(move |position| unravel(position, &shape))
}
