//! Kernels in which each result comes from one element of each operand.

use stridewise_layout::{Result, Strided};
use stridewise_tensor::{DType, MapOp, ZipOp};

use super::job::{Job, Kernel, Nest, THREADS, layouts_of, wgsl_type};
use super::operand::{MOST_INDICES, Piece, pieces};
use super::{Operand, Shaders, narrow};

const MAP: &str = include_str!("../shaders/map.wgsl");
const ZIP: &str = include_str!("../shaders/zip.wgsl");
const UPDATE: &str = include_str!("../shaders/update.wgsl");
const TRANSPOSE: &str = include_str!("../shaders/transpose.wgsl");

const TILE: usize = 32;
/// Below this, vectors would save less time than their shader takes to compile.
const WORTH_VECTORS: u64 = 1 << 12;

/// What a shader does to each element.
struct Rule<'a> {
    file: &'static str,
    /// A WGSL expression in `a` and perhaps `b`.
    formula: &'a str,
    /// A uniform that it may use.
    factor: Option<f64>,
}

pub fn map(on: &Shaders, op: MapOp, operands: [Operand; 2]) -> Result<()> {
    map_by(on, &format!("{}(a)", function_for(op, operands[0].dtype)), operands)
}

/// Most ops leave an integer as it is.
pub fn function_for(op: MapOp, dtype: DType) -> String {
    let changes = dtype == DType::F32 || matches!(op, MapOp::Neg | MapOp::Relu | MapOp::Abs);
    if changes { format!("{dtype}_{}", op.name()) } else { String::new() }
}

pub fn copy(on: &Shaders, operands: [Operand; 2]) -> Result<()> {
    match operands.each_ref().map(|operand| operand.dtype) {
        dtypes if dtypes.into_iter().any(narrow::is_narrow) => narrow::copy(on, operands),
        [to, from] if to == from => map_by(on, "a", operands),
        [to, from] => map_by(on, &format!("{from}_to_{to}(a)"), operands),
    }
}

pub fn map_by(on: &Shaders, formula: &str, operands: [Operand; 2]) -> Result<()> {
    Rule { file: MAP, formula, factor: None }.apply(on, operands)
}

pub fn zip(on: &Shaders, op: ZipOp, operands: [Operand; 3]) -> Result<()> {
    Rule { file: ZIP, formula: &call_of(op, operands[0].dtype), factor: None }.apply(on, operands)
}

pub fn update(on: &Shaders, op: ZipOp, operands: [Operand; 2]) -> Result<()> {
    Rule { file: UPDATE, formula: &call_of(op, operands[0].dtype), factor: None }
        .apply(on, operands)
}

pub fn add_scaled(on: &Shaders, factor: f64, operands: [Operand; 2]) -> Result<()> {
    Rule { file: UPDATE, formula: "a + factor * b", factor: Some(factor) }.apply(on, operands)
}

pub fn call_of(op: ZipOp, dtype: DType) -> String {
    format!("{dtype}_{}(a, b)", op.name())
}

