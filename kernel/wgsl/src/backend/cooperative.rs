//! Products of `f16` on a GPU's matrix instructions.

use stridewise_layout::Result;

use super::job::{Job, Kernel};
use super::{Operand, Shaders};

const COOPERATIVE: &str = include_str!("../shaders/matmul_cooperative.wgsl");

/// The result comes first among the `operands`. All are row-major, and are made of whole blocks.
pub fn multiply(on: &Shaders, operands: &[Operand]) -> Result<()> {
    let (side, threads) = (on.limits.matrix_side, (4 * on.limits.subgroup_size).min(256));
    let matrix = format!("coop_mat{side}x{side}");
    let declarations = format!(
        "const SIDE = {side}u;\nconst THREADS = {threads};\nalias Left = {matrix}<f16, A>;\n\
         alias Right = {matrix}<f16, B>;\nalias Sums = {matrix}<f32, C>;"
    );
    let (out, depth) = (operands[0].layout.shape(), operands[1].layout.shape()[1]);
    let groups = out.iter().map(|&length| length.div_ceil(8 * side as usize) as u64).product();
    Job::without_plan(Kernel(COOPERATIVE, declarations))
        .with("job.starts", operands.iter().map(|operand| operand.layout.start()))
        .with_sizes("job.rows", [out[0]])
        .with_sizes("job.depth", [depth])
        .with_sizes("job.columns", [out[1]])
        .run(on, operands, groups)
}
