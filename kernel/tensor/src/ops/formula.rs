//! Several ops as one kernel. An op that is written so keeps nothing but its inputs for its gradient,
//! which is another such kernel.

use std::borrow::Cow;

use stridewise_layout::{PerAxis, broadcast_shapes, so_far};

use crate::backend::{Expression, Formula, Kernel, StorageView};
use crate::{OrRaise, Result, Strided, Tensor};

/// What `write` computes from `inputs`, untracked. They have one dtype, and are broadcast. If it
/// reduces rows, the result is row-major, with one column if it is the same all along each row.
pub(super) fn in_one_pass<const N: usize>(
    inputs: [&Tensor; N],
    write: impl FnOnce([Expression; N]) -> Expression,
) -> Tensor {
    so_far().and_then(|()| apply(Formula::of(write), inputs)).or_raise()
}

fn apply<const N: usize>(formula: Formula, inputs: [&Tensor; N]) -> Result<Tensor> {
    let first = PerAxis::from_slice(inputs[0].shape());
    let mut shape =
        inputs[1..].iter().try_fold(first, |all, x| broadcast_shapes(&all, x.shape()))?;
    let mut layouts = inputs.map(|x| Cow::Borrowed(&x.layout));
    for layout in layouts.iter_mut().filter(|layout| layout.shape() != &shape[..]) {
        *layout = Cow::Owned(layout.broadcast_to(&shape)?);
    }
    let views = std::array::from_fn::<_, N, _>(|it| StorageView(inputs[it], &layouts[it]));
    let dtype = inputs[0].dtype();
    if !formula.reduces() {
        let layout = Strided::dense_like(views.map(|view| view.1))?;
        return Kernel::Formula(formula).compute(layout, dtype, views);
    }
    let last = shape.len() - 1;
    if formula.per_row(|input| inputs[input].shape().last().is_none_or(|&it| it == 1)).last()
        == Some(&true)
    {
        shape[last] = 1;
    }
    if layouts[0].is_empty() {
        return Tensor::full_on(inputs[0].device(), dtype, &shape, 0.into());
    }
    Kernel::Rows(formula).compute(Strided::row_major(&shape)?, dtype, views)
}
