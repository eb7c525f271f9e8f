//! A fused formula becomes one shader, with a line for each term. Its constants are uniforms, so
//! formulas that differ only in those share it.

use std::fmt::Write;

use stridewise_layout::{Result, Strided};
use stridewise_tensor::backend::{Formula, Term};
use stridewise_tensor::{DType, Element};

use super::elementwise::function_for;
use super::job::{Job, Kernel, Nest, THREADS, layouts_of, wgsl_type};
use super::operand::{MOST_INDICES, Piece, pieces};
use super::transfer::halves_of;
use super::{Operand, Shaders};

const FORMULA: &str = include_str!("../shaders/formula.wgsl");
/// The plan has the offsets of the result and two inputs, and `terms.wgsl` those of the others.
pub const OFFSETS: [&str; Formula::MAX_INPUTS] =
    ["at.y", "at.z", "more.x", "more.y", "more.z", "more.w"];

pub fn run(on: &Shaders, formula: &Formula, out: Operand, inputs: &[Operand]) -> Result<()> {
    let (dtype, counted) = (out.dtype, (0..out.layout.rank(), MOST_INDICES));
    let text = Text { formula, dtype, offsets: &OFFSETS, old: "out[at.x]" };
    let declarations = format!(
        "alias T = {};\n{}fn formula(at: vec3<i32>, more: vec4<i32>) -> T {{\n{}}}",
        wgsl_type(dtype),
        bindings("x", 3, inputs.len(), "T"),
        text.body(),
    );
    for Piece { operands, .. } in pieces(&on.limits, all_seven(out, inputs), counted)? {
        let layouts = layouts_of(&operands);
        let nest = Nest::new(layouts[0], &layouts);
        let job = Job::new(Kernel(FORMULA, declarations.clone()), &layouts, &[&nest]);
        text.tell(tell_of_more(job, &layouts, &nest)).run(
            on,
            &operands[..=inputs.len()],
            nest.count().div_ceil(THREADS),
        )?;
    }
    Ok(())
}

/// The result comes first, and also fills the places of inputs that a formula lacks.
pub fn all_seven(out: Operand, inputs: &[Operand]) -> [Operand; 7] {
    std::array::from_fn(|place| inputs.get(place.wrapping_sub(1)).unwrap_or(&out).clone())
}

/// Sets the uniforms of `more_offsets_of`.
pub fn tell_of_more(job: Job, layouts: &[&Strided; 7], nest: &Nest) -> Job {
    job.with("terms.starts", (3..7).map(|operand| layouts[operand].start() + nest.shifts[operand]))
        .with("terms.strides", nest.loops.iter().flat_map(|(_, strides)| strides[3..].to_vec()))
}

/// Declares `count` arrays of `element`, whose names are `prefix` and a number.
pub fn bindings(prefix: &str, first: usize, count: usize, element: &str) -> String {
    (0..count).fold(String::new(), |mut text, number| {
        let binding = first + number;
        _ = writeln!(
            text,
            "@group(0) @binding({binding}) var<storage> {prefix}{number}: array<{element}>;"
        );
        text
    })
}

/// Writes a formula's terms in WGSL.
pub struct Text<'a> {
    pub formula: &'a Formula,
    pub dtype: DType,
    /// An expression for the offset in each input, and one for `Term::Old`.
    pub offsets: &'a [&'a str],
    pub old: &'a str,
}

impl Text<'_> {
    /// The line for one term that is no reduction.
    pub fn line(&self, place: usize) -> String {
        let dtype = self.dtype;
        let value = match self.formula.terms[place] {
            Term::Input(number) => format!("x{number}[{}]", self.offsets[number]),
            Term::Old => self.old.to_owned(),
            Term::Constant(_) if dtype.is_float() => {
                format!("from_bits(terms.constants[{place}].x)")
            }
            Term::Constant(_) => format!("terms.constants[{place}].xy"),
            Term::Map(op, x) => format!("{}(t{x})", function_for(op, dtype)),
            Term::Zip(op, a, b) => format!("{dtype}_{}(t{a}, t{b})", op.name()),
            Term::Reduce(..) => unreachable!("only `rows.rs` takes a reduction, and writes a loop"),
        };
        format!("    let t{place} = {value};\n")
    }

    /// All the lines of a function that returns the last term.
    pub fn body(&self) -> String {
        let count = self.formula.terms.len();
        String::from_iter((0..count).map(|place| self.line(place)))
            + &format!("    return t{};\n", count - 1)
    }

    /// Sets the constants.
    pub fn tell(&self, job: Job) -> Job {
        let constants = self.formula.terms.iter().flat_map(|term| match *term {
            Term::Constant(number) if self.dtype.is_float() => {
                [f32::from_scalar(number).to_bits(), 0, 0, 0]
            }
            Term::Constant(number) => {
                let [low, high] = halves_of(i64::from_scalar(number));
                [low, high, 0, 0]
            }
            Term::Input(_) | Term::Old | Term::Map(..) | Term::Zip(..) | Term::Reduce(..) => [0; 4],
        });
        job.with("terms.constants", constants.map(i64::from))
    }
}
