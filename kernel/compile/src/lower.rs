//! From nodes to calls of kernels on buffers, so that a run has nothing left to work out.

use std::cmp::Reverse;

use stridewise_layout::OrderBy;
use stridewise_tensor::backend::{Formula, Kernel, Term};
use stridewise_tensor::{Result, Scalar, Strided, ZipOp};

use crate::{Node, Op, Program};

/// A buffer's number, and a view of it.
pub type Operand = (usize, Strided);

pub enum Step {
    /// A kernel, its output and its inputs.
    Kernel(Kernel, Operand, Vec<Operand>),
    /// The check at this entry of the tape.
    Check(usize, Operand),
    /// The user's kernel at this entry, and its operands.
    Call(usize, Vec<Operand>),
    /// Where one of that kernel's results goes.
    Collect { entry: usize, result: usize, out: Operand },
}

/// What one node of a program with buffers has to do.
pub fn steps_for(program: &Program, node: &Node) -> Result<Vec<Step>> {
    let buffer = |node: &Node| node.buffer.unwrap_or_default();
    let inputs =
        node.inputs.iter().map(|edge| (buffer(&program.nodes[edge.node]), edge.view.clone()));
    let (mut inputs, out) = (Vec::from_iter(inputs), (buffer(node), node.layout()));
    let copy = |from: Operand| {
        (from.0 != out.0).then(|| Step::Kernel(Kernel::Copy, out.clone(), vec![from]))
    };
    Ok(match &node.op {
        Op::Check(entry) => vec![Step::Check(*entry, inputs.remove(0))],
        &Op::Call(entry, result) => {
            let call = (result == 0).then_some(Step::Call(entry, inputs));
            call.into_iter().chain([Step::Collect { entry, result, out }]).collect()
        }
        Op::View | Op::Relayout | Op::Store(_) => Vec::from_iter(copy(inputs.remove(0))),
        Op::Update(kernel, region) => {
            let base = copy(inputs.remove(0));
            base.into_iter()
                .chain([Step::Kernel(kernel.clone(), (out.0, region.clone()), inputs)])
                .collect()
        }
        Op::Kernel(Kernel::Formula(formula)) => vec![elementwise(formula, out, inputs)],
        // These two kernels write only row-major, so the axes are renamed until it is that.
        Op::Kernel(kernel @ Kernel::Reduce(_)) => {
            let mut axes = Vec::from_iter(0..node.shape.len() as i64);
            axes.order_by(|&axis| Reverse(out.1.strides()[axis as usize]));
            let renamed =
                |(buffer, view): &Operand| view.permute(&axes).map(|view| (*buffer, view));
            match out.1.is_contiguous() {
                true => vec![Step::Kernel(kernel.clone(), out, inputs)],
                false => {
                    vec![Step::Kernel(kernel.clone(), renamed(&out)?, vec![renamed(&inputs[0])?])]
                }
            }
        }
        Op::Kernel(kernel @ (Kernel::Matmul | Kernel::MatmulThen(_))) if !out.1.is_contiguous() => {
            let flipped =
                |(buffer, view): &Operand| view.transpose(-2, -1).map(|view| (*buffer, view));
            inputs.swap(0, 1);
            vec![Step::Kernel(
                kernel.clone(),
                flipped(&out)?,
                inputs.iter().map(flipped).collect::<Result<_>>()?,
            )]
        }
        Op::Kernel(kernel) => vec![Step::Kernel(kernel.clone(), out, inputs)],
        Op::Input(_) | Op::Captured(_) | Op::Constant(..) | Op::Draw(_) | Op::Output => Vec::new(),
    })
}

/// An input in the output's own buffer becomes `Old`. A formula that has its own kernel gets that.
fn elementwise(formula: &Formula, out: Operand, mut inputs: Vec<Operand>) -> Step {
    use Term::{Constant, Input, Map, Old, Zip};
    let is_apart = |input: &Operand| input.0 != out.0;
    let renumbered = |&term: &Term| match term {
        Input(number) if !is_apart(&inputs[number]) => Old,
        Input(number) => Input(inputs[..number].iter().filter(|it| is_apart(it)).count()),
        other => other,
    };
    let terms = Vec::from_iter(formula.terms.iter().map(renumbered));
    inputs.retain(is_apart);
    let kernel = match terms[..] {
        [Input(0)] => Kernel::Copy,
        [Input(0), Map(op, 0)] => Kernel::Map(op),
        [Input(0), Input(1), Zip(op, 0, 1)] => Kernel::Zip(op),
        [Old, Input(0), Zip(op, 0, 1)] => Kernel::ZipAssign(op),
        [
            Old,
            Input(0),
            Constant(Scalar::Float(factor)),
            Zip(ZipOp::Mul, 1, 2),
            Zip(ZipOp::Add, 0, 3),
        ] => Kernel::AddScaled(factor),
        _ => Kernel::Formula(Formula { terms }),
    };
    Step::Kernel(kernel, out, inputs)
}
