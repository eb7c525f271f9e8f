//! Where each slot of a storage goes on the page: one line, which wraps like text.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::drawing::MARGIN;
use crate::text::{BODY, text_width};
use crate::{Align, Color, Drawing, Point, Rect};

const SLOT: f32 = 28.0;
const LABEL: f32 = 9.0;
const LABEL_ROOM: f32 = 18.0;
const MAX_ROWS: usize = 8;

pub struct Strip {
    /// By rising offset.
    pub slots: Vec<(i64, Rect)>,
    pub bottom: f32,
    /// Where slots were left out.
    gaps: Vec<Point>,
}

/// How the line is folded.
#[derive(Clone, Copy)]
pub struct Fold {
    pub per_row: usize,
    pub slot: [f32; 2],
    /// The width of the figure, in the middle of which the strip lies.
    pub width: f32,
}

impl Fold {
    /// For `count` slots at least `side` wide. Rows hold a multiple of `unit`, or else of
    /// its half or its quarter, whichever leaves little room unused.
    pub fn new(count: u64, side: f32, unit: u64, width: f32) -> Fold {
        let room = width - 2.0 * MARGIN;
        let fitting = ((room / side) as u64).max(1);
        let halves = std::iter::successors(Some(unit), |unit| (unit % 2 == 0).then_some(unit / 2));
        let suits = |unit: &u64| *unit > 0 && fitting / unit * unit * 4 > fitting * 3;
        let unit = halves.take(64).find(suits).unwrap_or(1);
        let per_row = if count <= fitting { count.max(1) } else { fitting / unit * unit };
        let slot = [(room / per_row as f32).min(side * 1.3), side.min(SLOT)];
        Fold { per_row: per_row as usize, slot, width }
    }

    /// All of a short storage, or else the page of `rows` rows that has `offset` in it.
    pub fn page(self, length: u64, rows: usize, offset: i64) -> Range<i64> {
        if length <= (self.per_row * rows.max(MAX_ROWS)) as u64 {
            return 0..length as i64;
        }
        let (size, row) = ((self.per_row * rows) as i64, self.per_row as i64);
        let last_start = (length as i64 - 1) / row * row - (size - row);
        let start = (offset / size * size).min(last_start);
        start..start.saturating_add(size).min(length as i64)
    }
}

impl Strip {
    /// All of a short storage. Of a longer one, only the first slots that are `used`.
    pub fn sparse(length: u64, used: BTreeSet<i64>, width: f32, top: f32) -> Strip {
        let most = Fold::new(u64::MAX, SLOT, 4, width).per_row * MAX_ROWS;
        let offsets = if length <= most as u64 { (0..length as i64).collect() } else { used };
        let (mut places, mut next) = (Vec::new(), 0);
        for offset in offsets {
            if length > most as u64 && places.len() + 3 > most {
                break;
            }
            places.extend((offset != next).then_some(None));
            places.push(Some(offset));
            next = offset + 1;
        }
        places.extend((next as u64 != length).then_some(None));
        Strip::of(&places, Fold::new(places.len() as u64, SLOT, 4, width), top)
    }

    /// The slots in `range`.
    pub fn dense(range: Range<i64>, fold: Fold, top: f32) -> Strip {
        Strip::of(&Vec::from_iter(range.map(Some)), fold, top)
    }

    fn of(places: &[Option<i64>], Fold { per_row, slot, width }: Fold, top: f32) -> Strip {
        let left = (width - slot[0] * per_row as f32) / 2.0;
        let mut strip = Strip { slots: Vec::new(), bottom: top, gaps: Vec::new() };
        for row in places.chunks(per_row) {
            for (column, place) in row.iter().enumerate() {
                let rect =
                    Rect { corner: [left + column as f32 * slot[0], strip.bottom], size: slot };
                match place {
                    Some(offset) => strip.slots.push((*offset, rect)),
                    None => strip.gaps.push(rect.center()),
                }
            }
            strip.bottom += slot[1] + LABEL_ROOM;
        }
        strip
    }

    /// How many of the slots drawn come before `offset`.
    pub fn rank(&self, offset: i64) -> usize {
        self.slots.partition_point(|&(own, _)| own < offset)
    }

    /// Where `offset` is, if it is drawn.
    pub fn slot(&self, offset: i64) -> Option<Rect> {
        self.slots.get(self.rank(offset)).filter(|(own, _)| *own == offset).map(|&(_, rect)| rect)
    }

    pub fn offset_at(&self, pointer: Option<Point>) -> Option<i64> {
        let pointer = pointer?;
        self.slots.iter().find(|(_, rect)| rect.contains(pointer)).map(|&(offset, _)| offset)
    }

    /// Marks the gaps, and writes under each slot its offset, as far as there is room.
    pub fn label(&self, drawing: &mut Drawing, opacity: f32) {
        let color = Color::FAINT.faded(opacity);
        for &gap in &self.gaps {
            drawing.text(gap, Align::Center, BODY, color, "…");
        }
        let mut free_from = [0.0; 2];
        for (offset, rect) in &self.slots {
            let [x, y] = rect.at([0.5, 1.0]);
            let half = text_width(&offset.to_string(), LABEL) / 2.0;
            let is_round = rect.size[0] >= 18.0 || offset % 8 == 0;
            let (is_first, x) = (y > free_from[1], x.max(half + 2.0));
            if (is_first || (is_round && x - half >= free_from[0])) && x + half < drawing.size[0] {
                drawing.text([x, y + 7.0], Align::Center, LABEL, color, offset);
                free_from = [x + half + 3.0, y];
            }
        }
    }
}
