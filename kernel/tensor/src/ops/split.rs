//! Cutting a tensor into several views.

use stridewise_layout::{Slice, resolve_axis};

use crate::{Error, Integer, OrPanic, Tensor, run_op};

impl Tensor {
    /// Views of `length` positions each along `axis`. The last may be shorter.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3).split(2, 0), [Tensor::from([0, 1]), Tensor::from([2])]);
    /// ```
    #[track_caller]
    pub fn split(&self, length: usize, axis: impl Integer) -> Vec<Tensor> {
        run_op("split", &[self], || {
            let axis = resolve_axis(axis.widen(), self.shape())?;
            let whole = self.shape()[axis];
            if length == 0 && whole > 0 {
                return Err(Error::new("each piece needs a length of at least 1"));
            }
            let piece =
                |start: usize| self.slice(Slice::along(axis, start..start.saturating_add(length)));
            Ok((0..whole.max(1)).step_by(length.max(1)).map(piece).collect())
        })
    }

    /// `N` views of equal length along `axis`, to be named at once.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let [query, key, value] = Tensor::zeros([5, 12]).chunk(-1);
    /// assert_eq!(value.storage_offset(), 8);
    /// ```
    #[track_caller]
    pub fn chunk<const N: usize>(&self, axis: impl Integer) -> [Tensor; N] {
        let whole = self.shape()[resolve_axis(axis.widen(), self.shape()).or_panic()];
        if N == 0 || !whole.is_multiple_of(N) {
            return Err(Error::shape(format!("chunk: length {whole} has no {N} equal parts")))
                .or_panic();
        }
        std::array::from_fn(|number| self.narrow(axis, number * (whole / N), whole / N))
    }
}
