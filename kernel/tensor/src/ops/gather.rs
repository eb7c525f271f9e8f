//! Picking and placing elements by positions that are themselves a tensor. No strides can describe
//! that, so these always copy.

use stridewise_layout::{Slice, resolve_axis, so_far, unravel};

use crate::backend::Kernel;
use crate::{DType, Error, Integer, Operand, OrRaise, Result, Strided, Tensor, run_op};

impl Tensor {
    /// For each element of `index`, the element at that position along `axis`.
    /// Along every other axis, `index` is at most as long as this tensor.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::from([[10, 11], [20, 21]]);
    /// assert_eq!(x.gather(1, &Tensor::from([[1], [0]])), Tensor::from([[11], [20]]));
    /// ```
    #[track_caller]
    pub fn gather(&self, axis: impl Integer, index: &Tensor) -> Tensor {
        run_op("gather", &[self, index], || along(self, axis.widen(), index, gather))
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
        run_op("index_select", &[self, positions], || index_select(self, axis.widen(), positions))
    }

    /// A copy to which each element of `source` is added, at its position in `index` along `axis`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let counts = Tensor::zeros([3]).scatter_add(0, &Tensor::from([2, 0, 2]), 1);
    /// assert_eq!(counts, Tensor::from([1, 0, 2]));
    /// ```
    #[track_caller]
    pub fn scatter_add(&self, axis: impl Integer, index: &Tensor, source: impl Operand) -> Tensor {
        let source = &source.promote(self);
        run_op("scatter_add", &[self, index, source], || {
            along(self, axis.widen(), index, |x, axis, index| scatter_add(x, axis, index, source))
        })
    }

    /// Like [`Tensor::scatter_add`], but replaces. Two different values for one place are refused.
    #[track_caller]
    pub fn scatter(&self, axis: impl Integer, index: &Tensor, source: impl Operand) -> Tensor {
        let source = &source.promote(self);
        run_op("scatter", &[self, index, source], || {
            along(self, axis.widen(), index, |x, axis, index| scatter(x, axis, index, source))
        })
    }

    /// A storage of `length` zeros, to which each element is added at its offset in `layout`.
    pub(crate) fn add_into_storage(&self, layout: &Strided, length: usize) -> Result<Tensor> {
        let flat = Tensor::full_on(self.device(), self.dtype(), &[length], 0.into())?;
        if layout.overlap() == Ok(None) {
            flat.with_layout(layout.clone()).assign(self);
            return Ok(flat);
        }
        let mut offsets = layout.offsets();
        let index =
            Tensor::generate(self.device(), &[self.numel()], |_| offsets.next().unwrap_or(0))?;
        scatter_add(&flat, 0, &index, &self.flatten(0, -1))
    }
}

/// Runs `op` on the axis that is named. As in PyTorch, a scalar may be said to have one.
fn along(
    x: &Tensor,
    axis: i64,
    index: &Tensor,
    op: impl FnOnce(&Tensor, usize, &Tensor) -> Result<Tensor>,
) -> Result<Tensor> {
    let index = &widened(index);
    if (x.rank(), index.rank()) == (0, 0) {
        let (x, index) = (x.reshape([1]), index.reshape([1]));
        return Ok(op(&x, resolve_axis(axis, &[1])?, &index)?.reshape([0; 0]));
    }
    op(x, resolve_axis(axis, x.shape())?, index)
}

fn widened(index: &Tensor) -> Tensor {
    if index.dtype() == DType::I32 { index.long() } else { index.clone() }
}

fn index_select(x: &Tensor, axis: i64, positions: &Tensor) -> Result<Tensor> {
    let axis = resolve_axis(axis, x.shape())?;
    if positions.rank() > 1 {
        return Err(Error::shape(format!(
            "the positions need one axis, not shape {:?}",
            positions.shape()
        )));
    }
    // The same positions serve all along every other axis, so they are broadcast.
    let count = positions.numel();
    let (mut line, mut shape) = (vec![1; x.rank()], x.shape().to_vec());
    (line[axis], shape[axis]) = (count, count);
    gather(x, axis, &widened(positions).reshape(line).broadcast_view(&shape)?)
}

