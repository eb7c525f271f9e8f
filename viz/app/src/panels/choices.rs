//! The steps worth offering as buttons for a given shape.

use stridewise_layout::{OrderBy, Slice, Step, ViewOp, indices};

/// More buttons than this would bury the figure.
const MAX_CHOICES: usize = 24;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Family {
    #[default]
    Permute,
    Slice,
    Reshape,
    Other,
}

impl Family {
    pub const ALL: [(Family, &str); 4] = [
        (Family::Permute, "permute"),
        (Family::Slice, "slice"),
        (Family::Reshape, "reshape"),
        (Family::Other, "more"),
    ];

    pub fn ops(self, shape: &[usize]) -> Vec<ViewOp> {
        let mut ops = match self {
            Family::Permute => permutations(shape.len()),
            Family::Slice => slices(shape),
            Family::Reshape => reshapes(shape),
            Family::Other => others(shape),
        };
        ops.truncate(MAX_CHOICES);
        ops
    }
}

fn lengths(shape: &[usize]) -> Vec<i64> {
    shape.iter().map(|&length| length as i64).collect()
}

/// The orders of so many axes, or if they are too many, each that swaps two neighbours in one.
pub fn orders(rank: usize) -> Vec<Vec<usize>> {
    if rank > 4 {
        let swapped = |axis: usize| {
            let mut order = Vec::from_iter((0..rank).rev());
            order.swap(axis.saturating_sub(1), axis);
            order
        };
        return (0..rank).map(swapped).collect();
    }
    let lists = indices(&vec![rank; rank]).map(|list| list.to_vec());
    lists.filter(|list| (0..rank).all(|axis| list.contains(&axis))).collect()
}

fn permutations(rank: usize) -> Vec<ViewOp> {
    if rank > 4 {
        return (1..rank as i64).map(|axis| ViewOp::Transpose(axis - 1, axis)).collect();
    }
    orders(rank).iter().skip(1).map(|order| ViewOp::Permute(lengths(order))).collect()
}

fn slices(shape: &[usize]) -> Vec<ViewOp> {
    let parts: [Slice; 4] = [1.into(), (1..).into(), (..).step(2), (..).step(-1)];
    let axes = (0..shape.len()).filter(|&axis| shape[axis] > 1);
    axes.flat_map(|axis| parts.map(|part| ViewOp::Slice(Slice::along(axis, part)))).collect()
}

/// Flat, as each small matrix, and with each axis split in two or merged into the next.
fn reshapes(shape: &[usize]) -> Vec<ViewOp> {
    let present = lengths(shape);
    let count: i64 = present.iter().product();
    let halves = |length: i64| {
        (2..length.min(13))
            .filter(move |part| length % part == 0)
            .map(move |part| [part, length / part])
    };
    let mut shapes = vec![vec![count]];
    shapes.extend(halves(count).map(Vec::from));
    for (axis, &length) in present.iter().enumerate() {
        let (before, after) = (&present[..axis], &present[axis + 1..]);
        shapes.extend(halves(length).map(|pair| [before, &pair, after].concat()));
        shapes.extend(
            after.split_first().map(|(next, rest)| [before, &[length * next], rest].concat()),
        );
    }
    shapes.retain(|shape| *shape != present);
    shapes.order_by(|shape| (shape.len(), shape.clone()));
    shapes.dedup();
    shapes.into_iter().map(ViewOp::Reshape).collect()
}

fn others(shape: &[usize]) -> Vec<ViewOp> {
    let repeated = ViewOp::Expand([&[2], &lengths(shape)[..]].concat());
    let mut ops = vec![ViewOp::Contiguous, ViewOp::View(vec![-1]), ViewOp::Unsqueeze(-1), repeated];
    for axis in (0..shape.len()).filter(|&axis| shape[axis] == 1) {
        let mut stretched = lengths(shape);
        stretched[axis] = 3;
        ops.extend([ViewOp::Expand(stretched), ViewOp::Squeeze(axis as i64)]);
    }
    ops
}
