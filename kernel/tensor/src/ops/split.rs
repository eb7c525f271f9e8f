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

    /// Views of these `lengths` along `axis`, which add up to its own.
    #[track_caller]
    pub fn split_with_sizes(&self, lengths: &[usize], axis: impl Integer) -> Vec<Tensor> {
        run_op("split", &[self], || {
            let axis = resolve_axis(axis.widen(), self.shape())?;
            let (whole, mut end) = (self.shape()[axis], 0);
            if lengths.iter().try_fold(whole, |left, &length| left.checked_sub(length)) != Some(0) {
                return Err(Error::shape(format!("the lengths must add up to {whole}")));
            }
            let piece = |&length: &usize| {
                end += length;
                self.slice(Slice::along(axis, end - length..end))
            };
            Ok(lengths.iter().map(piece).collect())
        })
    }

    /// Exactly `count` views along `axis`. The first ones may be longer by 1.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(3).tensor_split(2, 0), [Tensor::from([0, 1]), Tensor::from([2])]);
    /// ```
    #[track_caller]
    pub fn tensor_split(&self, count: usize, axis: impl Integer) -> Vec<Tensor> {
        run_op("tensor_split", &[self], || {
            let whole = self.shape()[resolve_axis(axis.widen(), self.shape())?];
            if count == 0 {
                return Err(Error::shape("there is at least one piece"));
            }
            let length = |piece: usize| whole / count + usize::from(piece < whole % count);
            Ok(self.split_with_sizes(&Vec::from_iter((0..count).map(length)), axis))
        })
    }

    /// A view for each position along `axis`, without that axis.
    #[track_caller]
    pub fn unbind(&self, axis: impl Integer) -> Vec<Tensor> {
        run_op("unbind", &[self], || {
            let axis = resolve_axis(axis.widen(), self.shape())?;
            Ok((0..self.shape()[axis]).map(|at| self.slice(Slice::along(axis, at))).collect())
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
        // A loop, since through a closure the ops would lose the caller's line.
        let mut parts = std::array::from_fn(|_| self.clone());
        for (number, part) in parts.iter_mut().enumerate() {
            *part = self.narrow(axis, number * (whole / N), whole / N);
        }
        parts
    }
}
