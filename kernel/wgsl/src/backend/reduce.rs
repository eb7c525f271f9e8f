//! Reductions. The result is stretched to the shape of the input, so a stride of 0 marks a reduced axis.

use std::ops::Range;

use stridewise_layout::{Result, Strided};
use stridewise_tensor::backend::Buffer;
use stridewise_tensor::{DType, ReduceOp};

use super::elementwise::{call_of, copy, update};
use super::job::{Job, Kernel, Nest, THREADS, layouts_of, wgsl_type};
use super::operand::{MOST_INDICES, Piece, only, pieces};
use super::transfer::{bytes_of, upload};
use super::weights::Weights;
use super::{Operand, Shaders};

const REDUCE: &str = include_str!("../shaders/reduce.wgsl");

/// With fewer workgroups than this, a large GPU has idle cores.
pub const BUSY_GROUPS: u64 = 1024;
/// How many numbers one thread reduces. Fewer are not worth a second dispatch, and more lose digits.
const SHARE: Range<u64> = 32..2048;

pub fn reduce(on: &Shaders, op: ReduceOp, [out, x]: [Operand; 2]) -> Result<()> {
    match x.layout.is_empty() {
        true => fill_with_identity(on, op, out),
        false => reduce_stretched(on, op, [out.stretched(x.layout.shape())?, x]),
    }
}

pub fn fill_with_identity(on: &Shaders, op: ReduceOp, out: Operand) -> Result<()> {
    let identity = match out.dtype.is_float() {
        false => Buffer::new(vec![op.identity::<i64>()]),
        true => Buffer::new(vec![op.identity::<f32>()]),
    };
    let everywhere = Strided::row_major(&[])?.broadcast_to(out.layout.shape())?;
    let identity = Operand::new(&upload(on, identity)?, everywhere, out.dtype);
    copy(on, [out, identity])
}

/// Reduces the second operand into the first, or the products of the second and the third.
pub fn reduce_stretched<const N: usize>(
    on: &Shaders,
    op: ReduceOp,
    operands: [Operand; N],
) -> Result<()> {
    reduce_terms(on, op, operands, None)
}

/// The same, where the second operand may be `weights`, whose layout then counts them as floats.
pub fn reduce_terms<const N: usize>(
    on: &Shaders,
    op: ReduceOp,
    operands: [Operand; N],
    weights: Option<&Weights>,
) -> Result<()> {
    let counted = (0..operands[0].layout.rank(), MOST_INDICES);
    in_pieces(on, op, operands, counted, |operands| {
        let (out, layouts) = (&operands[0], layouts_of(&operands));
        let is_kept = |axis: usize| out.layout.strides()[axis] != 0;
        // Threads follow whichever input is the larger.
        let size = |layout: &&&Strided| distinct(layout).map_or(0, |it| it.count());
        let leader = layouts[1..].iter().max_by_key(size).expect("a reduction has an input");
        let kept = Nest::along(leader, &layouts, is_kept)?;
        let reduced = Nest::along(leader, &layouts, |axis| !is_kept(axis))?;
        let operand = layouts.iter().rposition(|it| it == leader).unwrap_or(1);
        let teams = Teams::new(&kept, &reduced, operand);

        let groups = teams.groups(&kept);
        let wanted = BUSY_GROUPS.div_ceil(groups).min(reduced.count() / (teams.size * SHARE.start));
        let slices = wanted.max(reduced.count().div_ceil(teams.size * SHARE.end));
        let slices = slices.min(4 * on.limits.window_words / (kept.count() * bytes_of(out.dtype)));
        in_slices(on, op, &operands, slices, |operands| {
            let layouts = layouts_of(operands);
            let kept = Nest::along(leader, &layouts, is_kept)?;
            let job = Job::new(kernel::<N>(op, out.dtype, weights), &layouts, &[&kept, &reduced]);
            let job = weights.into_iter().fold(job, |job, weights| weights.tell(job));
            let job = teams.tell(job).with("job.groups", [groups as i64]);
            job.with("job.slices", [slices as i64]).run(on, operands, groups * slices)
        })
    })
}

/// A WGSL expression for the float with which a reduction starts.
pub fn identity_of(op: ReduceOp) -> &'static str {
    match op {
        ReduceOp::Max => "f32_neg(infinity())",
        ReduceOp::Min => "infinity()",
        ReduceOp::Prod => "1",
        ReduceOp::Sum => "0",
    }
}