impl Rule<'_> {
    fn apply<const N: usize>(&self, on: &Shaders, operands: [Operand; N]) -> Result<()> {
        let counted = (0..operands[0].layout.rank(), MOST_INDICES);
        for Piece { operands, .. } in pieces(&on.limits, operands, counted)? {
            let (layouts, types) = (layouts_of(&operands), [0, 1].map(|n| operands[n].dtype));
            let mut nest = Nest::new(layouts[0], &layouts);
            if let Some(turn) = loop_to_turn(&nest).filter(|_| self.file == MAP) {
                transpose(on, Kernel(TRANSPOSE, self.declared(types)), &operands, nest, turn)?;
                continue;
            }
            let vectors = (types == [DType::F32; 2]).then(|| in_vectors(layouts, &nest)).flatten();
            let job = match &vectors {
                Some(layouts) => {
                    nest = Nest::new(&layouts[0], &layouts.each_ref());
                    Job::new(
                        Kernel(self.file, self.declared_for_vectors()),
                        &layouts.each_ref(),
                        &[&nest],
                    )
                }
                None => Job::new(Kernel(self.file, self.declared(types)), &layouts, &[&nest]),
            };
            job.with_floats("factor", self.factor).run(
                on,
                &operands,
                nest.count().div_ceil(THREADS),
            )?;
        }
        Ok(())
    }

    fn arguments(&self, each: impl Fn(&str) -> String) -> String {
        if self.file == MAP { each("a") } else { each("a") + ", " + &each("b") }
    }

    /// The formula as a function called `name`.
    fn function(&self, name: &str, [to, from]: [&str; 2]) -> String {
        let uniform =
            self.factor.map_or("", |_| "@group(0) @binding(3) var<uniform> factor: f32;\n");
        let parameters = self.arguments(|argument| format!("{argument}: {from}"));
        format!("{uniform}fn {name}({parameters}) -> {to} {{ return {}; }}", self.formula)
    }

    fn declared(&self, types: [DType; 2]) -> String {
        let [to, from] = types.map(wgsl_type);
        format!("alias Out = {to};\nalias In = {from};\n{}", self.function("op", ["Out", "In"]))
    }

    fn declared_for_vectors(&self) -> String {
        let lanes = ["x", "y", "z", "w"].map(|lane| self.arguments(|it| format!("{it}.{lane}")));
        format!(
            "alias Out = vec4<f32>;\nalias In = Out;\n{}\nfn op({}) -> Out {{ return Out(lane({})); }}",
            self.function("lane", ["f32"; 2]),
            self.arguments(|argument| format!("{argument}: In")),
            lanes.join("), lane(")
        )
    }
}

/// The same layouts with four numbers to an element, if every run is made of whole, aligned fours.
/// A thread then has 16 bytes on their way at once, and a GPU needs that to reach its bandwidth.
fn in_vectors<const N: usize>(layouts: [&Strided; N], nest: &Nest) -> Option<[Strided; N]> {
    let (&(length, strides), outer) = nest.loops.split_first()?;
    let is_forward =
        layouts.iter().all(|layout| layout.strides().iter().all(|&stride| stride >= 0));
    if nest.count() < WORTH_VECTORS || length % 4 != 0 || strides != [1; 7] || !is_forward {
        return None;
    }
    let quarter = |number: i64| (number % 4 == 0).then_some(number / 4);
    let shape = Vec::from_iter([length / 4].into_iter().chain(outer.iter().map(|it| it.0)));
    let vectors = |operand: usize| {
        let strides = [Some(1)].into_iter().chain(outer.iter().map(|it| quarter(it.1[operand])));
        let strides = strides.collect::<Option<Vec<_>>>()?;
        Strided::new(&shape, &strides, quarter(layouts[operand].start())?).ok()
    };
    (0..N).map(vectors).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The loop along which the source runs, if the target runs along another and both fill half a tile.
fn loop_to_turn(nest: &Nest) -> Option<usize> {
    let moving = nest.loops.iter().enumerate().filter(|(_, (_, strides))| strides[1] != 0);
    let (turn, &(length, _)) = moving.min_by_key(|(_, (_, strides))| strides[1].abs())?;
    let (rows, [_, stride, ..]) = nest.loops[0];
    (turn > 0 && stride != 0 && length.min(rows) >= TILE / 2).then_some(turn)
}

fn transpose(
    on: &Shaders,
    kernel: Kernel,
    operands: &[Operand],
    mut nest: Nest,
    turn: usize,
) -> Result<()> {
    let (across, down) = (nest.loops.remove(turn), nest.loops.remove(0));
    if nest.loops.is_empty() {
        nest.loops.push((1, [0; 7]));
    }
    let tiles = [down.0, across.0].map(|length| length.div_ceil(TILE) as i64);
    Job::new(kernel, &[&operands[0].layout, &operands[1].layout], &[&nest])
        .with("job.shape", [down.0 as i64, across.0 as i64])
        .with("job.tiles", tiles)
        .with("job.out_strides", [down.1[0], across.1[0]])
        .with("job.x_strides", [down.1[1], across.1[1]])
        .run(on, operands, nest.count() * (tiles[0] * tiles[1]) as u64)
}
