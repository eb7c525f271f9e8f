//! A graph's edges, drawn as in a circuit. A result leaves its row, runs down a lane of its own,
//! and a dot on that lane marks each row that reads it.

use std::collections::BTreeMap;

use stridewise_layout::OrderBy;

use super::picture::Frame;
use crate::{Color, Drawing};

/// A result that finds no lane among these is shown by its readers' arrows alone.
const MOST_LANES: usize = 24;
const LANE: f32 = 8.0;
const ARROW: f32 = 5.0;

struct Wire {
    source: usize,
    /// Those that are in sight.
    readers: Vec<usize>,
    lane: Option<usize>,
}

/// A wire for each result that is made or read in sight, the shortest nearest to the rows.
fn route(frame: &Frame) -> Vec<Wire> {
    let mut readers: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for place in frame.shown.clone() {
        if frame.reach[place] != [place; 2] {
            readers.entry(place).or_default();
        }
        frame.rows[place].inputs.iter().for_each(|&it| readers.entry(it).or_default().push(place));
    }
    let mut wires = Vec::from_iter(readers);
    wires.order_by(|(source, _)| frame.reach[*source][1] - frame.reach[*source][0]);
    let mut lanes = vec![Vec::<[usize; 2]>::new(); MOST_LANES];
    let wire = |(source, readers): (usize, Vec<usize>)| {
        // Results leave below the arrow that brings the inputs, so one may begin where another ends.
        let [first, last] = frame.reach[source];
        let span =
            [2 * first + usize::from(first == source), 2 * last + usize::from(last == source)];
        let is_clear = |other: &[usize; 2]| other[1] < span[0] || span[1] < other[0];
        let lane = lanes.iter().position(|taken| taken.iter().all(is_clear));
        if let Some(lane) = lane {
            lanes[lane].push(span);
        }
        Wire { source, readers, lane }
    };
    wires.into_iter().map(wire).collect()
}

/// Draws them in `room` to the left of `edge`. Those of the row `lit` are heavier.
pub fn draw(
    drawing: &mut Drawing,
    frame: &Frame,
    [edge, room]: [f32; 2],
    lit: Option<usize>,
    opacity: f32,
) {
    let mut wires = route(frame);
    let lanes = wires.iter().filter_map(|wire| wire.lane).max().unwrap_or(0) + 1;
    let spacing = LANE.min((room - ARROW) / lanes as f32);
    let is_lit =
        |wire: &Wire| lit.is_some_and(|it| it == wire.source || wire.readers.contains(&it));
    wires.order_by(is_lit);
    let port = |place: usize, side: f32| frame.middle(place) + side * frame.pitch / 6.0;
    for wire in &wires {
        let (width, color) = if is_lit(wire) { (2.0, Color::BLUE) } else { (1.0, Color::FAINT) };
        let color = color.faded(opacity);
        let x = edge - ARROW - spacing * wire.lane.map_or(0.3, |lane| lane as f32 + 1.0);
        let mut strokes = Vec::new();
        for &reader in &wire.readers {
            let (y, barb) = (port(reader, -1.0), ARROW.min(frame.pitch / 4.0));
            let starts = [[x, y], [edge - barb, y - barb / 2.0], [edge - barb, y + barb / 2.0]];
            strokes.extend(starts.map(|start| [start, [edge, y]]));
            if wire.lane.is_some() {
                drawing.disc([x, y], barb / 2.0, color);
            }
        }
        if wire.lane.is_some() {
            let side = |place: usize| port(place, if place == wire.source { 1.0 } else { -1.0 });
            strokes.push(frame.reach[wire.source].map(|place| [x, frame.clamped(side(place))]));
        }
        if frame.shown.contains(&wire.source) {
            strokes.push([edge, x].map(|x| [x, port(wire.source, 1.0)]));
        }
        drawing.strokes(strokes, width, color);
    }
}