/// Checks that `index` has the rank of `x`, and is no longer along any axis but `free`.
/// Returns the part of `x` that it reaches.
fn reached(x: &Tensor, index: &Tensor, free: Option<usize>) -> Result<Tensor> {
    so_far()?;
    if index.dtype() != DType::I64 {
        return Err(Error::dtype(format!("positions must be i64, not {}", index.dtype()))
            .note("convert them with long()"));
    }
    let (ours, theirs) = (x.shape(), index.shape());
    let bound = || (0..x.rank()).filter(|&axis| Some(axis) != free);
    if index.rank() != x.rank() || bound().any(|axis| theirs[axis] > ours[axis]) {
        let exception = free.map(|axis| format!(", except along axis {axis}")).unwrap_or_default();
        return Err(Error::shape(format!(
            "an index of shape {theirs:?} does not fit shape {ours:?}"
        ))
        .note(format!("it has the same rank, and is no longer{exception}")));
    }
    let shorter = bound().filter(|&axis| theirs[axis] < ours[axis]);
    Ok(shorter.fold(x.clone(), |x, axis| x.slice(Slice::along(axis, ..theirs[axis]))))
}

fn gather(x: &Tensor, axis: usize, index: &Tensor) -> Result<Tensor> {
    let x = &reached(x, index, Some(axis))?;
    let layout = Strided::row_major(index.shape())?;
    let out = Kernel::Gather(axis).compute(layout, x.dtype(), [x.into(), index.into()])?;

    let (index, shape) = (index.save(), x.shape().to_vec());
    Ok(out.record("gather", [x], move |g, _| {
        let g = &g.cast(g.dtype().for_arithmetic());
        let total = g.new_zeros(&shape);
        add_at(&total, axis, index.get(), g).map(|()| total).or_raise()
    }))
}

fn scatter_add(x: &Tensor, axis: usize, index: &Tensor, source: &Tensor) -> Result<Tensor> {
    let working = x.dtype().for_arithmetic();
    let source = match source.rank() {
        0 => source.cast(x.dtype()).expand(index.shape()),
        _ if source.dtype() == x.dtype() => reached(source, index, None)?,
        _ => return Err(Error::dtype(format!("{} cannot go into {}", source.dtype(), x.dtype()))),
    };
    let out = x.row_major_copy(working)?;
    add_at(&reached(&out, index, Some(axis))?, axis, index, &source.cast(working))?;

    let index = index.save();
    let out = out.record("scatter_add", [x, &source], move |g, input| match input {
        0 => g.clone(),
        _ => g.gather(axis, index.get()),
    });
    Ok(out.cast(x.dtype()))
}

fn scatter(x: &Tensor, axis: usize, index: &Tensor, source: &Tensor) -> Result<Tensor> {
    let zeros = Tensor::full_on(x.device(), DType::I64, x.shape(), 0.into())?;
    let counts = scatter_add(&zeros, axis, index, &1.promote(&zeros))?;
    let is_one_number = source.rank() == 0;
    counts.check_values(move |counts| {
        match counts.download::<i64>()?.iter().position(|&it| it > 1) {
            Some(position) if !is_one_number => {
                let place = unravel(position as u64, counts.shape());
                Err(Error::race(format!("several writes would race for {place:?}"))
                    .note("to add them up, use scatter_add"))
            }
            _ => Ok(()),
        }
    });
    let placed = match is_one_number {
        true => source.cast(x.dtype()),
        false => scatter_add(&x.zeros_like(), axis, index, source)?,
    };
    Ok(counts.greater(0).if_else(placed, x).contiguous())
}

fn add_at(totals: &Tensor, axis: usize, index: &Tensor, more: &Tensor) -> Result<()> {
    Kernel::ScatterAdd(axis).write(totals.into(), &[more.into(), index.into()])
}
