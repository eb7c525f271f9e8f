//! Picking elements by positions that are themselves a tensor. No strides can describe that, so
//! these always copy.

use stridewise_layout::resolve_axis;

use crate::storage::launch;
use crate::{DType, Error, Integer, OrPanic, Result, Tensor};

impl Tensor {
    /// For each element of `index`, the element at that position along `axis`.
    /// Along every other axis, `index` has this tensor's length.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::from([[10, 11], [20, 21]]);
    /// assert_eq!(x.gather(1, &Tensor::from([[1], [0]])), Tensor::from([[11], [20]]));
    /// ```
    #[track_caller]
    pub fn gather(&self, axis: impl Integer, index: &Tensor) -> Tensor {
        self.try_gather(axis, index).or_panic()
    }

    /// Like [`Tensor::gather`], but returns the error.
    pub fn try_gather(&self, axis: impl Integer, index: &Tensor) -> Result<Tensor> {
        let axis = resolve_axis(axis.widen(), self.shape());
        axis.and_then(|axis| gather(self, axis, index)).map_err(|error| error.during("gather"))
    }

    /// The slices at `positions` along `axis`, in that order.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::from([[10, 11], [20, 21]]);
    /// assert_eq!(x.index_select(0, &Tensor::from([1, 1])), Tensor::from([[20, 21], [20, 21]]));
    /// ```
    #[track_caller]
    pub fn index_select(&self, axis: impl Integer, positions: &Tensor) -> Tensor {
        self.try_index_select(axis, positions).or_panic()
    }

    /// Like [`Tensor::index_select`], but returns the error.
    pub fn try_index_select(&self, axis: impl Integer, positions: &Tensor) -> Result<Tensor> {
        index_select(self, axis.widen(), positions).map_err(|error| error.during("index_select"))
    }
}

fn index_select(x: &Tensor, axis: i64, positions: &Tensor) -> Result<Tensor> {
    let axis = resolve_axis(axis, x.shape())?;
    let &[count] = positions.shape() else {
        return Err(Error::new(format!(
            "the positions need one axis, not shape {:?}",
            positions.shape()
        )));
    };
    let (mut line, mut shape) = (vec![1; x.rank()], x.shape().to_vec());
    (line[axis], shape[axis]) = (count, count);
    gather(x, axis, &positions.reshaped(&line)?.stretched(&shape)?)
}

fn gather(x: &Tensor, axis: usize, index: &Tensor) -> Result<Tensor> {
    if index.dtype() != DType::I64 {
        return Err(Error::new(format!("positions must be i64, not {}", index.dtype()))
            .note("convert them with cast(DType::I64)"));
    }
    let shape = x.shape().to_vec();
    let agrees = |other: usize| other == axis || index.shape()[other] == shape[other];
    if index.rank() != x.rank() || !(0..x.rank()).all(agrees) {
        return Err(Error::new(format!(
            "an index of shape {:?} does not fit shape {shape:?}",
            index.shape()
        ))
        .note(format!("they may differ only along axis {axis}")));
    }
    let out = x.zeroed(index.shape(), x.dtype())?;
    launch([&out], [x, index], |[out], [from, index]| x.device().gather(out, from, axis, index))?;

    let index = index.save();
    Ok(out.record("gather", [x], move |gradient, _| {
        let total = gradient.zeroed(&shape, gradient.dtype())?;
        launch([&total], [gradient, index.get()?], |[total], [shares, index]| {
            gradient.device().scatter_add(total, shares, axis, index)
        })?;
        Ok(total)
    }))
}
