//! The few shapes of which every figure is made. Lengths are CSS pixels, and y grows downwards.

/// The width for which figures are designed. They also lay out narrower.
pub const WIDTH: f32 = 720.0;
pub(crate) const MARGIN: f32 = 16.0;

/// The circumstances in which a figure is drawn. The default is a still of its last moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The room there is.
    pub width: f32,
    /// How many steps have played: 1.5 is halfway through the second.
    pub time: f32,
    /// Where the pointer is, if it is over the figure.
    pub pointer: Option<Point>,
}

impl Default for View {
    fn default() -> View {
        View { width: WIDTH, time: f32::INFINITY, pointer: None }
    }
}

/// A position: x, then y.
pub type Point = [f32; 2];

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// Its top left corner.
    pub corner: Point,
    /// Its width and height.
    pub size: [f32; 2],
}

impl Rect {
    /// Its middle.
    pub fn center(self) -> Point {
        [0, 1].map(|axis| self.corner[axis] + self.size[axis] / 2.0)
    }

    /// Whether `point` is inside.
    pub fn contains(self, point: Point) -> bool {
        (0..2).all(|axis| (0.0..self.size[axis]).contains(&(point[axis] - self.corner[axis])))
    }

    pub(crate) fn towards(self, other: Rect, share: f32) -> Rect {
        Rect {
            corner: mix(self.corner, other.corner, share),
            size: mix(self.size, other.size, share),
        }
    }

    pub(crate) fn inset(self, by: f32) -> Rect {
        Rect { corner: self.corner.map(|at| at + by), size: self.size.map(|side| side - 2.0 * by) }
    }
}

pub(crate) fn mix<const N: usize>(from: [f32; N], to: [f32; N], share: f32) -> [f32; N] {
    std::array::from_fn(|part| from[part] + (to[part] - from[part]) * share)
}

/// Red, green, blue and opacity, not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// The background. A figure brings its own, so that it reads the same on any page.
    pub const PAPER: Color = Color([252, 252, 250, 255]);
    /// Ordinary text.
    pub const INK: Color = Color([28, 32, 40, 255]);
    pub(crate) const FAINT: Color = Color([100, 107, 118, 255]);
    pub(crate) const RULE: Color = Color([222, 225, 230, 255]);
    // Blue and vermilion stay apart for colour-blind readers.
    pub(crate) const BLUE: Color = Color([0, 104, 170, 255]);
    pub(crate) const VERMILION: Color = Color([196, 72, 0, 255]);

    pub(crate) fn faded(self, opacity: f32) -> Color {
        let Color([red, green, blue, alpha]) = self;
        Color([red, green, blue, (f32::from(alpha) * opacity).round() as u8])
    }
}

/// Which part of a text is at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// Its left end.
    Left,
    /// Its middle.
    Center,
    /// Its right end.
    Right,
}

/// One thing to paint.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Shape {
    /// A filled rectangle.
    Fill { rect: Rect, radius: f32, color: Color },
    /// A line centred on a rectangle's edge.
    Outline { rect: Rect, radius: f32, width: f32, color: Color },
    /// Straight lines through points.
    Line { points: Vec<Point>, width: f32, color: Color },
    /// One line in a monospaced font, centred vertically on `at`.
    Text { at: Point, align: Align, size: f32, color: Color, text: String },
    /// Square pixels, row after row. The fewer colours they have, the smaller the SVG.
    Pixels { rect: Rect, columns: usize, colors: Vec<Color> },
}

/// A figure, laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// Its width and height.
    pub size: [f32; 2],
    /// Back to front.
    pub shapes: Vec<Shape>,
    /// The line that answers the pointer. It is among the shapes too.
    pub readout: String,
}

impl Drawing {
    pub(crate) fn text(
        &mut self,
        at: Point,
        align: Align,
        size: f32,
        color: Color,
        text: impl ToString,
    ) {
        self.shapes.push(Shape::Text { at, align, size, color, text: text.to_string() });
    }

    pub(crate) fn line(&mut self, points: impl Into<Vec<Point>>, width: f32, color: Color) {
        self.shapes.push(Shape::Line { points: points.into(), width, color });
    }

    /// Writes `text` between the margins from `top` down, and returns where it ends.
    pub(crate) fn paragraph(&mut self, top: f32, size: f32, color: Color, text: &str) -> f32 {
        let mut bottom = top;
        for line in wrap(text, size, self.size[0]) {
            self.text([MARGIN, bottom + size * LEADING / 2.0], Align::Left, size, color, line);
            bottom += size * LEADING;
        }
        bottom
    }
}

/// The distance between lines, and the width of a character, in font sizes.
const LEADING: f32 = 1.5;
const ADVANCE: f32 = 0.605;

pub(crate) fn text_width(text: &str, size: f32) -> f32 {
    text.chars().count() as f32 * size * ADVANCE
}

pub(crate) fn paragraph_height(text: &str, size: f32, width: f32) -> f32 {
    wrap(text, size, width).len() as f32 * size * LEADING
}

fn wrap(text: &str, size: f32, width: f32) -> Vec<String> {
    let columns = ((width - 2.0 * MARGIN) / (size * ADVANCE)) as usize;
    let lines = textwrap::wrap(text, columns.max(1));
    lines.into_iter().filter(|line| !line.is_empty()).map(Into::into).collect()
}
