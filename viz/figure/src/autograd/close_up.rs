//! One step, element by element: what it starts from above, and what it makes below.
//!
//! Where an op only reads elements at other indices, they fly. The gradient then flies back along
//! the very same routes, and where routes meet it is summed.

use stridewise_layout::Strided;

use super::recording::{Flow, Node, Sample, routes};
use super::{Recording, Step};
use crate::grid::{Grid, Room};
use crate::indices::ravel;
use crate::scene::{ease, in_turn};
use crate::text::{CAPTION, shortened};
use crate::{Align, Color, Drawing, Rect};

/// The room for a panel's title and the gap below it, and the most for its grid.
const TRIMMINGS: f32 = 40.0;
const TALLEST: f32 = 128.0;
const VALUE: Color = Color::plain([160, 206, 240]);
const GRADIENT: Color = Color::plain([250, 196, 150]);

/// Room for two panels of the graph's tallest tensor.
pub fn height(graph: &Recording) -> f32 {
    let needs = |node: &Node| Grid::plain(&node.value.corner(), Room::across(720.0)).size[1];
    2.0 * (graph.nodes.iter().map(needs).fold(0.0, f32::max).min(TALLEST) + TRIMMINGS)
}

/// A tensor with its title, in one of the places on the page.
struct Panel<'a> {
    sample: &'a Sample,
    grid: Grid,
}

impl<'a> Panel<'a> {
    fn new(
        drawing: &mut Drawing,
        sample: &'a Sample,
        title: &str,
        row: usize,
        [place, of]: [usize; 2],
    ) -> Panel<'a> {
        let (width, top) = (drawing.size[0] / of as f32, row as f32 * drawing.size[1] / 2.0);
        let size = [width - 16.0, drawing.size[1] / 2.0 - TRIMMINGS];
        let room =
            Room { size, whole: [12.0, 36.0], cropped: [22.0, size[1]], ..Room::across(width) };
        let mut grid = Grid::plain(&sample.corner(), room);
        grid.center(width, top + 34.0);
        grid.corner[0] += place as f32 * width;
        let is_whole = !grid.is_cropped() && sample.corner() == sample.layout.shape();
        let shape =
            format!("{:?}{}", sample.layout.shape(), if is_whole { "" } else { ", in part" });
        for (text, color, y) in [(title, Color::INK, 10.0), (&shape, Color::FAINT, 24.0)] {
            let at = [(place as f32 + 0.5) * width, top + y];
            drawing.text(at, Align::Center, CAPTION, color, shortened(text, CAPTION, size[0]));
        }
        grid.label(drawing, 1.0);
        Panel { sample, grid }
    }

    fn fill(&self, drawing: &mut Drawing, color: impl Fn(&[usize]) -> Color, opacity: f32) {
        for (index, cell) in self.grid.cells() {
            drawing.empty_slot(cell, 1.0);
            drawing.element(cell, color(&index), self.sample.value(&index), opacity);
        }
    }

    /// A colour for each element, by which it can be followed.
    fn color(&self, index: &[usize]) -> Color {
        let corner = self.sample.corner();
        Color::ramp(ravel(index, &corner), corner.iter().product::<usize>() as u64)
    }
}

/// An index of one panel, an index of another, and the colour of what goes between.
type Flight<'a> = (&'a [usize], &'a [usize], Color);

/// Flies elements from `from` to `to`.
fn fly(drawing: &mut Drawing, [from, to]: [&Panel; 2], routes: &[Flight], progress: f32) {
    for (number, &(start, end, color)) in routes.iter().enumerate() {
        let cells: Option<(Rect, Rect)> = from.grid.cell(start).zip(to.grid.cell(end));
        if let Some((start_cell, end_cell)) = cells.filter(|_| progress < 1.0) {
            let flight = in_turn(progress * 1.2, number, routes.len());
            drawing.element(
                start_cell.towards(end_cell, flight),
                color,
                from.sample.value(start),
                1.0,
            );
        }
    }
}

/// `narrow` above, read through the layout `wide` to give `result` below.
fn draw_reading(
    drawing: &mut Drawing,
    panels: [(&Sample, String); 2],
    wide: &Strided,
    progress: f32,
) {
    let [narrow, result] =
        [0, 1].map(|row| Panel::new(drawing, panels[row].0, &panels[row].1, row, [0, 1]));
    let routes = routes(wide, &result.sample.corner(), narrow.sample);
    let flights = Vec::from_iter(
        routes.iter().map(|[index, home]| (&home[..], &index[..], narrow.color(home))),
    );
    narrow.fill(drawing, |index| narrow.color(index), 1.0);
    let color = |index: &[usize]| {
        flights.iter().find(|flight| flight.1 == index).map_or(VALUE, |flight| flight.2)
    };
    result.fill(drawing, color, progress.floor());
    fly(drawing, [&narrow, &result], &flights, progress);
}

