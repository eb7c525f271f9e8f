//! Quick ways to make the short lists that a layout holds.

use crate::{PerAxis, Strided};

/// Every op clones several layouts, and the derived form would push their numbers one at a time.
impl Clone for Strided {
    #[inline]
    fn clone(&self) -> Strided {
        Strided { shape: copied(&self.shape), strides: copied(&self.strides), start: self.start }
    }
}

#[inline(always)]
pub(crate) fn copied<T: Copy + Default>(numbers: &[T]) -> PerAxis<T> {
    per_axis(numbers.len(), |axis| numbers[axis])
}

/// One number for each axis. Unlike `collect`, this keeps them in registers until all are known.
#[inline(always)]
pub(crate) fn per_axis<T: Copy + Default>(rank: usize, number: impl Fn(usize) -> T) -> PerAxis<T> {
    if rank > 4 {
        return (0..rank).map(number).collect();
    }
    let at = |axis: usize| if axis < rank { number(axis) } else { T::default() };
    PerAxis::from_buf_and_len([at(0), at(1), at(2), at(3)], rank)
}
