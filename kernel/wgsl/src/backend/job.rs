//! One dispatch of one of the backend's shaders: its text, its plan, and its grid of workgroups.

use std::hash::{Hash, Hasher};
use std::sync::PoisonError;

use stridewise_layout::{Plan, Result, Strided};
use stridewise_tensor::DType;

use super::{Operand, Shaders};
use crate::link::link;
use crate::{Dispatch, Settings, Shader};

/// The threads in a workgroup of any of our shaders. Every GPU allows as many.
pub const THREADS: u64 = 256;

const LIBRARIES: &[&str] = &[
    include_str!("../shaders/library/plan.wgsl"),
    include_str!("../shaders/library/positions.wgsl"),
    include_str!("../shaders/library/f32.wgsl"),
    include_str!("../shaders/library/i64.wgsl"),
    include_str!("../shaders/library/narrow.wgsl"),
    include_str!("../shaders/library/terms.wgsl"),
    include_str!("../shaders/library/weights.wgsl"),
    include_str!("../shaders/library/tiles.wgsl"),
    include_str!("../shaders/library/heads.wgsl"),
];
/// Two versions of the same functions, without subgroups and with them.
const TEAMWORK: [&str; 2] = [
    include_str!("../shaders/library/tree.wgsl"),
    include_str!("../shaders/library/subgroups.wgsl"),
];

/// A shader's file, and the declarations that say which types and which op it is for.
#[derive(PartialEq, Eq)]
pub struct Kernel(pub &'static str, pub String);

/// This is hashed for each dispatch, so the file is known only by its length.
impl Hash for Kernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.len(), &self.1).hash(state);
    }
}

pub fn wgsl_type(dtype: DType) -> &'static str {
    match dtype {
        DType::Bool
        | DType::U8
        | DType::I8
        | DType::I16
        | DType::I32
        | DType::F16
        | DType::BF16 => "u32",
        DType::I64 => "Long",
        DType::F32 | DType::F64 => "f32",
    }
}

/// Loops over up to seven operands, from the inside out. `plan.wgsl` is told of the first three.
pub struct Nest {
    /// How far from the layouts' own starts the loops begin.
    pub shifts: [i64; 7],
    /// The length of each, and its stride in each operand.
    pub loops: Vec<(usize, [i64; 7])>,
}

impl Nest {
    /// The loops go through `leader` in the order of its storage.
    pub fn new(leader: &Strided, layouts: &[&Strided]) -> Nest {
        // The plan's first operand is the leader, which also fills the places that are left over.
        let layout = |number: usize| *layouts.get(number).unwrap_or(&leader);
        let plan = Plan::<8>::new(std::array::from_fn(|place| layout(place.wrapping_sub(1))));
        let [_, starts @ ..] = plan.first_run().starts;
        let shifts = std::array::from_fn(|number| starts[number] - layout(number).start());
        let loops = plan.loops().rev().map(|(length, [_, strides @ ..])| (length, strides));
        Nest { shifts, loops: loops.collect() }
    }

    /// The loops over only those axes that are `kept`.
    pub fn along(
        leader: &Strided,
        layouts: &[&Strided],
        kept: impl Fn(usize) -> bool,
    ) -> Result<Nest> {
        let only = |layout: &&Strided| super::operand::only(layout, &kept);
        let layouts = layouts.iter().map(only).collect::<Result<Vec<_>>>()?;
        Ok(Nest::new(&only(&leader)?, &Vec::from_iter(&layouts)))
    }

    pub fn count(&self) -> u64 {
        self.loops.iter().map(|&(length, _)| length as u64).product()
    }
}

pub struct Job {
    kernel: Kernel,
    settings: Settings,
    /// Whether its threads work in teams.
    pub has_teams: bool,
}

