//! One step, element by element: what it starts from above, and what it makes below.
//!
//! Where an op only reads elements at other indices, they fly. The gradient then flies back along
//! the very same routes, and where routes meet it is summed.

use stridewise_layout::{PerAxis, Strided, indices};

use super::recording::{Flow, Node, Sample};
use super::{Recording, Step};
use crate::grid::{Grid, Room};
use crate::layout::position;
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

/// The sum that the first element of a broadcast input gets, if it is short and all there.
fn first_sum(graph: &Recording, flow: usize) -> Option<String> {
    let Flow { to, share, fitted, .. } = &graph.flows[flow];
    let first = indices(fitted.layout.shape()).next()?;
    let all = routes(&stretched(graph, flow), &share.corner(), &graph.nodes[*to].value);
    let terms = all.iter().filter(|[_, home]| *home == first).map(|[index, _]| share.value(index));
    let terms = Vec::from_iter(terms);
    let is_whole = terms.len() as u64 * fitted.layout.count() == share.layout.count();
    (is_whole && terms.len() <= 6)
        .then(|| format!(" For {first:?}, {} gives {}.", terms.join(" + "), fitted.value(&first)))
}

/// The headline of a step, and the sentence below it.
pub fn words(graph: &Recording, step: Step) -> [String; 2] {
    match step {
        Step::Start => [
            "The inputs".into(),
            "Each box has a tensor's shape, its values, and later its gradient, ∂.".into(),
        ],
        Step::Stretch(flow) => {
            let (name, wide) = (graph.name(graph.flows[flow].to), stretched(graph, flow));
            let how = format!(
                "It is read as shape {:?}, through strides {:?}.",
                wide.shape(),
                wide.strides()
            );
            [
                format!("Forward: {name} is broadcast"),
                how + " A stride of 0 reads the same element again.",
            ]
        }
        Step::Forward(node) => {
            let Node { op, inputs, is_view, value, .. } = &graph.nodes[node];
            let names = Vec::from_iter(inputs.iter().map(|&input| graph.name(input))).join(" and ");
            let how = match (order_of(graph, node), is_view) {
                (Some(order), _) => format!("The axes are taken in the order {order:?}."),
                (None, true) => format!("It is a view, with strides {:?}.", value.layout.strides()),
                (None, false) => {
                    "The result remembers its inputs, and how to send a gradient back.".into()
                }
            };
            [format!("Forward: {op} of {names}"), how]
        }
        Step::Seed => {
            let why = match graph.nodes[graph.nodes.len() - 1].value.layout.count() {
                1 => "The result's gradient with respect to itself is 1.",
                _ => {
                    "The result is not one number, so its sum is taken. That gives each element 1."
                }
            };
            ["Backward begins".into(), why.into()]
        }
        Step::Backward(number) => {
            let flow @ Flow { from, to, share, fitted, .. } = &graph.flows[number];
            let mut how = match order_of(graph, *from) {
                Some(order) => {
                    let inverse = Vec::from_iter(
                        (0..order.len()).flat_map(|axis| order.iter().position(|&at| at == axis)),
                    );
                    format!("The order {order:?} is undone by its inverse, {inverse:?}.")
                }
                None if flow.is_summed() => format!(
                    "Each element was read {} times through a stride of 0, so that many gradients are summed.",
                    share.layout.count() / fitted.layout.count().max(1)
                ),
                None if graph.nodes[*from].is_view => {
                    "Each gradient goes back to where its element came from.".into()
                }
                None => "The op's rule turns its result's gradient into that of this input.".into(),
            };
            how.extend(flow.is_summed().then(|| first_sum(graph, number)).flatten());
            if graph.flows[..number].iter().any(|earlier| earlier.to == *to) {
                how += " It adds to what is there.";
            }
            [format!("Backward: through {} to {}", graph.nodes[*from].op, graph.name(*to)), how]
        }
    }
}

fn stretched(graph: &Recording, flow: usize) -> Strided {
    let Flow { to, share, .. } = &graph.flows[flow];
    graph.nodes[*to].value.layout.broadcast_to(share.layout.shape()).expect("it was checked")
}

/// Which axis of its input each axis of a permutation is, as their lengths and strides tell.
fn order_of(graph: &Recording, node: usize) -> Option<Vec<usize>> {
    let Node { op, value, inputs, .. } = &graph.nodes[node];
    let input = &graph.nodes[*inputs.first()?].value.layout;
    let axis = |layout: &Strided, axis: usize| (layout.shape()[axis], layout.strides()[axis]);
    let mut order = Vec::new();
    for own in 0..value.layout.rank() {
        let is_it =
            |its: &usize| !order.contains(its) && axis(input, *its) == axis(&value.layout, own);
        order.push((0..input.rank()).find(is_it)?);
    }
    ["permute", "transpose", "movedim"].contains(&op.as_str()).then_some(order)
}

/// For each index of `wide` that is drawn, the index of `narrow` with the same offset.
fn routes(wide: &Strided, corner: &[usize], narrow: &Sample) -> Vec<[PerAxis<usize>; 2]> {
    let homes = Vec::from_iter(
        indices(&narrow.corner()).map(|index| (narrow.layout.offset_of(&index), index)),
    );
    let route = |index: PerAxis<usize>| {
        let mut sharers = homes.iter().filter(|(offset, _)| *offset == wide.offset_of(&index));
        let home = sharers.next().filter(|_| sharers.next().is_none())?;
        Some([index, home.1.clone()])
    };
    indices(corner).filter_map(route).collect()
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
        Color::ramp(position(index, &corner), corner.iter().product::<usize>() as u64)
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
    let flow @ Flow { from, to, share, fitted, .. } = &graph.flows[number];
    let earlier = Vec::from_iter([Step::Seed].into_iter().chain((0..number).map(Step::Backward)));
    let upstream = graph.gradient(*from, &earlier).unwrap_or_else(|| share.clone());
    let (node, input) = (&graph.nodes[*from], &graph.nodes[*to].value);
    let (start, title, wide) = match flow.is_summed() {
        true => (share, "one gradient for each read".to_owned(), Some(stretched(graph, number))),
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
    let below = Panel::new(drawing, fitted, &format!("{verb} to {}", graph.name(*to)), 1, [0, 1]);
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
            let ((narrow, name), wide) = (named(graph.flows[flow].to), stretched(graph, flow));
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
