//! The order in which a new array's axes lie in memory. An order here lists them from the slowest.

use stridewise_tensor::{Error, Result, Strided};

/// The order of NumPy's iterator over operands of one rank, which is `order='K'` for a ufunc or a
/// reduction. An axis moves only if no operand objects, so row-major order wins where they disagree.
pub fn of_iterator(operands: &[&Strided]) -> Vec<usize> {
    let step = |layout: &Strided, axis: usize| {
        Some(layout.strides()[axis].unsigned_abs()).filter(|&it| it > 0 && layout.shape()[axis] > 1)
    };
    let axes = (0..operands.first().map_or(0, |it| it.rank())).rev();
    let mut order =
        sorted(axes, operands, &|it, axis, other| Some(step(it, axis)? < step(it, other)?));
    order.reverse();
    order
}

/// The order of what `concatenate` makes. It is sorted from the other end, and a stride of 0 counts.
pub fn of_concatenation(operands: &[&Strided]) -> Vec<usize> {
    let step = |layout: &Strided, axis: usize| {
        (layout.shape()[axis] != 1).then(|| layout.strides()[axis].unsigned_abs())
    };
    let axes = 0..operands.first().map_or(0, |it| it.rank());
    sorted(axes, operands, &|it, axis, other| Some(step(it, axis)? > step(it, other)?))
}

/// An insertion sort. An axis passes another if all operands that have a say agree.
fn sorted(
    axes: impl Iterator<Item = usize>,
    operands: &[&Strided],
    passes: &dyn Fn(&Strided, usize, usize) -> Option<bool>,
) -> Vec<usize> {
    let mut order = Vec::new();
    for axis in axes {
        let mut place = order.len();
        for (earlier, &other) in order.iter().enumerate().rev() {
            match operands.iter().filter_map(|it| passes(it, axis, other)).reduce(|a, b| a && b) {
                Some(true) => place = earlier,
                Some(false) => break,
                None => {}
            }
        }
        order.insert(place, axis);
    }
    order
}

/// What `order=` asks of a copy of `layout`.
pub fn called(letter: &str, layout: &Strided) -> Result<Vec<usize>> {
    let mut axes = Vec::from_iter(0..layout.rank());
    match letter.to_ascii_uppercase().as_str() {
        "C" => {}
        "A" | "K" if layout.is_contiguous() => {}
        "F" => axes.reverse(),
        "A" | "K" if layout.is_column_major() => axes.reverse(),
        "A" => {}
        "K" => {
            let is_slower = |it: &Strided, a: usize, b: usize| {
                Some(it.strides()[a].unsigned_abs() > it.strides()[b].unsigned_abs())
            };
            axes = sorted(axes.into_iter(), &[layout], &is_slower);
        }
        _ => return Err(Error::new(format!("order is 'C', 'F', 'A' or 'K', not '{letter:.10}'"))),
    }
    Ok(axes)
}

pub fn dense(shape: &[usize], order: &[usize]) -> Result<Strided> {
    Strided::dense(shape, order.iter().rev().copied())
}
