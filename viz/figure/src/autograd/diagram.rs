//! The graph as boxes in three columns, with inputs above what is made from them. An edge that
//! skips a row runs down the gutter between two columns, so it never passes behind a box.

use stridewise_layout::OrderBy;

use super::recording::Node;
use super::{Recording, Step};
use crate::drawing::{MARGIN, mix};
use crate::scene::ease;
use crate::text::{LABEL, shortened};
use crate::{Align, Color, Drawing, Point, Rect};

const COLUMNS: usize = 3;
const GUTTER: f32 = 14.0;
const BOX_HEIGHT: f32 = 56.0;
const GAP: f32 = 22.0;

pub struct Diagram<'a> {
    graph: &'a Recording,
    width: f32,
    boxes: Vec<Rect>,
}

impl<'a> Diagram<'a> {
    /// From the result upwards, each node takes the free place nearest to its first user.
    pub fn new(graph: &'a Recording, width: f32) -> Diagram<'a> {
        let mut places: Vec<Option<[usize; 2]>> = vec![None; graph.nodes.len()];
        let users = |node: usize| {
            (node..graph.nodes.len()).filter(move |&user| graph.nodes[user].inputs.contains(&node))
        };
        while let Some(node) = (0..places.len())
            .filter(|&node| {
                places[node].is_none() && users(node).all(|user| places[user].is_some())
            })
            .min_by_key(|&node| {
                let level =
                    users(node).filter_map(|user| places[user]).map(|[level, _]| level).max();
                (level, graph.nodes[node].inputs.is_empty(), node)
            })
        {
            let below = users(node).filter_map(|user| places[user]).max();
            let [lowest, near] = below.map_or([0, 1], |[level, column]| [level + 1, column]);
            let mut columns = Vec::from_iter(0..COLUMNS);
            columns.order_by(|column| column.abs_diff(near));
            let mut candidates =
                (lowest..).flat_map(|level| columns.iter().map(move |&column| [level, column]));
            places[node] = candidates.find(|place| !places.contains(&Some(*place)));
        }
        let highest = places.iter().flatten().map(|[level, _]| *level).max().unwrap_or(0);
        let pitch = (width - 2.0 * MARGIN + GUTTER) / COLUMNS as f32;
        let rect = |[level, column]: [usize; 2]| Rect {
            corner: [MARGIN + column as f32 * pitch, (highest - level) as f32 * (BOX_HEIGHT + GAP)],
            size: [pitch - GUTTER, BOX_HEIGHT],
        };
        Diagram { graph, width, boxes: places.into_iter().flatten().map(rect).collect() }
    }

    pub fn node_at(&self, pointer: Option<Point>) -> Option<usize> {
        self.boxes.iter().position(|rect| pointer.is_some_and(|at| rect.contains(at)))
    }

    /// From an input down to the op that has it in `slot`.
    fn edge(&self, user: usize, slot: usize) -> Vec<Point> {
        let inputs = &self.graph.nodes[user].inputs;
        let (from, to) = (self.boxes[inputs[slot]], self.boxes[user]);
        let key = |slot: usize| (self.boxes[inputs[slot]].corner[0] as i32, slot);
        let rank = (0..inputs.len()).filter(|&other| key(other) < key(slot)).count();
        let (start, end) =
            (from.at([0.5, 1.0]), to.at([(rank + 1) as f32 / (inputs.len() + 1) as f32, 0.0]));
        if end[1] - start[1] <= GAP + 1.0 {
            return vec![start, end];
        }
        let side = if to.corner[0] < from.corner[0] { -1.0 } else { 1.0 };
        let gutter =
            start[0] + side * (from.size[0] + GUTTER) / 2.0 + (inputs[slot] % 3) as f32 * 3.0 - 3.0;
        vec![start, [gutter, start[1] + GAP * 0.7], [gutter, end[1] - GAP * 0.7], end]
    }

    pub fn draw(
        &self,
        done: &[Step],
        step: Step,
        progress: f32,
        pointed: Option<usize>,
    ) -> Drawing {
        let (graph, mut drawing) = (self.graph, Drawing::new(self.width));
        let flow = |flow: usize| (graph.flows[flow].from, Some(graph.flows[flow].to));
        // The node that is at work, and the one input whose edge is lit, if not all are. The seed
        // names an input that no node has.
        let (active, color, fraction) = match step {
            Step::Start => (None, Color::BLUE, 0.0),
            Step::Stretch(number) => (Some(flow(number)), Color::BLUE, ease(progress)),
            Step::Forward(node) => (Some((node, None)), Color::BLUE, ease(progress)),
            Step::Seed => (Some((graph.nodes.len() - 1, Some(usize::MAX))), Color::VERMILION, 0.0),
            Step::Backward(number) => (Some(flow(number)), Color::VERMILION, 1.0 - ease(progress)),
        };
        let mut dots = Vec::new();
        for (user, node) in graph.nodes.iter().enumerate() {
            for (slot, &input) in node.inputs.iter().enumerate() {
                let path = self.edge(user, slot);
                let is_active = active.is_some_and(|(own, only)| {
                    own == user && only.is_none_or(|only| only == input)
                });
                dots.extend(is_active.then(|| along(&path, fraction)));
                drawing.line(
                    path,
                    if is_active { 2.5 } else { 1.2 },
                    if is_active { color } else { Color::FAINT },
                );
            }
        }
        for (number, &rect) in self.boxes.iter().enumerate() {
            let is_active = match step {
                Step::Backward(flow) => graph.flows[flow].to == number,
                _ => active.is_some_and(|(own, _)| own == number),
            };
            drawing.fill(rect, 5.0, Color::CARD);
            match (pointed == Some(number), is_active) {
                (true, _) => drawing.outline(rect, 5.0, 2.0, Color::INK),
                (false, true) => drawing.outline(rect, 5.0, 2.0, color),
                (false, false) => drawing.outline(rect, 5.0, 1.0, Color::RULE),
            }
            self.write_in(&mut drawing, number, done);
            drawing.size[1] = drawing.size[1].max(rect.at([1.0; 2])[1] + MARGIN);
        }
        for center in dots {
            drawing.disc(center, 4.0, color);
        }
        drawing
    }

    fn write_in(&self, drawing: &mut Drawing, number: usize, done: &[Step]) {
        let (Node { op, name, value, inputs, .. }, rect) =
            (&self.graph.nodes[number], self.boxes[number]);
        let title = match name {
            Some(name) if inputs.is_empty() => name.clone(),
            Some(name) => format!("{name} = {op}"),
            None => op.clone(),
        };
        let is_known = inputs.is_empty() || done.contains(&Step::Forward(number));
        let lines = [
            (Color::INK, Some(title)),
            (Color::FAINT, Some(format!("{:?}", value.layout.shape()))),
            (Color::BLUE, is_known.then(|| format!("= {}", value.brief()))),
            (
                Color::VERMILION,
                self.graph.gradient(number, done).map(|it| format!("∂ {}", it.brief())),
            ),
        ];
        for (row, (color, text)) in lines.into_iter().enumerate() {
            let at = [rect.corner[0] + 5.0, rect.corner[1] + 10.0 + 12.0 * row as f32];
            if let Some(text) = text {
                let text = shortened(&text, LABEL, rect.size[0] - 8.0);
                drawing.text(at, Align::Left, LABEL, color, text);
            }
        }
    }
}

/// The point that is `fraction` of the way down `path`.
fn along(path: &[Point], fraction: f32) -> Point {
    let y = path[0][1] + (path[path.len() - 1][1] - path[0][1]) * fraction;
    let piece = path.windows(2).find(|piece| y <= piece[1][1]).unwrap_or(&path[path.len() - 2..]);
    mix(piece[0], piece[1], (y - piece[0][1]) / (piece[1][1] - piece[0][1]))
}
