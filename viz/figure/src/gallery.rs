//! Matrices seen as grey pictures.

use serde::{Deserialize, Serialize};

use crate::drawing::MARGIN;
use crate::scene::Act;
use crate::text::{BODY, CAPTION, TOP, text_width};
use crate::{Align, Color, Drawing, Rect, Shape, View};

/// The longer side of each picture.
const SIDE: f32 = 84.0;
const LINE: f32 = 14.0;

/// Pictures side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gallery {
    /// The line above them.
    pub title: String,
    /// In reading order.
    pub pictures: Vec<Picture>,
}

/// One grey picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// Short lines beneath it.
    pub caption: String,
    /// The number of pixels in a row.
    pub columns: usize,
    /// The pixels, row after row, from 0 (black) to 255 (white).
    pub levels: Vec<u8>,
}

impl Act for Gallery {
    fn summary(&self) -> String {
        self.title.clone()
    }

    fn draw(&self, View { width, .. }: View) -> Drawing {
        let mut drawing = Drawing::new(width);
        let mut top = drawing.paragraph(TOP, BODY, Color::INK, &self.title) + 8.0;
        let lines = self.pictures.iter().flat_map(|picture| picture.caption.lines());
        let pitch = lines.map(|line| text_width(line, CAPTION)).fold(SIDE, f32::max) + 12.0;
        let per_row = (((width - 2.0 * MARGIN + 12.0) / pitch) as usize).max(1);
        for row in self.pictures.chunks(per_row) {
            for (place, picture) in row.iter().enumerate() {
                picture.draw(&mut drawing, MARGIN + (place as f32 + 0.5) * pitch - 6.0, top);
            }
            let caption_lines = row.iter().map(|picture| picture.caption.lines().count()).max();
            top += SIDE + LINE * caption_lines.unwrap_or(0) as f32 + 14.0;
        }
        drawing.size[1] = top;
        drawing
    }
}

impl Picture {
    fn draw(&self, drawing: &mut Drawing, middle: f32, top: f32) {
        let columns = self.columns.max(1);
        let rows = self.levels.len().div_ceil(columns);
        let size = [columns, rows].map(|pixels| pixels as f32 * SIDE / rows.max(columns) as f32);
        let rect = Rect { corner: [middle - size[0] / 2.0, top + SIDE - size[1]], size };
        let greys = self.levels.iter().map(|level| level / 16 * 17);
        let colors = greys.map(|grey| Color::plain([grey; 3])).collect();
        drawing.shapes.push(Shape::Pixels { rect, columns, colors });
        for (number, line) in self.caption.lines().enumerate() {
            let at = [middle, top + SIDE + 11.0 + number as f32 * LINE];
            drawing.text(at, Align::Center, CAPTION, Color::INK, line);
        }
    }
}