fn draw_backward(drawing: &mut Drawing, graph: &Recording, number: usize, progress: f32) {
    let flow @ Flow { from, to, raw, summed, .. } = &graph.flows[number];
    let earlier = Vec::from_iter([Step::Seed].into_iter().chain((0..number).map(Step::Backward)));
    let upstream = graph.gradient(*from, &earlier).unwrap_or_else(|| raw.clone());
    let (node, input) = (&graph.nodes[*from], &graph.nodes[*to].value);
    let (start, title, wide) = match flow.is_summed() {
        true => (raw, "one gradient for each read".to_owned(), Some(graph.stretched(number))),
        false => {
            let is_routed = node.is_view && upstream.layout.shape() == node.value.layout.shape();
            (
                &upstream,
                format!("∂ of {}", graph.name(*from)),
                is_routed.then(|| node.value.layout.clone()),
            )
        }
    };
    let above = Panel::new(drawing, start, &title, 0, [0, 1]);
    let verb = if flow.is_summed() { "summed" } else { "sent" };
    let below = Panel::new(drawing, summed, &format!("{verb} to {}", graph.name(*to)), 1, [0, 1]);
    let routes = wide.map(|wide| routes(&wide, &start.corner(), input)).unwrap_or_default();
    let flights = Vec::from_iter(
        routes.iter().map(|[index, home]| (&index[..], &home[..], below.color(home))),
    );
    let color = |is_it: &dyn Fn(&Flight) -> bool| {
        flights.iter().find(|flight| is_it(flight)).map_or(GRADIENT, |flight| flight.2)
    };
    above.fill(drawing, |index| color(&|flight| flight.0 == index), 1.0);
    let opacity = if flights.is_empty() { ease(progress) } else { progress.floor() };
    below.fill(drawing, |index| color(&|flight| flight.1 == index), opacity);
    fly(drawing, [&above, &below], &flights, progress);
}

pub fn draw(graph: &Recording, step: Step, progress: f32, width: f32) -> Drawing {
    let mut drawing = Drawing { size: [width, height(graph)], ..Drawing::default() };
    let named = |node: usize| (&graph.nodes[node].value, graph.name(node));
    let mut show = |nodes: &[usize], row: usize, opacity: f32| {
        for (place, &node) in nodes.iter().enumerate().take(2) {
            let (sample, name) = named(node);
            let panel = Panel::new(&mut drawing, sample, &name, row, [place, nodes.len().min(2)]);
            panel.fill(&mut drawing, |_| VALUE, opacity);
        }
    };
    let last = graph.nodes.len() - 1;
    match step {
        Step::Start => {
            let leaves =
                Vec::from_iter((0..=last).filter(|&node| graph.nodes[node].inputs.is_empty()));
            let rows = leaves.chunks(if leaves.len() > 2 { 2 } else { 1 });
            rows.take(2).enumerate().for_each(|(row, nodes)| show(nodes, row, 1.0));
        }
        Step::Stretch(flow) => {
            let ((narrow, name), wide) = (named(graph.flows[flow].to), graph.stretched(flow));
            let read = narrow.read_as(&wide);
            draw_reading(
                &mut drawing,
                [(narrow, name), (&read, "as the op reads it".into())],
                &wide,
                progress,
            );
        }
        Step::Forward(node) if graph.nodes[node].is_view => {
            let Node { inputs, value, .. } = &graph.nodes[node];
            draw_reading(&mut drawing, [named(inputs[0]), named(node)], &value.layout, progress);
        }
        Step::Forward(node) => {
            show(&graph.nodes[node].inputs, 0, 1.0);
            show(&[node], 1, ease(progress));
        }
        Step::Seed => return inspect(graph, last, &[Step::Forward(last), Step::Seed], width),
        Step::Backward(flow) => draw_backward(&mut drawing, graph, flow, progress),
    }
    drawing
}

/// One node's values and gradient, as far as they are known by now.
pub fn inspect(graph: &Recording, node: usize, done: &[Step], width: f32) -> Drawing {
    let mut drawing = Drawing { size: [width, height(graph)], ..Drawing::default() };
    let (Node { value, inputs, .. }, name) = (&graph.nodes[node], graph.name(node));
    let is_known = inputs.is_empty() || done.contains(&Step::Forward(node));
    Panel::new(&mut drawing, value, &name, 0, [0, 1]).fill(
        &mut drawing,
        |_| VALUE,
        f32::from(is_known),
    );
    let mut readout = format!("{name}: shape {:?}", value.layout.shape());
    if let Some(gradient) = graph.gradient(node, done) {
        let panel = Panel::new(&mut drawing, &gradient, &format!("∂ of {name}"), 1, [0, 1]);
        panel.fill(&mut drawing, |_| GRADIENT, 1.0);
        readout += &format!(", gradient {}", gradient.brief());
    }
    drawing.report(&readout);
    drawing
}
