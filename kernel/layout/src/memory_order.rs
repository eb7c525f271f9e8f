//! The order in which a new tensor's axes lie in memory. It need not be row-major: PyTorch keeps
//! the order of the operands, and so do we.

use crate::{Error, PerAxis, Result, Strided};

impl Strided {
    /// The layout with no gaps in which axis 1 is the fastest, and the others are row-major.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// assert_eq!(Strided::channels_last(&[2, 3, 4, 5])?.strides(), [60, 1, 15, 3]);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn channels_last(shape: &[usize]) -> Result<Strided> {
        if !matches!(shape.len(), 4 | 5) {
            return Err(Error::shape(format!(
                "channels_last is for rank 4 or 5, not {}",
                shape.len()
            )));
        }
        Strided::dense(shape, from_channels_to_batch(shape.len()))
    }

    /// Whether the axes are in the order of [`Strided::channels_last`], with gaps or without.
    /// Where axes of length 1 leave that open, the answer is PyTorch's.
    #[doc(hidden)]
    pub fn is_like_channels_last(&self) -> bool {
        let mut span = 0;
        let is_next = |axis: usize| {
            let follows = self.strides[axis] >= span && (axis > 0 || span != self.strides[1]);
            span = self.strides[axis].saturating_mul(self.shape[axis] as i64);
            follows
        };
        let is_possible = matches!(self.rank(), 4 | 5) && !self.is_empty() && self.strides[1] != 0;
        is_possible && from_channels_to_batch(self.rank()).all(is_next)
    }

    /// What its order is called, if it has no gaps and the order has a name.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// assert_eq!(Strided::new(&[2, 3, 4, 5], &[60, 1, 15, 3], 0)?.order_name(), Some("channels-last"));
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn order_name(&self) -> Option<&'static str> {
        let is_ours =
            |other: &Strided| self.moving_axes().all(|it| self.strides[it] == other.strides[it]);
        match Strided::channels_last(&self.shape) {
            _ if self.is_contiguous() => Some("row-major"),
            Ok(image) if is_ours(&image) => Some("channels-last"),
            _ => self.is_column_major().then_some("column-major"),
        }
    }

    /// Whether an op that makes `result` from this has dropped its channels-last order.
    #[doc(hidden)]
    pub fn loses_channels_last(&self, result: &Strided) -> bool {
        // With one channel or one pixel, the two orders are the same.
        let could_keep = Strided::channels_last(&result.shape).is_ok_and(|it| !it.is_contiguous());
        self.order_name() == Some("channels-last")
            && self.rank() == result.rank()
            && self.shape[0] == result.shape[0]
            && could_keep
            && result.is_contiguous()
    }

    /// A layout with no gaps for the result of an elementwise op on `operands`, which share one
    /// shape. It keeps their order in memory, so the op reads and writes in the same direction.
    ///
    /// ```
    /// # use stridewise_layout::Strided;
    /// let every_other_column = Strided::new(&[3, 2], &[1, 6], 0)?;
    /// assert_eq!(Strided::dense_like([&every_other_column])?.strides(), [1, 3]);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn dense_like<const N: usize>(operands: [&Strided; N]) -> Result<Strided> {
        let shape = operands[0].shape();
        // The usual case: positive strides that fall from each axis to the next.
        if operands[0].strides.iter().chain(&[0]).is_sorted_by(|slower, faster| slower > faster) {
            return Strided::row_major(shape);
        }
        // The first operand that moves along both axes decides, and there may be none. Of two axes
        // with one stride, the shorter is taken as the faster.
        let is_faster = |axis: usize, other: usize| {
            operands.iter().find_map(|layout| {
                let [ours, theirs] = [axis, other].map(|it| layout.strides[it].unsigned_abs());
                let is_tie = ours == theirs && shape[axis] >= shape[other];
                (ours != 0 && theirs != 0 && !is_tie).then_some(ours <= theirs)
            })
        };
        // An insertion sort, which steps over each pair that no operand decides.
        let mut fastest_first: PerAxis<usize> = (0..shape.len()).rev().collect();
        for sorted in 1..shape.len() {
            let mut place = sorted;
            for earlier in (0..sorted).rev() {
                match is_faster(fastest_first[place], fastest_first[earlier]) {
                    Some(true) => {
                        fastest_first.swap(place, earlier);
                        place = earlier;
                    }
                    Some(false) => break,
                    None => {}
                }
            }
        }
        Strided::dense(shape, fastest_first)
    }
}

fn from_channels_to_batch(rank: usize) -> impl Iterator<Item = usize> {
    [1].into_iter().chain((2..rank).rev()).chain([0])
}
