//! Puts grids and strips on one page, and draws any moment of the story.
//!
//! An element keeps one colour for life, set by where it began in the first storage. A view
//! shuffles the colours in the grid alone; a copy shuffles them in storage too.

use std::collections::BTreeSet;

use stridewise_layout::{PerAxis, Strided};

use super::Strides;
use super::story::{Story, formula};
use crate::drawing::{MARGIN, paragraph_height};
use crate::grid::{Grid, USUAL_HEIGHT};
use crate::marks::{BODY, CAPTION, HEADLINE, UNUSED, ramp};
use crate::strip::Strip;
use crate::{Color, Drawing, Point, Rect};

pub struct Scene<'a> {
    figure: &'a Strides,
    story: &'a Story,
    width: f32,
    /// Where the headline, the facts and the readout begin.
    line_tops: [f32; 3],
    /// One for each stage.
    grids: Vec<Grid>,
    /// One for each storage, with the top of its caption.
    strips: Vec<(f32, Strip)>,
}

/// What the pointer has picked: a slot, and the cells that are stored in it.
struct Focus {
    storage: usize,
    offset: i64,
    cells: Vec<PerAxis<usize>>,
    readout: String,
}

impl<'a> Scene<'a> {
    /// Leaves room for the tallest stage in every part, so that nothing jumps as time passes.
    pub fn new(figure: &'a Strides, width: f32) -> Scene<'a> {
        let story = &figure.story;
        let grids =
            story.stages.iter().map(|stage| Grid::fit(stage.layout.shape(), width)).collect();
        let mut scene =
            Scene { figure, story, width, line_tops: [0.0; 3], grids, strips: Vec::new() };
        let tallest = |size: f32, text: &dyn Fn(usize) -> String| {
            let heights =
                (0..story.stages.len()).map(|stage| paragraph_height(&text(stage), size, width));
            heights.fold(0.0, f32::max)
        };
        let longest_readout = |stage: usize| {
            let last = scene.grids[stage].indices().last();
            last.map(|index| formula(scene.layout(stage), &index) + " (1 of 99 cells here)")
                .unwrap_or("-".into())
        };
        let facts_top = MARGIN - 4.0 + tallest(HEADLINE, &|stage| story.headline(stage));
        let readout_top = facts_top + tallest(BODY, &|stage| scene.facts(stage));
        let grid_top = readout_top + tallest(BODY, &longest_readout) + 6.0;
        scene.line_tops = [MARGIN - 4.0, facts_top, readout_top];

        let grid_height = scene.grids.iter().map(|grid| grid.size[1]).fold(USUAL_HEIGHT, f32::max);
        for grid in &mut scene.grids {
            grid.corner =
                [(width - grid.size[0]) / 2.0, grid_top + (grid_height - grid.size[1]) / 2.0];
        }
        let mut top = grid_top + grid_height + 8.0;
        for (number, storage) in story.storages.iter().enumerate() {
            let stages =
                (0..story.stages.len()).filter(|&stage| story.stages[stage].storage == number);
            let used = stages.flat_map(|stage| scene.offsets(stage)).collect();
            let slots_top = top + paragraph_height(&storage.caption, CAPTION, width) + 3.0;
            let strip = Strip::new(storage.length, used, width, slots_top);
            let caption_top = std::mem::replace(&mut top, strip.bottom + 6.0);
            scene.strips.push((caption_top, strip));
        }
        scene
    }

    /// The offset in the first storage of every value that can appear.
    pub fn origins(&self) -> impl Iterator<Item = i64> {
        let strips = self.strips.iter().enumerate();
        strips.flat_map(move |(storage, (_, strip))| {
            strip.slots.keys().map(move |&offset| self.story.origin(storage, offset))
        })
    }

    pub fn draw(&self, time: f32, pointer: Option<Point>) -> Drawing {
        let time = time.max(0.0).min((self.story.stages.len() - 1) as f32);
        let stage = time.ceil() as usize;
        let progress = 1.0 - (stage as f32 - time);
        let bottom = self.strips.last().map_or(0.0, |(_, strip)| strip.bottom);
        let mut drawing = Drawing { size: [self.width, bottom + 6.0], ..Drawing::default() };

        let verdict = match (stage, self.story.copied(stage)) {
            (0, _) => Color::INK,
            (_, false) => Color::BLUE,
            (_, true) => Color::VERMILION,
        };
        drawing.paragraph(self.line_tops[0], HEADLINE, verdict, &self.story.headline(stage));
        drawing.paragraph(self.line_tops[1], BODY, Color::INK, &self.facts(stage));
        self.draw_storages(&mut drawing, stage, progress);
        self.draw_grid(&mut drawing, stage, progress);
        if progress == 1.0 {
            self.draw_focus(&mut drawing, stage, pointer);
        }
        drawing
    }

    fn layout(&self, stage: usize) -> &Strided {
        &self.story.stages[stage].layout
    }

    /// The offsets of the cells that are drawn.
    fn offsets(&self, stage: usize) -> impl Iterator<Item = i64> {
        let layout = self.layout(stage);
        self.grids[stage].indices().map(|index| layout.offset_of(&index))
    }

    fn is_cropped(&self, stage: usize) -> bool {
        !self.layout(stage).is_empty() && self.grids[stage].shown != self.layout(stage).shape()
    }

    fn facts(&self, stage: usize) -> String {
        let layout = self.layout(stage);
        let order = if layout.is_contiguous() { "contiguous" } else { "not contiguous" };
        match self.is_cropped(stage) {
            true => {
                format!("{layout}, {order}; only the first {:?} is drawn", self.grids[stage].shown)
            }
            false => format!("{layout}, {order}"),
        }
    }

    fn draw_storages(&self, drawing: &mut Drawing, stage: usize, progress: f32) {
        let before = stage.saturating_sub(1);
        let used = [before, stage].map(|stage| {
            (self.story.stages[stage].storage, BTreeSet::from_iter(self.offsets(stage)))
        });
        let current = used[1].0;
        for (storage, (caption_top, strip)) in self.strips.iter().enumerate().take(current + 1) {
            let is_filling = storage == current && self.story.copied(stage) && progress < 1.0;
            let presence = if is_filling { ease(progress * 5.0) } else { 1.0 };
            drawing.paragraph(
                *caption_top,
                CAPTION,
                Color::FAINT.faded(presence),
                &self.story.storages[storage].caption,
            );
            strip.label(drawing, presence);
            for (place, (&offset, &rect)) in strip.slots.iter().enumerate() {
                drawing.empty_slot(rect, presence);
                let origin = self.story.origin(storage, offset);
                if is_filling {
                    // Elements set off one after another, in the order in which a copy reads them.
                    let flight =
                        ease(progress * 2.5 - 1.5 * place as f32 / strip.slots.len() as f32);
                    let earlier = self.story.earlier_offset(storage, offset);
                    let from =
                        earlier.and_then(|earlier| self.strips[storage - 1].1.slots.get(&earlier));
                    let opacity = if from.is_some() { flight.ceil() } else { flight };
                    self.draw_element(
                        drawing,
                        from.unwrap_or(&rect).towards(rect, flight),
                        origin,
                        opacity,
                    );
                } else {
                    let [was, is] = used.each_ref().map(|(its_storage, offsets)| {
                        if *its_storage == storage && offsets.contains(&offset) {
                            1.0
                        } else {
                            UNUSED
                        }
                    });
                    self.draw_element(
                        drawing,
                        rect,
                        origin,
                        was + (is - was) * ease(progress * 3.0 - 2.0),
                    );
                }
            }
        }
    }

    fn draw_grid(&self, drawing: &mut Drawing, stage: usize, progress: f32) {
        let (grid, moved) = (&self.grids[stage], ease(progress));
        let origin = |stage: usize, index: &[usize]| {
            self.story.origin(self.story.stages[stage].storage, self.layout(stage).offset_of(index))
        };
        let earlier = |index: &[usize]| self.story.earlier_index(stage, index);
        if progress < 1.0 {
            let (old, leaving) = (&self.grids[stage - 1], 1.0 - ease(progress * 3.0));
            let kept: BTreeSet<_> = grid.indices().filter_map(|index| earlier(&index)).collect();
            old.label(drawing, leaving);
            for index in old.indices().filter(|index| !kept.contains(index)) {
                self.draw_element(drawing, old.cell(&index), origin(stage - 1, &index), leaving);
            }
        }
        grid.label(drawing, ease(progress * 3.0 - 2.0));
        for index in grid.indices() {
            let to = grid.cell(&index);
            let (rect, opacity) =
                match earlier(&index).filter(|earlier| self.grids[stage - 1].shows(earlier)) {
                    Some(earlier) => (self.grids[stage - 1].cell(&earlier).towards(to, moved), 1.0),
                    None => (to, moved),
                };
            self.draw_element(drawing, rect, origin(stage, &index), opacity);
        }
    }

    fn draw_element(&self, drawing: &mut Drawing, rect: Rect, origin: i64, opacity: f32) {
        if opacity == 0.0 {
            return;
        }
        let slots = &self.strips[0].1.slots;
        let color = ramp(slots.range(..origin).count() as f32 / (slots.len().max(2) - 1) as f32);
        let value = self.figure.source.values.get(&origin).map_or("", String::as_str);
        drawing.element(rect, color, value, opacity);
    }

    /// The cell or slot under the pointer. With neither, the last cell serves as an example.
    fn focus(&self, stage: usize, pointer: Option<Point>) -> Option<Focus> {
        let (grid, layout, current) =
            (&self.grids[stage], self.layout(stage), self.story.stages[stage].storage);
        let slot = (0..=current)
            .find_map(|storage| Some((storage, self.strips[storage].1.offset_at(pointer?)?)));
        let Some((storage, offset)) = slot else {
            let index = grid.pointed_at(pointer)?;
            let (offset, readout) = (layout.offset_of(&index), formula(layout, &index));
            return Some(Focus { storage: current, offset, cells: vec![index], readout });
        };
        let stored_here =
            |index: &PerAxis<usize>| storage == current && layout.offset_of(index) == offset;
        let cells: Vec<_> = grid.indices().filter(stored_here).collect();
        let readout = match &cells[..] {
            [] if storage != current => {
                format!("offset {offset} of the old storage, which the copy does not use")
            }
            [] if self.is_cropped(stage) => {
                format!("offset {offset}: none of the cells drawn is stored here")
            }
            [] => format!("offset {offset}: no index leads here"),
            [index] => formula(layout, index),
            [first, ..] => format!("{} (1 of {} cells here)", formula(layout, first), cells.len()),
        };
        Some(Focus { storage, offset, cells, readout })
    }

    fn draw_focus(&self, drawing: &mut Drawing, stage: usize, pointer: Option<Point>) {
        let Some(Focus { storage, offset, cells, readout }) = self.focus(stage, pointer) else {
            drawing.paragraph(self.line_tops[2], BODY, Color::FAINT, "no elements");
            return;
        };
        let slot = self.strips[storage].1.slots[&offset];
        drawing.connect(slot, cells.iter().map(|index| self.grids[stage].cell(index)));
        drawing.paragraph(self.line_tops[2], BODY, Color::INK, &readout);
        drawing.readout = readout;
    }
}

/// From 0 to 1, gently at both ends.
fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
