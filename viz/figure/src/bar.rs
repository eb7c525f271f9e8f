//! A progress bar.

use serde::{Deserialize, Serialize};

use crate::drawing::MARGIN;
use crate::scene::Act;
use crate::text::BODY;
use crate::{Color, Drawing, Rect, View};

/// How far some work has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// The line above it.
    pub title: String,
    /// From 0 to 1.
    pub share: f32,
}

impl Act for Bar {
    fn summary(&self) -> String {
        self.title.clone()
    }

    fn draw(&self, View { width, .. }: View) -> Drawing {
        let mut drawing = Drawing::new(width);
        let top = drawing.paragraph(4.0, BODY, Color::INK, &self.title) + 2.0;
        for (share, color) in [(1.0, Color::RULE), (self.share.clamp(0.0, 1.0), Color::BLUE)] {
            let rect = Rect { corner: [MARGIN, top], size: [share * (width - 2.0 * MARGIN), 6.0] };
            drawing.fill(rect, 3.0, color);
        }
        drawing.size[1] = top + 14.0;
        drawing
    }
}
