//! The one piece of index arithmetic that the passes need: an array's elements have moved, and a
//! view must follow them.

use stridewise_layout::{OrderBy, PerAxis};
use stridewise_tensor::Strided;

/// Whether both give every index the same offset.
pub fn agree(a: &Strided, b: &Strided) -> bool {
    let step_alike = || a.moving_axes().all(|axis| a.strides()[axis] == b.strides()[axis]);
    a.shape() == b.shape() && (a.is_empty() || (a.start() == b.start() && step_alike()))
}

/// One digit of an offset in the old memory.
struct Digit {
    length: i64,
    old_stride: i64,
    new_stride: i64,
}

/// An array lay in `from`, which has no gaps, and `view` looked at that memory. This is the same
/// view now that the array lies in `to`, if strides can still describe it.
///
/// Write each offset in the digits of `from`. A step along the view adds to some of them. So long
/// as no digit ever carries, that step is a fixed distance in `to` as well.
pub fn rebase(view: &Strided, from: &Strided, to: &Strided) -> Option<Strided> {
    let mut strides = PerAxis::from_elem(0, view.rank());
    if view.is_empty() {
        return Strided::new(view.shape(), &strides, 0).ok();
    }
    let mut start = to.start();
    for Digit { length, old_stride, new_stride } in digits(from, to) {
        let digit_of = |offset: i64| offset / old_stride % length;
        let (mut lowest, mut highest) = (digit_of(view.start()), digit_of(view.start()));
        start += lowest * new_stride;
        for axis in view.moving_axes() {
            let step = digit_of(view.strides()[axis]);
            let reach = step * (view.shape()[axis] as i64 - 1);
            (lowest, highest) = (lowest + reach.min(0), highest + reach.max(0));
            strides[axis] += step * new_stride;
        }
        if lowest < 0 || highest >= length {
            return None;
        }
    }
    Strided::new(view.shape(), &strides, start).ok()
}

/// The axes, fastest first. Neighbours that stay neighbours are one digit, which a reshape may cross.
fn digits(from: &Strided, to: &Strided) -> Vec<Digit> {
    let mut axes: PerAxis<usize> = from.moving_axes().collect();
    axes.order_by(|&axis| from.strides()[axis]);
    let mut digits: Vec<Digit> = Vec::new();
    for axis in axes {
        let (length, new_stride) = (from.shape()[axis] as i64, to.strides()[axis]);
        match digits.last_mut() {
            Some(last) if last.new_stride.checked_mul(last.length) == Some(new_stride) => {
                last.length *= length;
            }
            _ => digits.push(Digit { length, old_stride: from.strides()[axis], new_stride }),
        }
    }
    digits
}

#[cfg(test)]
mod tests {
    use stridewise_layout::indices;
    use stridewise_tensor::Generator;

    use super::*;

    #[test]
    fn a_rebased_view_finds_each_element_where_it_went() {
        let mut random = Generator::new(1);
        let mut below = |limit: i64| random.below(limit as u64) as i64;
        let mut found = 0;
        for _ in 0..60_000 {
            let shape = [0; 3].map(|_| 1 + below(4) as usize);
            let from = Strided::dense(&shape, [[2, 1, 0], [0, 2, 1]][below(2) as usize]);
            let to = Strided::new(&shape, &[0; 3].map(|_| below(17) - 4), 50).unwrap();
            let (from, lengths) = (from.unwrap(), [0; 2].map(|_| 1 + below(4) as usize));
            let view = Strided::new(&lengths, &[0; 2].map(|_| below(13) - 4), below(12));
            let view = view.ok().filter(|view| view.storage_needed() <= from.count());
            let Some((new, view)) = view.and_then(|it| Some((rebase(&it, &from, &to)?, it))) else {
                continue;
            };
            let went = |offset| indices(&shape).find(|index| from.offset_of(index) == offset);
            assert!(view.offsets().map(|old| to.offset_of(&went(old).unwrap())).eq(new.offsets()));
            found += 1;
        }
        assert!(found > 5000, "{found}");
    }

    #[test]
    fn a_reshape_survives_only_if_the_merged_axes_stay_together() {
        let (from, flat) = (Strided::row_major(&[2, 3, 4]).unwrap(), Strided::row_major(&[2, 12]));
        let moved = |order: [usize; 3]| {
            let to = Strided::dense(&[2, 3, 4], order).unwrap();
            rebase(flat.as_ref().unwrap(), &from, &to).map(|view| view.strides().to_vec())
        };
        assert_eq!((moved([0, 2, 1]), moved([1, 2, 0])), (Some(vec![1, 2]), None));
    }
}
