//! A formula that reduces along an axis becomes one shader. Nothing is stored between its loops: each
//! computes again the terms that it needs, from a row that is in the cache by then.

use std::fmt::Write;

use stridewise_layout::Result;
use stridewise_tensor::backend::{Formula, Term};
use stridewise_tensor::{DType, ReduceOp};

use super::formula::{OFFSETS, Text, all_seven, bindings, tell_of_more};
use super::job::{Job, Kernel, Nest, layouts_of, stride_along};
use super::operand::{MOST_INDICES, pieces};
use super::reduce::{Teams, identity_of};
use super::{Operand, Shaders};

const ROWS: &str = include_str!("../shaders/rows.wgsl");
/// The most numbers that one thread should go through alone, in all its loops.
const LONGEST_SHARE: u64 = 1 << 14;
const KINDS: [ReduceOp; 4] = [ReduceOp::Sum, ReduceOp::Prod, ReduceOp::Max, ReduceOp::Min];

/// Whether it has done so, for which a window must hold a whole row, and no thread have too much to do.
pub fn run(
    on: &Shaders,
    formula: &Formula,
    axis: usize,
    out: Operand,
    inputs: &[Operand],
) -> Result<bool> {
    let (shape, width) = (inputs[0].layout.shape(), out.layout.shape()[axis]);
    let loops = 1 + formula.terms.iter().filter(|term| matches!(term, Term::Reduce(..))).count();
    let per_row = formula.per_row(|input| stride_along(&inputs[input].layout, axis) == 0);
    let text = Text { formula, dtype: out.dtype, offsets: &OFFSETS, old: "out[at.x]" };
    let mut ready = Vec::new();
    for piece in pieces(
        &on.limits,
        all_seven(out.stretched(shape)?, inputs),
        (0..shape.len(), MOST_INDICES),
    )? {
        let layouts = layouts_of(&piece.operands);
        let rows = Nest::along(layouts[1], &layouts, |other| other != axis)?;
        let teams =
            Teams::new(&rows, &Nest::along(layouts[1], &layouts, |other| other == axis)?, 1);
        let share = (shape[axis] as u64).div_ceil(teams.size) * loops as u64;
        if out.dtype != DType::F32
            || layouts[0].shape()[axis] < shape[axis]
            || share > LONGEST_SHARE
        {
            return Ok(false);
        }
        ready.push((piece.operands, rows, teams));
    }
    let declarations = bindings("x", 3, inputs.len(), "T") + &whole_row(&text, &per_row);
    for (operands, rows, teams) in ready {
        let layouts = layouts_of(&operands);
        let steps = layouts.map(|layout| stride_along(layout, axis));
        let job = Job::new(Kernel(ROWS, declarations.clone()), &layouts, &[&rows])
            .with("job.steps", steps[..3].to_vec())
            .with("job.more_steps", steps[3..].to_vec())
            .with("job.length", [shape[axis] as i64])
            .with("job.width", [width as i64]);
        let job = teams.tell(text.tell(tell_of_more(job, &layouts, &rows)));
        job.run(on, &operands[..=inputs.len()], teams.groups(&rows))?;
    }
    Ok(true)
}

/// A term that is the same all along a row stands outside the loops.
fn whole_row(text: &Text, per_row: &[bool]) -> String {
    let terms = &text.formula.terms;
    let along = |wanted: usize, end: &str, last_line: String| {
        let mut is_needed = vec![false; terms.len()];
        is_needed[wanted] = true;
        for place in (0..=wanted).rev() {
            if is_needed[place] && !per_row[place] {
                terms[place].uses().for_each(|used| is_needed[used] = true);
            }
        }
        let own = (0..=wanted).filter(|&place| is_needed[place] && !per_row[place]);
        format!(
            "    for (var n = member; n < {end}; n += teams.size) {{\n        \
             let at = at + i32(n) * job.steps;\n        let more = more + i32(n) * job.more_steps;\n\
             {}        {last_line}\n    }}\n",
            String::from_iter(own.map(|place| format!("    {}", text.line(place))))
        )
    };
    let mut code = "alias T = f32;\nfn combine(kind: u32, a: T, b: T) -> T {\n".to_owned();
    for (kind, op) in KINDS.iter().enumerate() {
        _ = writeln!(code, "    if kind == {kind} {{ return f32_{}(a, b); }}", op.step().name());
    }
    code += "    return a;\n}\nfn whole_row(at: vec3<i32>, more: vec4<i32>, end: u32, ids: Ids, member: u32) {\n";
    for (place, &term) in terms.iter().enumerate().filter(|&(place, _)| per_row[place]) {
        let Term::Reduce(op, x) = term else {
            code += &text.line(place);
            continue;
        };
        let kind = KINDS.iter().position(|&kind| kind == op).unwrap_or(0);
        _ = writeln!(code, "    var own{place}: T = {};", identity_of(op));
        code += &along(x, "end", format!("own{place} = combine({kind}, own{place}, t{x});"));
        _ = writeln!(code, "    let t{place} = agree_on({kind}, own{place}, ids, member);");
    }
    let last = terms.len() - 1;
    code + &along(last, "min(end, job.width)", format!("out[at.x] = t{last};")) + "}"
}
