//! Paints a drawing with egui.

use egui::{Align2, Color32, FontId, Painter, Pos2, StrokeKind, Vec2};
use stridewise_figure::{Align, Color, Drawing, Point, Rect, Shape};

pub fn color(Color([red, green, blue, alpha]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// Paints `drawing` with its top left at `corner`.
pub fn paint(painter: &Painter, corner: Pos2, drawing: &Drawing) {
    let place = |point: &Point| corner + Vec2::from(*point);
    let frame = |rect: &Rect| egui::Rect::from_min_size(place(&rect.corner), rect.size.into());
    for shape in &drawing.shapes {
        match shape {
            Shape::Fill { rect, radius, color: fill } => {
                painter.rect_filled(frame(rect), *radius, color(*fill));
            }
            Shape::Outline { rect, radius, width, color: ink } => {
                painter.rect_stroke(
                    frame(rect),
                    *radius,
                    (*width, color(*ink)),
                    StrokeKind::Middle,
                );
            }
            Shape::Line { points, width, color: ink } => {
                painter.line(points.iter().map(place).collect(), (*width, color(*ink)));
            }
            Shape::Text { at, align, size, color: ink, text } => {
                let anchor = match align {
                    Align::Left => Align2::LEFT_CENTER,
                    Align::Center => Align2::CENTER_CENTER,
                    Align::Right => Align2::RIGHT_CENTER,
                };
                // Each size of font is rasterized anew, so an animation must not ask for hundreds.
                let font = FontId::monospace((size * 2.0).floor() / 2.0);
                painter.text(place(at), anchor, text, font, color(*ink));
            }
            Shape::Pixels { rect, columns, colors } => {
                let side = rect.size[0] / *columns as f32;
                let mut mesh = egui::Mesh::default();
                for (number, &fill) in colors.iter().enumerate() {
                    let position = Vec2::new((number % columns) as f32, (number / columns) as f32);
                    let pixel = egui::Rect::from_min_size(
                        place(&rect.corner) + position * side,
                        Vec2::splat(side),
                    );
                    mesh.add_colored_rect(pixel, color(fill));
                }
                painter.add(mesh);
            }
        }
    }
}
