//! Gather and scatter. Along one axis the position comes from a tensor, so that axis is given
//! stride 0 in the plan and its share of the offset is added afterwards.

use stridewise_layout::Plan;

use crate::backend::{Input, Number, Output, checked_position};
use crate::{Element, Result, Strided};

pub fn gather<T: Element>(out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
    let ((out, out_layout), (x, x_layout)) = (out.typed::<T>(), x.typed());
    for_each_stretch(out_layout, x_layout, axis, index, |to, from, length| {
        out[to..][..length].copy_from_slice(&x[from..][..length]);
    })
}

pub fn scatter_add<T: Number>(out: Output, x: Input, axis: usize, index: Input) -> Result<()> {
    let ((out, out_layout), (x, x_layout)) = (out.typed::<T>(), x.typed());
    for_each_stretch(x_layout, out_layout, axis, index, |from, to, length| {
        let pairs = out[to..][..length].iter_mut().zip(&x[from..]);
        pairs.for_each(|(total, &more)| *total = total.plus(more));
    })
}

/// Calls `visit` with an offset in `direct`, the offset in `indexed` that goes with it, and how
/// many consecutive elements follow from both: a whole row when one index picks a row.
fn for_each_stretch(
    direct: &Strided,
    indexed: &Strided,
    axis: usize,
    index: Input,
    mut visit: impl FnMut(usize, usize, usize),
) -> Result<()> {
    let (positions, index_layout) = index.typed::<i64>();
    let mut strides = indexed.strides().to_vec();
    let (length, stride) = (indexed.shape()[axis], std::mem::take(&mut strides[axis]));
    let others = Strided::new(direct.shape(), &strides, indexed.start())?;
    let mut outcome = Ok(());
    Plan::new([direct, &others, index_layout]).for_each_run(|run| {
        let stretch = if run.strides == [1, 1, 0] { run.length } else { 1 };
        for step in (0..run.length).step_by(stretch) {
            match checked_position(positions[run.offset(2, step) as usize], length) {
                Ok(position) => {
                    let chosen = run.offset(1, step) + position as i64 * stride;
                    visit(run.offset(0, step) as usize, chosen as usize, stretch);
                }
                Err(error) => return outcome = Err(error),
            }
        }
    });
    outcome
}
