//! Who is to blame for a tiled layout's padding, and which order of the axes would need least.

use super::digits::Cut;
use super::tiled::Tiled;
use super::{Form, Layout};

/// How many cuts may be made in all, over every order that is tried.
const BUDGET: usize = 1 << 20;

/// The slots of a tiled layout that hold nothing.
///
/// ```
/// # use stridewise_layout::Layout;
/// let padding = Layout::parse("f32[1024,4]{1,0:T(4,128)}")?.padding().unwrap();
/// assert_eq!((padding.axis, padding.best.size()), (Some(1), 4096));
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Padding {
    /// How many slots are wasted.
    pub slots: u64,
    /// How many bytes, if the dtype is known.
    pub bytes: Option<u64>,
    /// The axis whose rounding up costs most. None, if the waste has another cause.
    pub axis: Option<usize>,
    /// The factor by which rounding that axis up, or that other cause, multiplies the storage.
    pub factor: f64,
    /// The same shape and tiles, in the order of axes that wastes least.
    pub best: Layout,
    /// Whether every order was tried. Only tiles that cover many axes have too many.
    pub is_proven_best: bool,
}

impl Layout {
    /// Whether tiles or an alignment add slots. Any other layout's unused slots are holes.
    pub fn is_padded(&self) -> bool {
        matches!(self.form, Form::Tiled(_)) && self.size() > self.count()
    }

    /// The padding, if tiles or an alignment add any.
    pub fn padding(&self) -> Option<Padding> {
        let Form::Tiled(tiled) = &self.form else { return None };
        let slots = Some(self.size() - self.count()).filter(|&slots| slots > 0)?;
        let bytes = self
            .element()
            .map(|element| element.bytes_for(self.size()) - element.bytes_for(self.count()));
        let (axis, factor) = self.blame();
        let mut orders = Orders::new(tiled);
        orders.try_all(0);
        let best = Layout::new(Form::Tiled(orders.best), self.element().cloned());
        Some(Padding {
            slots,
            bytes: bytes.map(|bytes| bytes as u64),
            axis,
            factor,
            best: best.expect("it is no larger than this layout"),
            is_proven_best: orders.tries_left > 0,
        })
    }

    /// Each cut that rounds up multiplies the storage, and is charged to the axis that it cuts.
    fn blame(&self) -> (Option<usize>, f64) {
        let rank = self.shape().len();
        // Owner number `rank` stands for no axis: a tile's own extra axes, and the alignment.
        let mut owners: Vec<_> =
            (0..self.digits.leaves.len()).map(|digit| digit.min(rank)).collect();
        let mut factors = vec![1.0; rank + 1];
        factors[rank] = self.size() as f64 / self.digits.combinations() as f64;
        for &cut in &self.digits.cuts {
            if let Cut::Split { outer, inner, by, length } = cut {
                owners[inner] = owners[outer];
                factors[owners[outer]] *=
                    1.0 + (length.next_multiple_of(by) - length) as f64 / length as f64;
            }
        }
        let worst =
            (0..=rank).rev().max_by(|&a, &b| factors[a].total_cmp(&factors[b])).unwrap_or(rank);
        ((worst < rank).then_some(worst), factors[worst])
    }
}

/// A search over which axes the tiles cover. The order of the others makes no difference.
struct Orders {
    trial: Tiled,
    covered: usize,
    best: Tiled,
    best_size: u128,
    tries_left: usize,
}

impl Orders {
    fn new(tiled: &Tiled) -> Orders {
        let (digits, _) = tiled.cut();
        let is_cut = |&axis: &usize| {
            digits.cuts.iter().any(|&cut| match cut {
                Cut::Split { outer: digit, .. } | Cut::Merge { slow: digit, .. } => digit == axis,
            })
        };
        Orders {
            trial: tiled.clone(),
            covered: (0..tiled.shape.len()).filter(is_cut).count(),
            best: tiled.clone(),
            best_size: tiled.size(&digits),
            tries_left: BUDGET / (digits.cuts.len() + tiled.shape.len()).max(1),
        }
    }

    /// Tries each length that is still free in `place` of the order, and every way to go on.
    fn try_all(&mut self, place: usize) {
        if place == self.covered {
            let size = self.trial.size(&self.trial.cut().0);
            if size < self.best_size {
                (self.best, self.best_size) = (self.trial.clone(), size);
            }
            self.tries_left -= 1;
            return;
        }
        let mut tried = Vec::new();
        for other in place..self.trial.shape.len() {
            let length = self.trial.shape[self.trial.minor_to_major[other]];
            if self.tries_left > 0 && !tried.contains(&length) {
                tried.push(length);
                // Rotating, unlike swapping, leaves the other axes in the order that they had.
                self.trial.minor_to_major[place..=other].rotate_right(1);
                self.try_all(place + 1);
                self.trial.minor_to_major[place..=other].rotate_left(1);
            }
        }
    }
}
