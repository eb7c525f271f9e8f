//! Where each slot of a storage goes on the page: one line, which wraps like text.

use std::collections::{BTreeMap, BTreeSet};

use crate::drawing::{MARGIN, text_width};
use crate::{Align, Color, Drawing, Point, Rect};

/// A longer storage shows only the slots that some cell uses.
const WHOLE_LIMIT: u64 = 256;
const LABEL: f32 = 9.0;

pub struct Strip {
    pub slots: BTreeMap<i64, Rect>,
    pub bottom: f32,
    /// Where slots were left out.
    gaps: Vec<Point>,
}

impl Strip {
    pub fn new(length: u64, used: BTreeSet<i64>, width: f32, top: f32) -> Strip {
        let offsets = if length <= WHOLE_LIMIT { (0..length as i64).collect() } else { used };
        let mut places: Vec<Option<i64>> = Vec::new();
        let mut next = 0;
        for offset in offsets {
            places.extend((offset != next).then_some(None));
            places.push(Some(offset));
            next = offset + 1;
        }
        places.extend((next as u64 != length).then_some(None));

        let room = width - 2.0 * MARGIN;
        let per_row = ((room / 28.0) as usize).clamp(1, places.len().max(1));
        let side = (room / per_row as f32).min(36.0);
        let left = (width - side * per_row as f32) / 2.0;
        let mut strip = Strip { slots: BTreeMap::new(), bottom: top, gaps: Vec::new() };
        for row in places.chunks(per_row) {
            for (column, place) in row.iter().enumerate() {
                let rect = Rect {
                    corner: [left + column as f32 * side, strip.bottom],
                    size: [side, 28.0],
                };
                match place {
                    Some(offset) => _ = strip.slots.insert(*offset, rect),
                    None => strip.gaps.push(rect.center()),
                }
            }
            strip.bottom += 46.0;
        }
        strip
    }

    pub fn offset_at(&self, point: Point) -> Option<i64> {
        self.slots.iter().find(|(_, rect)| rect.contains(point)).map(|(&offset, _)| offset)
    }

    /// Marks the gaps, and writes under each slot its offset, as far as there is room.
    pub fn label(&self, drawing: &mut Drawing, opacity: f32) {
        let color = Color::FAINT.faded(opacity);
        for &gap in &self.gaps {
            drawing.text(gap, Align::Center, 13.0, color, "…");
        }
        let mut free_from = [0.0; 2];
        for (offset, rect) in &self.slots {
            let [x, y] = [rect.center()[0], rect.corner[1] + rect.size[1] + 7.0];
            let half = text_width(&offset.to_string(), LABEL) / 2.0;
            if y > free_from[1] || x - half >= free_from[0] {
                drawing.text([x, y], Align::Center, LABEL, color, offset);
                free_from = [x + half + 3.0, y];
            }
        }
    }
}
