//! A layout without data. Each cell of the grid shows its offset, each slot of the storage shows
//! its index, and the two share a colour. So a tile stands out as a block of like colours.

use std::collections::BTreeMap;

use stridewise_layout::{Layout, PerAxis};

use crate::drawing::{MARGIN, paragraph_height};
use crate::grid::Grid;
use crate::marks::{BODY, CAPTION, HEADLINE, UNUSED, ramp};
use crate::strip::Strip;
use crate::{Color, Drawing, Point, Rect, View};

const MAX_HEADLINE_CHARACTERS: usize = 200;

struct Scene<'a> {
    layout: &'a Layout,
    grid: Grid,
    /// The cells that are drawn, by their offset.
    cells: BTreeMap<i64, Vec<PerAxis<usize>>>,
}

pub fn draw(layout: &Layout, view: View) -> Drawing {
    let mut scene = Scene::new(layout, view.width);
    let mut drawing = Drawing { size: [view.width, 0.0], ..Drawing::default() };
    let facts_top = drawing.paragraph(MARGIN - 4.0, HEADLINE, Color::INK, &headline(layout));
    let readout_top = drawing.paragraph(facts_top, BODY, Color::INK, &scene.facts());
    let grid_top = readout_top + scene.readout_height(view.width) + 10.0;
    scene.grid.corner = [(view.width - scene.grid.size[0]) / 2.0, grid_top];

    let caption_top = grid_top + scene.grid.size[1] + 20.0;
    let strip_top = drawing.paragraph(caption_top, CAPTION, Color::FAINT, &scene.caption()) + 3.0;
    let used = scene.cells.keys().copied().collect();
    let strip = Strip::new(layout.size(), used, view.width, strip_top);
    drawing.size[1] = strip.bottom + 6.0;

    scene.grid.label(&mut drawing, 1.0);
    strip.label(&mut drawing, 1.0);
    for (place, (&offset, &slot)) in strip.slots.iter().enumerate() {
        let color = ramp(place as f32 / (strip.slots.len().max(2) - 1) as f32);
        scene.draw_slot(&mut drawing, offset, slot, color);
        for index in scene.cells_at(offset) {
            drawing.element(scene.grid.cell(index), color, &offset.to_string(), 1.0);
        }
    }
    if let Some((offset, cells, readout)) = scene.focus(&strip, view.pointer) {
        drawing.connect(strip.slots[&offset], cells.iter().map(|index| scene.grid.cell(index)));
        drawing.paragraph(readout_top, BODY, Color::INK, &readout);
        drawing.readout = readout;
    }
    drawing
}

fn headline(layout: &Layout) -> String {
    let text = layout.to_string();
    match text.char_indices().nth(MAX_HEADLINE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

impl<'a> Scene<'a> {
    fn new(layout: &'a Layout, width: f32) -> Scene<'a> {
        let grid = Grid::fit(layout.shape(), width);
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for index in grid.indices() {
            cells.entry(layout.offset_of(&index)).or_default().push(index);
        }
        Scene { layout, grid, cells }
    }

    fn cells_at(&self, offset: i64) -> &[PerAxis<usize>] {
        self.cells.get(&offset).map_or(&[], Vec::as_slice)
    }

    fn facts(&self) -> String {
        let Scene { layout, grid, .. } = self;
        match layout.count() > 0 && grid.shown != layout.shape() {
            true => format!("{} Only the first {:?} is drawn.", layout.summary(), grid.shown),
            false => layout.summary(),
        }
    }

    fn caption(&self) -> String {
        let unused =
            if self.layout.is_padded() { "padding is struck out" } else { "holes are blank" };
        format!("Above, each index's offset. Below, each slot's index; * is several, and {unused}.")
    }

    /// Room for the longest answer that is likely, so that the grid stays put under the pointer.
    fn readout_height(&self, width: f32) -> f32 {
        let working = self.grid.indices().last().and_then(|last| self.layout.working(&last).ok());
        let crowded = self.cells.iter().max_by_key(|(_, cells)| cells.len());
        let holding = crowded.map(|(&offset, _)| self.layout.explain_offset(offset));
        let texts = working.into_iter().chain(holding);
        texts.map(|text| paragraph_height(&(text + " (spare)"), BODY, width)).fold(0.0, f32::max)
    }

    /// The layout is asked, not the grid: a slot may hold an index that is not drawn.
    fn draw_slot(&self, drawing: &mut Drawing, offset: i64, slot: Rect, color: Color) {
        drawing.empty_slot(slot, 1.0);
        let text = match &self.layout.indices_at(offset).take(2).collect::<Vec<_>>()[..] {
            [] => {
                if self.layout.is_padded() {
                    let Rect { corner: [x, y], size: [width, height] } = slot.inset(5.0);
                    drawing.line([[x, y + height], [x + width, y]], 1.0, Color::FAINT);
                }
                return;
            }
            [Ok(index)] => index.iter().map(usize::to_string).collect::<Vec<_>>().join(","),
            [Ok(_), Ok(_)] => "*".to_owned(),
            _ => "?".to_owned(),
        };
        let opacity = if self.cells_at(offset).is_empty() { UNUSED } else { 1.0 };
        drawing.element(slot, color, &text, opacity);
    }

    /// An offset, the cells to light up with it, and what to say of them.
    fn focus(
        &self,
        strip: &Strip,
        pointer: Option<Point>,
    ) -> Option<(i64, Vec<PerAxis<usize>>, String)> {
        if let Some(offset) = pointer.and_then(|at| strip.offset_at(at)) {
            return Some((
                offset,
                self.cells_at(offset).to_vec(),
                self.layout.explain_offset(offset),
            ));
        }
        let index = self.grid.pointed_at(pointer)?;
        let readout = self.layout.working(&index).ok()?;
        Some((self.layout.offset_of(&index), vec![index], readout))
    }
}