impl Job {
    /// `nests` has the outer loops over `layouts`, and perhaps inner ones.
    pub fn new(kernel: Kernel, layouts: &[&Strided], nests: &[&Nest]) -> Job {
        let shift = |number: usize| nests.iter().map(|nest| nest.shifts[number]).sum::<i64>();
        let starts =
            layouts.iter().take(3).enumerate().map(|(number, it)| it.start() + shift(number));
        // A loop of one step may have any stride at all, even one that no `i32` holds.
        let numbers = |&(length, strides): &(usize, [i64; 7])| {
            [0, 1, 2]
                .map(|it| if length > 1 { strides[it] } else { 0 })
                .into_iter()
                .chain([length as i64])
        };
        let (outer, inner) = (nests[0], nests[nests.len() - 1]);
        Job { kernel, settings: Settings::new(), has_teams: false }
            .with("plan.starts", starts)
            .with("plan.count", [outer.count() as i64])
            .with("plan.rank", [outer.loops.len() as i64])
            .with("plan.inner_count", [inner.count() as i64])
            .with("plan.inner_rank", [inner.loops.len() as i64])
            .with("plan.loops", nests.iter().flat_map(|nest| &nest.loops).flat_map(numbers))
    }

    /// For a shader that finds its own way, and asks the plan only which workgroup it is.
    pub fn without_plan(kernel: Kernel) -> Job {
        Job::new(kernel, &[], &[&Nest { shifts: [0; 7], loops: Vec::new() }])
    }

    pub fn with_sizes(self, name: &'static str, sizes: impl IntoIterator<Item = usize>) -> Job {
        self.with_floats(name, sizes.into_iter().map(|size| size as f64))
    }

    pub fn with(self, name: &'static str, integers: impl IntoIterator<Item = i64>) -> Job {
        self.with_floats(name, integers.into_iter().map(|integer| integer as f64))
    }

    pub fn with_floats(
        mut self,
        name: &'static str,
        numbers: impl IntoIterator<Item = f64>,
    ) -> Job {
        self.settings.insert(name.into(), numbers.into_iter().collect());
        self
    }

    /// Runs at least so many `groups`. The shader must ignore any beyond them.
    pub fn run<'a>(
        self,
        on: &Shaders,
        operands: impl IntoIterator<Item = &'a Operand>,
        groups: u64,
    ) -> Result<()> {
        let most = u64::from(on.limits.workgroups);
        let z = groups.div_ceil(most * most);
        let y = groups.div_ceil(most * z);
        let workgroups = [groups.div_ceil(y * z), y, z].map(|count| count as u32);
        let Job { kernel, settings, has_teams } =
            self.with("plan.grid", [workgroups[0].into(), y as i64]);
        let windows = Vec::from_iter(operands.into_iter().map(|operand| operand.window.clone()));
        let shader = &shader_for(on, (kernel, has_teams && on.uses_subgroups()))?;
        on.runner.dispatch(&Dispatch {
            shader,
            windows: &windows,
            settings: &settings,
            workgroups,
            is_checked: true,
        })
    }
}

fn shader_for(on: &Shaders, key: (Kernel, bool)) -> Result<Shader> {
    let mut shaders = on.shaders.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(shader) = shaders.get(&key) {
        return Ok(shader.clone());
    }
    let (Kernel(file, declarations), uses_subgroups) = &key;
    let libraries = [&[TEAMWORK[usize::from(*uses_subgroups)]], LIBRARIES].concat();
    let shader = Shader::parse(&link(&format!("{file}\n{declarations}\n"), &libraries))?;
    shaders.insert(key, shader.clone());
    Ok(shader)
}

pub fn layouts_of<const N: usize>(operands: &[Operand; N]) -> [&Strided; N] {
    operands.each_ref().map(|operand| &operand.layout)
}

/// The stride of `axis`, or 0 if nothing ever steps along it.
pub fn stride_along(layout: &Strided, axis: usize) -> i64 {
    if layout.shape()[axis] > 1 { layout.strides()[axis] } else { 0 }
}
