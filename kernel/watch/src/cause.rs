//! Why a layout copy was needed: the stride equation that fails, and the step that made those strides.

use stridewise_layout::{Integers, Outcome, Strided, ViewOp};

use crate::ops::{ELEMENTWISE, PRODUCTS, RESHAPES, lie_alike, memory_order};
use crate::record::{Copy, Record, Step, Tensor};

/// How many views are followed back.
const MAX_ANCESTORS: usize = 12;

/// What an op asks of the strides of one input.
pub enum Need<'a> {
    /// That this gives a view.
    View(ViewOp),
    /// That they suit the operand at this place of a matrix product.
    Product(&'a Step, usize),
    /// That they are these.
    Order(&'a Strided),
}

impl Need<'_> {
    /// What `step` asked for, and of which tensor, when it made `copy`.
    pub fn of<'a>(step: &'a Step, copy: &'a Copy) -> (Need<'a>, &'a Tensor) {
        let input = step.input_of(copy).unwrap_or(&copy.source);
        let place = step.inputs.iter().take(2).position(|it| it == input);
        let need = match (step.outputs.first(), place) {
            (Some(result), _) if step.is_among(RESHAPES) && step.op != "ravel" => {
                Some(Need::View(ViewOp::Reshape(result.layout.shape().widen_all().into_vec())))
            }
            (_, Some(place)) if step.is_among(PRODUCTS) && step.inputs.len() > 1 => {
                Some(Need::Product(step, place))
            }
            _ => None,
        };
        match need.filter(|need| need.broken_by(&input.layout).is_some()) {
            Some(need) => (need, input),
            None => (Need::Order(&copy.target.layout), &copy.source),
        }
    }

    /// The equation that `layout` fails, if it fails one.
    pub fn broken_by(&self, layout: &Strided) -> Option<String> {
        match self {
            Need::View(op) => {
                let reshape = match op {
                    ViewOp::View(shape) => &ViewOp::Reshape(shape.clone()),
                    other => other,
                };
                match layout.apply(reshape, 0).ok()? {
                    Outcome::Copy { reason, .. } => Some(reason),
                    Outcome::View(_) => None,
                }
            }
            Need::Product(step, place) => {
                let mut operands = [0, 1].map(|it| &step.inputs[it].layout);
                operands[*place] = layout;
                step.why_product_copies(operands, *place)
            }
            Need::Order(wanted) => order_equation(wanted, layout),
        }
    }
}

/// The first equation of a dense order that `layout` fails, from the fastest axis up.
fn order_equation(wanted: &Strided, layout: &Strided) -> Option<String> {
    if lie_alike(wanted, layout) || wanted.shape() != layout.shape() {
        return None;
    }
    let (lengths, strides) = (layout.shape(), layout.strides());
    let axes = Vec::from_iter(memory_order(wanted).into_iter().rev().filter(|&it| lengths[it] > 1));
    let wrong = axes.iter().position(|&axis| strides[axis] != wanted.strides()[axis])?;
    let (axis, order) = (axes[wrong], wanted.order_name().unwrap_or("the kernel's"));
    let rule = match wrong.checked_sub(1).map(|it| axes[it]) {
        None => format!("1, but it is {}", strides[axis]),
        Some(faster) => format!(
            "length[{faster}] × stride[{faster}], but {} ≠ {} × {}",
            strides[axis], lengths[faster], strides[faster]
        ),
    };
    Some(format!("{order} order needs stride[{axis}] = {rule}"))
}

/// A step that gave a tensor its strides from those of an earlier one.
pub struct Ancestor<'a> {
    pub position: usize,
    pub input: &'a Tensor,
    /// With none, it computed new values and kept the input's order.
    pub op: Option<ViewOp>,
}

impl Record {
    /// The steps that handed strides down to `tensor`, the latest first, and the step before those.
    pub(crate) fn ancestors<'a>(
        &'a self,
        mut tensor: &'a Tensor,
        mut end: usize,
    ) -> (Vec<Ancestor<'a>>, Option<usize>) {
        let mut ancestors = Vec::new();
        while let Some(position) = self.maker_of(tensor, end) {
            let step = &self.steps[position];
            let number = step.outputs.iter().position(|it| it == tensor).unwrap_or(0);
            let is_kept = |input: &&Tensor| {
                Strided::dense_like([&input.layout]).is_ok_and(|it| lie_alike(&it, &tensor.layout))
            };
            let keeps_order = step.is_among(ELEMENTWISE) || step.is_among("to clone gelu dropout");
            let (input, op) = match step.view_op(number) {
                Some(op) if step.copies.is_empty() => (step.inputs.first(), Some(op)),
                _ if keeps_order && !tensor.layout.is_contiguous() => {
                    (step.inputs.iter().find(is_kept), None)
                }
                _ => (None, None),
            };
            let Some(input) = input.filter(|_| ancestors.len() < MAX_ANCESTORS) else {
                return (ancestors, Some(position));
            };
            ancestors.push(Ancestor { position, input, op });
            (tensor, end) = (input, position);
        }
        (ancestors, None)
    }

    /// The latest step that is enough to break `need`, even if its own input had been row-major.
    pub(crate) fn culprit(&self, need: &Need, tensor: &Tensor, end: usize) -> Option<usize> {
        let (ancestors, root) = self.ancestors(tensor, end);
        let breaks = |&count: &usize| {
            let start = Strided::row_major(ancestors[count].input.layout.shape());
            let follow = |layout: Strided, ancestor: &Ancestor| match &ancestor.op {
                Some(op) => layout.apply(op, 0).map(|it| it.layout().clone()),
                None => Strided::dense_like([&layout]),
            };
            let end = start.and_then(|it| ancestors[..=count].iter().rev().try_fold(it, follow));
            end.is_ok_and(|layout| need.broken_by(&layout).is_some())
        };
        (0..ancestors.len()).find(breaks).map(|it| ancestors[it].position).or(root)
    }
}
