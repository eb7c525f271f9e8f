//! Paints a drawing as SVG.

use std::collections::BTreeMap;

use crate::{Align, Color, Drawing, Point, Rect, Shape, Theme};

impl Drawing {
    /// A complete SVG file.
    pub fn to_svg(&self, theme: Theme) -> String {
        let [width, height] = self.size.map(f32::ceil);
        let paper = Shape::Fill {
            rect: Rect { corner: [0.0; 2], size: [width, height] },
            radius: 6.0,
            color: Color::PAPER,
        };
        let elements: Vec<_> =
            [&paper].into_iter().chain(&self.shapes).map(|shape| element(shape, theme)).collect();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" text-anchor=\"middle\" \
             font-family=\"Hack, 'DejaVu Sans Mono', Menlo, Consolas, monospace\">\n{}\n</svg>",
            elements.join("\n")
        )
    }
}

fn element(shape: &Shape, theme: Theme) -> String {
    let hex = |color: Color| hex(color.rgba(theme));
    let stroke = |width: &f32, color: &Color| {
        format!(r#"fill="none" stroke="{}" stroke-width="{width}""#, hex(*color))
    };
    match shape {
        Shape::Fill { rect, radius, color } => {
            format!(r#"<rect {} fill="{}"/>"#, place(*rect, *radius), hex(*color))
        }
        Shape::Outline { rect, radius, width, color } => {
            format!("<rect {} {}/>", place(*rect, *radius), stroke(width, color))
        }
        Shape::Line { points, width, color } => {
            let points: Vec<_> = points.iter().map(pair).collect();
            format!(
                r#"<polyline points="{}" stroke-linejoin="round" {}/>"#,
                points.join(" "),
                stroke(width, color)
            )
        }
        Shape::Strokes { ends, width, color } => {
            let path = |[from, to]: &[Point; 2]| format!("M{} {}", pair(from), pair(to));
            format!(
                r#"<path d="{}" {}/>"#,
                String::from_iter(ends.iter().map(path)),
                stroke(width, color)
            )
        }
        Shape::Text { at: [x, y], align, size, color, text } => {
            let anchor = match align {
                Align::Left => r#" text-anchor="start""#,
                Align::Center => "",
                Align::Right => r#" text-anchor="end""#,
            };
            let text = html_escape::encode_text(text).replace(is_unwritable, " ");
            let ([x, baseline, size], fill) =
                ([*x, y + 0.35 * size, *size].map(brief), hex(*color));
            format!(
                r#"<text x="{x}" y="{baseline}" font-size="{size}"{anchor} fill="{fill}">{text}</text>"#
            )
        }
        Shape::Pixels { rect, columns, colors } => pixels(*rect, *columns, colors, theme),
    }
}

/// XML has no way to write most control characters, or these two, even escaped.
fn is_unwritable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// One path for each colour is far smaller than a rectangle for each pixel.
fn pixels(rect: Rect, columns: usize, colors: &[Color], theme: Theme) -> String {
    let mut paths = BTreeMap::<[u8; 4], String>::new();
    for (y, row) in colors.chunks(columns).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            *paths.entry(run[0].rgba(theme)).or_default() += &format!("M{x} {y}.5h{}", run.len());
            x += run.len();
        }
    }
    let path = |(color, path)| format!(r#"<path stroke="{}" d="{path}"/>"#, hex(color));
    let ([x, y], scale) = (rect.corner, rect.size[0] / columns as f32);
    let paths: String = paths.into_iter().map(path).collect();
    format!(
        r#"<g transform="translate({x:.1} {y:.1}) scale({scale:.3})" shape-rendering="crispEdges">{paths}</g>"#
    )
}

fn place(Rect { corner: [x, y], size: [width, height] }: Rect, radius: f32) -> String {
    let corners = if radius > 0.0 { format!(r#" rx="{radius}""#) } else { String::new() };
    let [x, y, width, height] = [x, y, width, height].map(brief);
    format!(r#"x="{x}" y="{y}" width="{width}" height="{height}"{corners}"#)
}

fn pair(point: &Point) -> String {
    let [x, y] = point.map(brief);
    format!("{x},{y}")
}

/// A notebook stores each figure, so a length has one decimal at most.
fn brief(length: f32) -> f32 {
    (length * 10.0).round() / 10.0
}

fn hex([red, green, blue, alpha]: [u8; 4]) -> String {
    let alpha = if alpha == 255 { String::new() } else { format!("{alpha:02x}") };
    format!("#{red:02x}{green:02x}{blue:02x}{alpha}")
}