fn kernel<const N: usize>(op: ReduceOp, dtype: DType, weights: Option<&Weights>) -> Kernel {
    let identity = identity_of(op);
    let identity = if dtype == DType::I64 { &format!("f32_to_i64({identity})") } else { identity };
    let (stored, declaration, x) = match weights {
        Some(weights) => ("u32", &weights.declaration[..], "weight(u32(at.y))"),
        None => ("T", "", "x[at.y]"),
    };
    let (binding, term) = match N {
        2 => ("", x.to_owned()),
        _ => (
            "\n@group(0) @binding(5) var<storage> y: array<T>;",
            format!("{dtype}_mul({x}, y[at.z])"),
        ),
    };
    let (element, call) = (wgsl_type(dtype), call_of(op.step(), dtype));
    let declarations = format!(
        "alias T = {element};\nalias Stored = {stored};{binding}\n{declaration}\
         fn identity() -> T {{ return {identity}; }}\n\
         fn term(at: vec3<i32>) -> T {{ return {term}; }}\n\
         fn op(a: T, b: T) -> T {{ return {call}; }}"
    );
    Kernel(REDUCE, declarations)
}

/// Each element of a stretched layout, once.
fn distinct(layout: &Strided) -> Result<Strided> {
    only(layout, |axis| layout.strides()[axis] != 0)
}

/// Runs `kernel` on each piece. One that goes on with a reduction gets a result of its own, which is
/// then reduced into that of the earlier ones.
pub fn in_pieces<const N: usize>(
    on: &Shaders,
    op: ReduceOp,
    operands: [Operand; N],
    counted: (Range<usize>, u64),
    kernel: impl Fn([Operand; N]) -> Result<()>,
) -> Result<()> {
    for Piece { corner, mut operands } in pieces(&on.limits, operands, counted)? {
        let strides = operands[0].layout.strides();
        if corner.iter().zip(strides).all(|(&first, &stride)| first == 0 || stride != 0) {
            kernel(operands)?;
            continue;
        }
        let out = operands[0].seen_as(distinct(&operands[0].layout)?);
        let partial = Operand::scratch(on, out.dtype, out.layout.shape())?;
        operands[0] = stretched_like(&partial, &operands[0].layout)?;
        kernel(operands)?;
        update(on, op.step(), [out, partial])?;
    }
    Ok(())
}

/// Runs a `kernel` that writes one result for each of so many `slices`, and reduces those.
pub fn in_slices<const N: usize>(
    on: &Shaders,
    op: ReduceOp,
    operands: &[Operand; N],
    slices: u64,
    kernel: impl FnOnce(&[Operand; N]) -> Result<()>,
) -> Result<()> {
    if slices == 1 {
        return kernel(operands);
    }
    let out = operands[0].seen_as(distinct(&operands[0].layout)?);
    let partial =
        Operand::scratch(on, out.dtype, &[&[slices as usize], out.layout.shape()].concat())?;
    let mut sliced = operands.clone();
    sliced[0] = stretched_like(
        &partial.seen_as(Strided::row_major(out.layout.shape())?),
        &operands[0].layout,
    )?;
    kernel(&sliced)?;
    reduce(on, op, [out, partial])
}

/// `scratch`, stretched along just the axes that `out` is.
fn stretched_like(scratch: &Operand, out: &Strided) -> Result<Operand> {
    let strides = scratch.layout.strides().iter().zip(out.strides());
    let strides = Vec::from_iter(strides.map(|(&own, &its)| if its == 0 { 0 } else { own }));
    Ok(scratch.seen_as(Strided::new(out.shape(), &strides, 0)?))
}

/// How the threads of a workgroup share its results: see `plan.wgsl`.
pub struct Teams {
    pub size: u64,
    gap: u64,
}

impl Teams {
    /// Seats neighbouring threads along whichever nest has the shorter stride in `operand`.
    pub fn new(kept: &Nest, reduced: &Nest, operand: usize) -> Teams {
        let stride = |nest: &Nest| match nest.loops[0] {
            (1, _) => u64::MAX,
            // A stride of 0 wraps round, and so counts as the longest.
            (_, strides) => strides[operand].unsigned_abs().wrapping_sub(1),
        };
        let most = reduced.count().div_ceil(4).next_power_of_two();
        if stride(reduced) <= stride(kept) {
            return Teams { size: most.min(THREADS), gap: 1 };
        }
        let size = most.min(THREADS / kept.count().next_power_of_two().min(32));
        Teams { size, gap: THREADS / size }
    }

    pub fn groups(&self, kept: &Nest) -> u64 {
        kept.count().div_ceil(THREADS / self.size)
    }

    pub fn tell(&self, mut job: Job) -> Job {
        job.has_teams = true;
        job.with("teams.size", [self.size as i64]).with("teams.gap", [self.gap as i64])
    }
}
