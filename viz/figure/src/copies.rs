//! The trace scene: a real program's source, beside a timeline of its storages.
//!
//! Time runs downwards. Each storage is a bar, for as long as it lives. Views hang on it, and a copy
//! is a line to a new bar, with a disc whose area is its size.

use serde::{Deserialize, Serialize};
use stridewise_layout::{Error, Result, in_bytes};

use crate::drawing::MARGIN;
use crate::scene::{Act, Timeline};
use crate::text::{BODY, CAPTION, TOP, clip, shortened, text_width};
use crate::{Align, Chain, Color, Drawing, Pick, Rect, View};

const PITCH: f32 = 20.0;
/// Below this width, the source has a line of its own above its steps.
const ABREAST: f32 = 560.0;
const LEGEND: &str =
    "A bar is a storage, a ring a view, a square a write, and an orange disc a copy, by size.";

/// Some steps of a program, and the storages that they use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Copies {
    /// The line above it all.
    pub title: String,
    /// What the rows stand on.
    pub storages: Vec<Lifetime>,
    /// In the order in which they ran.
    pub rows: Vec<Row>,
}

/// A storage, and the rows during which it is there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lifetime {
    /// Its size.
    pub bytes: u64,
    /// The first row that it was there for, unless it is older than the record.
    pub born: Option<usize>,
    /// The first row that it did not live to see, unless it outlived the program.
    pub freed: Option<usize>,
}

/// One op, or one copy within an op.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The file that called it.
    pub file: String,
    /// The line's number.
    pub line: u32,
    /// The line's text.
    pub source: String,
    /// The op's name.
    pub op: String,
    /// What it does to its storage.
    pub effect: Effect,
    /// A position in [`Copies::storages`].
    pub storage: usize,
    /// What is said of it.
    pub words: String,
    /// What a click opens in the views scene.
    pub chain: Option<Chain>,
}

/// What a row does to its storage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Fills it with new values.
    New,
    /// Reads it through another layout.
    View,
    /// Changes it.
    Write,
    /// Copies into it.
    Copy {
        /// The storage that is read.
        from: Option<usize>,
        /// How much is copied.
        bytes: u64,
    },
}

impl Row {
    fn copied(&self) -> u64 {
        if let Effect::Copy { bytes, .. } = self.effect { bytes } else { 0 }
    }

    fn from(&self) -> Option<usize> {
        if let Effect::Copy { from, .. } = self.effect { from } else { None }
    }
}

/// A storage's lane, and the first and last rows of its bar. With none, it runs off the figure.
struct Bar {
    lane: usize,
    first: Option<usize>,
    last: Option<usize>,
}

struct Lanes {
    figure: Copies,
    bars: Vec<Bar>,
}

impl Copies {
    /// The most rows in a figure.
    pub const MAX_ROWS: usize = 48;

    pub(crate) fn act(&self) -> Result<impl Act + use<>> {
        let is_known = |row: &Row| row.from().unwrap_or(0).max(row.storage) < self.storages.len();
        if !(1..=Copies::MAX_ROWS).contains(&self.rows.len())
            || self.storages.len() > 3 * Copies::MAX_ROWS
            || !self.rows.iter().all(is_known)
        {
            let most = Copies::MAX_ROWS;
            return Err(Error::new(format!(
                "a trace has 1 to {most} steps, each on a storage of its list"
            )));
        }
        let mut figure = self.clone();
        for row in &mut figure.rows {
            [&mut row.file, &mut row.source, &mut row.op].into_iter().for_each(clip);
        }
        let mut bars = Vec::<Bar>::new();
        for (storage, Lifetime { born, freed, .. }) in self.storages.iter().enumerate() {
            let uses = |row: &Row| row.storage == storage || row.from() == Some(storage);
            let first = born.map(|it| it.min(self.rows.iter().position(uses).unwrap_or(0)));
            let used = self.rows.iter().rposition(uses).unwrap_or(0);
            let last = freed.map(|it| it.min(self.rows.len()).saturating_sub(1).max(used));
            let is_before = |last: Option<usize>, first| last.is_some() && last < first;
            let is_apart = |bar: &Bar| is_before(bar.last, first) || is_before(last, bar.first);
            let is_free = |&lane: &usize| bars.iter().all(|it| it.lane != lane || is_apart(it));
            bars.push(Bar { lane: (0..).find(is_free).unwrap_or(0), first, last });
        }
        Ok(Lanes { figure, bars })
    }
}

