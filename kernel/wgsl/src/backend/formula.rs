//! A fused formula becomes one shader, with a line for each term. Its constants are uniforms, so
//! formulas that differ only in those share it.

use std::fmt::Write;

use stridewise_layout::Result;
use stridewise_tensor::backend::{Formula, Input, Term};
use stridewise_tensor::{DType, Element};

use super::elementwise::function_for;
use super::job::{Job, Kernel, Nest, THREADS, layouts_of, wgsl_type};
use super::operand::{MOST_INDICES, Piece, pieces};
use super::transfer::halves_of;
use super::{Operand, Shaders};

const FORMULA: &str = include_str!("../shaders/formula.wgsl");
const OFFSETS: [&str; Formula::MAX_INPUTS] =
    ["at.y", "at.z", "more.x", "more.y", "more.z", "more.w"];

pub fn run(on: &Shaders, formula: &Formula, out: Operand, inputs: &[Input]) -> Result<()> {
    let (dtype, counted) = (out.dtype, (0..out.layout.rank(), MOST_INDICES));
    // The result comes first, and also fills the places of inputs that the formula lacks.
    let operand =
        |place: usize| inputs.get(place.wrapping_sub(1)).map_or(out.clone(), |&it| it.into());
    let constants = formula.terms.iter().flat_map(|term| match *term {
        Term::Constant(number) if dtype.is_float() => [f32::from_scalar(number).to_bits(), 0, 0, 0],
        Term::Constant(number) => {
            let [low, high] = halves_of(i64::from_scalar(number));
            [low, high, 0, 0]
        }
        Term::Input(_) | Term::Old | Term::Map(..) | Term::Zip(..) => [0; 4],
    });
    for Piece { operands, .. } in pieces::<7>(&on.limits, std::array::from_fn(operand), counted)? {
        let layouts = layouts_of(&operands);
        let nest = Nest::new(layouts[0], &layouts);
        Job::new(Kernel(FORMULA, written_out(formula, dtype, inputs.len())), &layouts, &[&nest])
            .with(
                "job.starts",
                (3..7).map(|operand| layouts[operand].start() + nest.shifts[operand]),
            )
            .with("job.strides", nest.loops.iter().flat_map(|(_, strides)| strides[3..].to_vec()))
            .with("job.constants", constants.clone().map(i64::from))
            .run(on, &operands[..=inputs.len()], nest.count().div_ceil(THREADS))?;
    }
    Ok(())
}

fn written_out(formula: &Formula, dtype: DType, inputs: usize) -> String {
    let mut text = format!("alias T = {};\n", wgsl_type(dtype));
    for number in 0..inputs {
        _ = writeln!(text, "@group(0) @binding({}) var<storage> x{number}: array<T>;", number + 3);
    }
    text += "fn formula(at: vec3<i32>, more: vec4<i32>) -> T {\n";
    for (place, &term) in formula.terms.iter().enumerate() {
        let value = match term {
            Term::Input(number) => format!("x{number}[{}]", OFFSETS[number]),
            Term::Old => "out[at.x]".to_owned(),
            Term::Constant(_) if dtype.is_float() => {
                format!("from_bits(job.constants[{place}].x)")
            }
            Term::Constant(_) => format!("job.constants[{place}].xy"),
            Term::Map(op, x) => format!("{}(t{x})", function_for(op, dtype)),
            Term::Zip(op, a, b) => format!("{dtype}_{}(t{a}, t{b})", op.name()),
        };
        _ = writeln!(text, "    let t{place} = {value};");
    }
    text + &format!("    return t{};\n}}", formula.terms.len() - 1)
}
