//! How cells and slots look, so that they look the same in every figure.

use crate::drawing::{mix, text_width};
use crate::{Align, Color, Drawing, Rect, Shape};

pub const HEADLINE: f32 = 15.0;
pub const BODY: f32 = 13.0;
pub const CAPTION: f32 = 11.0;
/// The opacity of a slot that none of the cells drawn is stored in.
pub const UNUSED: f32 = 0.25;

impl Drawing {
    pub(crate) fn empty_slot(&mut self, rect: Rect, opacity: f32) {
        let color = Color::RULE.faded(opacity);
        self.shapes.push(Shape::Outline { rect, radius: 0.0, width: 1.0, color });
    }

    /// A coloured cell or slot, with `text` in it if that can be read at the size that fits.
    pub(crate) fn element(&mut self, rect: Rect, color: Color, text: &str, opacity: f32) {
        let color = color.faded(opacity);
        self.shapes.push(Shape::Fill { rect: rect.inset(1.0), radius: 2.0, color });
        let size = ((rect.size[0] - 4.0) / text_width(text, 1.0)).min(BODY);
        if size >= 6.5 && !text.is_empty() {
            self.text(rect.center(), Align::Center, size, Color::INK.faded(opacity.sqrt()), text);
        }
    }

    /// Rings a slot and the cells that are stored in it, and joins them.
    pub(crate) fn connect(&mut self, slot: Rect, cells: impl Iterator<Item = Rect>) {
        let ring = |rect| Shape::Outline { rect, radius: 2.0, width: 2.5, color: Color::INK };
        self.shapes.push(ring(slot));
        for cell in cells {
            let below_cell = [cell.center()[0], cell.corner[1] + cell.size[1]];
            self.line(
                [below_cell, [slot.center()[0], slot.corner[1]]],
                1.5,
                Color::INK.faded(0.45),
            );
            self.shapes.push(ring(cell));
        }
    }
}

/// Violet through blue and green to yellow. It grows lighter all the way, so the order shows even
/// without hue, and dark text is readable on all of it.
pub fn ramp(share: f32) -> Color {
    const STOPS: [[f32; 3]; 4] = [
        [168.0, 150.0, 222.0],
        [116.0, 186.0, 232.0],
        [134.0, 218.0, 176.0],
        [250.0, 232.0, 120.0],
    ];
    let along = share.min(1.0) * 3.0;
    let stop = (along as usize).min(2);
    let [red, green, blue] = mix(STOPS[stop], STOPS[stop + 1], along - stop as f32);
    Color([red as u8, green as u8, blue as u8, 255])
}
