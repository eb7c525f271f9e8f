//! A guess at how long a program takes, from what it moves.
//!
//! A node pays for writing its result, and for reading each input. Only that second part depends on
//! two layouts at once, which is what makes the cheapest assignment possible to find.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use stridewise_layout::{OrderBy, PerAxis, counted, in_bytes};
use stridewise_tensor::backend::Kernel;
use stridewise_tensor::{OrPanic, Strided};

use crate::rebase::agree;
use crate::{Node, Op, Prices, Program};

const LINE_BYTES: u64 = 64;

/// What a node or a program does to a machine.
///
/// ```
/// # use stridewise_compile::compile;
/// let cost = compile(|[x]| x.exp(), [&[16, 16]]).program().cost();
/// assert_eq!((cost.kernels, cost.bytes, cost.lines), (1, 2 * 1024, 2 * 16));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// Kernels started.
    pub kernels: u64,
    /// Bytes read and written.
    pub bytes: u64,
    /// How often a loop comes to another 64-byte cache line.
    pub lines: u64,
    /// Arithmetic on single numbers.
    pub operations: u64,
}

impl Cost {
    /// The predicted time, at the default [`Prices`].
    pub fn seconds(self) -> f64 {
        Prices::default().seconds(self)
    }

    /// The part of a node's cost that does not depend on how its inputs lie.
    pub(crate) fn of_writing(node: &Node) -> Cost {
        let (kernel, written) = match &node.op {
            Op::Kernel(kernel) => (kernel, node.layout()),
            Op::Update(kernel, region) => (kernel, region.clone()),
            Op::View | Op::Relayout | Op::Call(..) => (&Kernel::Copy, node.layout()),
            Op::Input(_)
            | Op::Captured(_)
            | Op::Constant(..)
            | Op::Draw(_)
            | Op::Check(_)
            | Op::Output
            | Op::Store(_) => return Cost::default(),
        };
        let operands = &node.inputs[usize::from(matches!(node.op, Op::Update(..)))..];
        let shapes = Vec::from_iter(operands.iter().map(|edge| edge.view.shape()));
        let operations = kernel.flops(written.count(), &shapes);
        Cost { kernels: 1, operations, ..traffic(&written, &written, node, node.dtype.bytes()) }
    }

    /// What `node` pays to read its input number `slot`, which is `view` of `source`.
    pub(crate) fn of_reading(node: &Node, slot: usize, view: &Strided, source: &Node) -> Cost {
        let (own, size) = (node.layout(), source.dtype.bytes());
        let leader = match (&node.op, slot) {
            (Op::Output, _) => return Cost::default(),
            // These copy nothing if they can share their input's buffer.
            (Op::Store(_) | Op::Update(..), 0) => {
                let is_free = agree(view, &own) && node.buffer == source.buffer;
                let written = Cost { kernels: 1, ..traffic(&own, &own, node, size) };
                return if is_free {
                    Cost::default()
                } else {
                    written + traffic(view, &own, source, size)
                };
            }
            // These go through each input in the order that suits it.
            (
                Op::Kernel(Kernel::Reduce(_) | Kernel::Matmul | Kernel::Fused(_)) | Op::Call(..),
                _,
            )
            | (Op::Kernel(Kernel::MatmulThen(_)), 0 | 1) => view,
            (Op::Kernel(Kernel::Rows(_)), _) => &Strided::row_major(view.shape()).or_panic(),
            (Op::Update(_, region), _) => region,
            _ => &own,
        };
        traffic(view, if leader.rank() == view.rank() { leader } else { view }, source, size)
    }
}

/// The traffic of going through `view` of `array` in the order in which `leader` lies in memory.
fn traffic(view: &Strided, leader: &Strided, array: &Node, element_bytes: usize) -> Cost {
    let (count, size) = (view.count(), element_bytes as u64);
    let mut axes: PerAxis<usize> = view.moving_axes().collect();
    axes.order_by(|&axis| (leader.strides()[axis] == 0, leader.strides()[axis].abs()));
    // The innermost loop runs for as long as its pace stays the same.
    let (pace, mut run) = (axes.first().map_or(0, |&axis| view.strides()[axis]), 1);
    for axis in axes {
        if pace.checked_mul(run as i64) != Some(view.strides()[axis]) {
            break;
        }
        run *= view.shape()[axis].max(1) as u64;
    }
    let step = pace.unsigned_abs().saturating_mul(size).min(LINE_BYTES);
    let lines = count / run * run.saturating_mul(step).div_ceil(LINE_BYTES).max(1);
    Cost { bytes: count.min(array.count()).saturating_mul(size), lines, ..Cost::default() }
}

impl Program {
    /// What `node`, which is one of its own, costs.
    pub fn cost_of(&self, node: &Node) -> Cost {
        let reads = node.inputs.iter().enumerate();
        let reads =
            reads.map(|(slot, it)| Cost::of_reading(node, slot, &it.view, &self.nodes[it.node]));
        Cost::of_writing(node) + reads.sum()
    }

    /// What one run costs.
    pub fn cost(&self) -> Cost {
        self.nodes.iter().map(|node| self.cost_of(node)).sum()
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            kernels: self.kernels + other.kernels,
            bytes: self.bytes.saturating_add(other.bytes),
            lines: self.lines.saturating_add(other.lines),
            operations: self.operations.saturating_add(other.operations),
        }
    }
}

impl Sum for Cost {
    fn sum<Costs: Iterator<Item = Cost>>(costs: Costs) -> Cost {
        costs.fold(Cost::default(), Add::add)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Cost { kernels, lines, .. } = *self;
        let (bytes, time) = (in_bytes(self.bytes.into()), self.seconds() * 1e6);
        let (kernels, lines) = (counted(kernels, "kernel"), counted(lines, "cache line"));
        write!(f, "{kernels}, {bytes} moved, {lines}, about {time:.1} µs")
    }
}