impl Act for Lanes {
    fn summary(&self) -> String {
        let Copies { title, rows, .. } = &self.figure;
        let lines = rows.iter().map(|row| format!("\nline {}: {}", row.line, row.words));
        title.clone() + &String::from_iter(lines)
    }

    fn timeline(&self) -> Timeline {
        let rows = self.figure.rows.iter().enumerate();
        let largest = rows.rev().max_by_key(|(_, row)| row.copied()).map_or(0, |(at, _)| at);
        Timeline { still: largest as f64, ..Timeline::story(self.figure.rows.len() - 1) }
    }

    fn draw(&self, view: View) -> Drawing {
        let (Copies { title, rows, .. }, mut drawing) = (&self.figure, Drawing::new(view.width));
        let mut top = drawing.paragraph(TOP, BODY, Color::INK, title) + 2.0;
        top = drawing.paragraph(top, CAPTION, Color::FAINT, LEGEND) + 6.0;
        let (middles, bottom) = self.middles(top, view.width);
        let band = |middle: f32| Rect {
            corner: [MARGIN - 6.0, middle - PITCH / 2.0],
            size: [view.width - 2.0 * MARGIN + 12.0, PITCH],
        };
        let pointed =
            view.pointer.and_then(|at| middles.iter().position(|&it| band(it).contains(at)));
        let current = pointed.unwrap_or(view.time.ceil() as usize);
        drawing.fill(band(middles[current]), 4.0, Color::CARD);
        let left = self.draw_source(&mut drawing, &middles);
        self.draw_storages(&mut drawing, &middles, left, [top, bottom]);

        let words = |row: &Row| {
            let size = in_bytes(self.figure.storages[row.storage].bytes.into());
            format!("{}\nits storage has {size}", row.words)
        };
        let (row, height) = (&rows[current], drawing.tallest(BODY, rows.iter().map(words)));
        let color = if row.copied() > 0 { Color::VERMILION } else { Color::INK };
        drawing.size[1] =
            drawing.paragraph_in(bottom + 8.0, height, BODY, color, &words(row)) + 8.0;
        drawing.readout = row.words.clone();
        drawing.pick = pointed.filter(|_| row.chain.is_some()).map(Pick::Row);
        drawing
    }
}

impl Lanes {
    /// Whether row `at` is the first of its file, and the first of its line.
    fn begins(&self, at: usize) -> [bool; 2] {
        let (row, above) =
            (&self.figure.rows[at], at.checked_sub(1).map(|it| &self.figure.rows[it]));
        let is_new_file = above.is_none_or(|it| it.file != row.file);
        [is_new_file, is_new_file || above.is_none_or(|it| it.line != row.line)]
    }

    /// The height at which each row stands, and where they end.
    fn middles(&self, mut top: f32, width: f32) -> (Vec<f32>, f32) {
        let middle = |at: usize| {
            let [has_file, has_line] = self.begins(at);
            top +=
                PITCH * f32::from(1 + u8::from(has_file) + u8::from(has_line && width < ABREAST));
            top - PITCH / 2.0
        };
        (Vec::from_iter((0..self.figure.rows.len()).map(middle)), top)
    }

