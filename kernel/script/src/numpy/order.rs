//! The order in which a new array's axes lie in memory. An order here lists them from the slowest.

use stridewise_tensor::{Error, Result, Strided};

/// The order of NumPy's iterator over operands of one rank, which is `order='K'` for a ufunc or a
/// reduction. An axis moves only if no operand objects, so row-major order wins where they disagree.
pub fn of_iterator(operands: &[&Strided]) -> Vec<usize> {
    let step = |layout: &Strided, axis: usize| {
        Some(layout.strides()[axis].unsigned_abs()).filter(|&it| it > 0 && layout.shape()[axis] > 1)
    };
    let mut fastest_first = Vec::new();
    for axis in (0..operands.first().map_or(0, |it| it.rank())).rev() {
        let mut place = fastest_first.len();
        for (earlier, &other) in fastest_first.iter().enumerate().rev() {
            let votes = operands.iter().filter_map(|it| Some(step(it, axis)? < step(it, other)?));
            match votes.reduce(|all, one| all && one) {
                Some(true) => place = earlier,
                Some(false) => break,
                None => {}
            }
        }
        fastest_first.insert(place, axis);
    }
    fastest_first.reverse();
    fastest_first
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
            // There are few axes, and a sort of its own keeps the browser's download small.
            let size = |axis: usize| layout.strides()[axis].unsigned_abs();
            for next in 1..axes.len() {
                let place = axes[..next].partition_point(|&it| size(it) >= size(next));
                axes[place..=next].rotate_right(1);
            }
        }
        _ => return Err(Error::new(format!("order is 'C', 'F', 'A' or 'K', not '{letter:.10}'"))),
    }
    Ok(axes)
}

pub fn dense(shape: &[usize], order: &[usize]) -> Result<Strided> {
    Strided::dense(shape, order.iter().rev().copied())
}
