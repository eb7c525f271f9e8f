//! Where each index goes on the page. The last axis runs across and the one before it down, and
//! earlier axes repeat that panel across, down, across and so on.

use stridewise_layout::{PerAxis, indices};

use crate::drawing::{MARGIN, text_width};
use crate::{Align, Color, Drawing, Point, Rect};

/// The height kept for any grid, so that the storage below it need not move between steps.
pub const USUAL_HEIGHT: f32 = 164.0;
const TALL: f32 = 400.0;
/// The side of a cell and the height allowed, from the most comfortable to the last resort.
const ATTEMPTS: [(f32, f32); 8] = [
    (44.0, USUAL_HEIGHT),
    (36.0, USUAL_HEIGHT),
    (28.0, USUAL_HEIGHT),
    (22.0, USUAL_HEIGHT),
    (28.0, TALL),
    (22.0, TALL),
    (18.0, TALL),
    (14.0, TALL),
];
const MAX_CELLS: f64 = 256.0;
const LABEL: f32 = 10.0;
const PANEL_GAP: f32 = 12.0;

pub struct Grid {
    /// How much of each axis is drawn: all of it, unless the tensor is too large.
    pub shown: Vec<usize>,
    pub size: [f32; 2],
    /// The top left of the whole grid, labels included.
    pub corner: Point,
    cell: f32,
    /// From a panel's corner to its first cell.
    indent: [f32; 2],
    /// How far one step along each axis moves on the page.
    pitches: Vec<f32>,
}

/// 0 if `axis` runs across the page, and 1 if it runs down.
fn direction(axis: usize, rank: usize) -> usize {
    (rank - 1 - axis) % 2
}

fn panel_title(outer: &[usize]) -> String {
    format!("[{}:,:]", outer.iter().map(|at| format!("{at},")).collect::<String>())
}

impl Grid {
    /// The roomiest grid for `shape` that fits `width`, or else one for its first few indices.
    pub fn fit(shape: &[usize], width: f32) -> Grid {
        let room = width - 2.0 * MARGIN;
        let cells =
            |shape: &[usize]| shape.iter().map(|&length| length.max(1) as f64).product::<f64>();
        let mut whole = ATTEMPTS.iter().filter(|_| cells(shape) <= MAX_CELLS);
        let fitting = whole.find_map(|&(cell, height)| {
            Some(Grid::measure(shape, cell))
                .filter(|grid| grid.size[0] <= room && grid.size[1] <= height)
        });
        fitting.unwrap_or_else(|| {
            let mut shown: Vec<usize> = shape.iter().map(|&length| length.min(16)).collect();
            loop {
                let grid = Grid::measure(&shown, 36.0);
                let too_long = [grid.size[0] > room, grid.size[1] > USUAL_HEIGHT + 40.0];
                let is_to_blame =
                    |&axis: &usize| shown[axis] > 1 && too_long[direction(axis, shape.len())];
                match (0..shape.len()).rev().filter(is_to_blame).max_by_key(|&axis| shown[axis]) {
                    Some(axis) => shown[axis] -= 1,
                    None => return grid,
                }
            }
        })
    }

    fn measure(shown: &[usize], cell: f32) -> Grid {
        let rank = shown.len();
        let indent = [if rank >= 2 { 18.0 } else { 0.0 }, [0.0, 14.0, 14.0, 28.0][rank.min(3)]];
        let mut size = [indent[0] + cell, indent[1] + cell];
        let mut pitches = vec![cell; rank];
        for axis in (0..rank).rev() {
            if axis + 3 == rank {
                size[0] = size[0].max(indent[0] + text_width(&panel_title(&shown[..=axis]), LABEL));
            }
            let along = direction(axis, rank);
            if axis + 2 < rank {
                pitches[axis] = size[along] + PANEL_GAP * ((rank - 1 - axis) / 2) as f32;
            }
            size[along] += pitches[axis] * shown[axis].saturating_sub(1) as f32;
        }
        Grid { shown: shown.to_vec(), size, corner: [0.0; 2], cell, indent, pitches }
    }

    pub fn indices(&self) -> impl Iterator<Item = PerAxis<usize>> {
        indices(&self.shown)
    }

    pub fn shows(&self, index: &[usize]) -> bool {
        index.iter().zip(&self.shown).all(|(at, shown)| at < shown)
    }

    /// The cell under the pointer. Where there is none, the last cell serves as an example.
    pub fn pointed_at(&self, pointer: Option<Point>) -> Option<PerAxis<usize>> {
        let is_hovered =
            |index: &PerAxis<usize>| pointer.is_some_and(|at| self.cell(index).contains(at));
        self.indices().find(is_hovered).or_else(|| self.indices().last())
    }

    pub fn cell(&self, index: &[usize]) -> Rect {
        let mut corner = [0, 1].map(|along| self.corner[along] + self.indent[along]);
        for (axis, &at) in index.iter().enumerate() {
            corner[direction(axis, index.len())] += at as f32 * self.pitches[axis];
        }
        Rect { corner, size: [self.cell; 2] }
    }

    /// Numbers each panel's rows and columns, and names the panel.
    pub fn label(&self, drawing: &mut Drawing, opacity: f32) {
        let color = Color::FAINT.faded(opacity);
        for index in self.indices() {
            let cell = self.cell(&index);
            let ([left, top], [x, y]) = (cell.corner, cell.center());
            if let [column] | [.., 0, column] = index[..] {
                let is_crowded = self.cell < 16.0 && column % 2 == 1;
                if !is_crowded {
                    drawing.text([x, top - 7.0], Align::Center, LABEL, color, column);
                }
            }
            if let [.., row, 0] = index[..] {
                drawing.text([left - 4.0, y], Align::Right, LABEL, color, row);
            }
            if let [_, .., 0, 0] = index[..] {
                let title = panel_title(&index[..index.len() - 2]);
                drawing.text(
                    [left, top - 21.0],
                    Align::Left,
                    LABEL,
                    Color::INK.faded(opacity),
                    title,
                );
            }
        }
    }
}