    /// Returns where the lanes may begin.
    fn draw_source(&self, drawing: &mut Drawing, middles: &[f32]) -> f32 {
        let (width, rows) = (drawing.size[0], &self.figure.rows);
        let is_narrow = width < ABREAST;
        let left = width * if is_narrow { 0.62 } else { 0.76 };
        let (op_width, start) = (text_width("contiguous 99.99 MiB", CAPTION), MARGIN + 34.0);
        let end = if is_narrow { left - 8.0 } else { left - op_width - 20.0 };
        for (at, (row, &middle)) in rows.iter().zip(middles).enumerate() {
            let [has_file, has_line] = self.begins(at);
            let level = if is_narrow { middle - PITCH } else { middle };
            let mut write = |at, align, color, text: &str, room| {
                drawing.text(at, align, CAPTION, color, shortened(text, CAPTION, room));
            };
            if has_file {
                let name = row.file.rsplit(['/', '\\']).next().unwrap_or_default();
                write([MARGIN, level - PITCH], Align::Left, Color::BLUE, name, end - MARGIN);
            }
            if has_line {
                write(
                    [start - 7.0, level],
                    Align::Right,
                    Color::FAINT,
                    &row.line.to_string(),
                    36.0,
                );
                write([start, level], Align::Left, Color::INK, &row.source, end - start);
            }
            let (color, size) = match row.copied() {
                0 => (Color::FAINT, String::new()),
                bytes => (Color::VERMILION, format!(" {}", in_bytes(bytes.into()))),
            };
            let name = shortened(&row.op, CAPTION, op_width + 7.0 - text_width(&size, CAPTION));
            write([left - 8.0, middle], Align::Right, color, &(name + &size), width);
        }
        left
    }

    fn draw_storages(&self, drawing: &mut Drawing, middles: &[f32], left: f32, ends: [f32; 2]) {
        let Copies { storages, rows, .. } = &self.figure;
        let lanes = self.bars.iter().map(|bar| bar.lane + 1).max().unwrap_or(1);
        let pitch = ((drawing.size[0] - MARGIN - left) / lanes as f32).min(34.0);
        let x_of = |storage: usize| left + (self.bars[storage].lane as f32 + 0.35) * pitch;
        let largest = storages.iter().map(|it| it.bytes).max().unwrap_or(0).max(1) as f32;
        for (row, &middle) in rows.iter().zip(middles) {
            drawing.line([[left - 4.0, middle], [x_of(row.storage), middle]], 0.5, Color::RULE);
        }
        for (storage, Bar { first, last, .. }) in self.bars.iter().enumerate() {
            let top = first.map_or(ends[0], |row| middles[row] - 8.0);
            let bottom = last.map_or(ends[1], |row| middles[row] + 7.0);
            let share = (storages[storage].bytes as f32 / largest).sqrt();
            let width = 2.0 + share * (pitch / 4.0).min(5.0);
            let rect =
                Rect { corner: [x_of(storage) - width / 2.0, top], size: [width, bottom - top] };
            drawing.fill(rect, width / 2.0, Color::BLUE.faded(0.55));
        }
        let most = rows.iter().map(Row::copied).max().unwrap_or(0).max(1) as f32;
        for (row, &y) in rows.iter().zip(middles) {
            let x = x_of(row.storage);
            match row.effect {
                Effect::New => drawing.disc([x, y], 3.0, Color::BLUE),
                Effect::Write => drawing.fill(Rect::around([x, y], 4.0), 0.0, Color::INK),
                Effect::View => {
                    let ring = [x + (pitch / 2.0).min(12.0), y];
                    drawing.line([[x, y], ring], 1.5, Color::BLUE);
                    drawing.disc(ring, 3.5, Color::PAPER);
                    drawing.outline(Rect::around(ring, 3.5), 3.5, 1.5, Color::BLUE);
                }
                Effect::Copy { from, bytes } => {
                    let radius = (9.0 * (bytes as f32 / most).sqrt()).max(2.5);
                    if let Some(start) = from.map(x_of) {
                        drawing.line([[start, y], [x, y]], 1.5, Color::VERMILION);
                        drawing.line([[start, y - 4.0], [start, y + 4.0]], 1.5, Color::VERMILION);
                    }
                    drawing.disc([x, y], radius, Color::VERMILION);
                }
            }
        }
    }
}
