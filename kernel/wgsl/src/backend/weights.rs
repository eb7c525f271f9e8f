//! Weights that a shader reads at their stored width: see `weights.wgsl`.

use stridewise_layout::{Result, Strided};
use stridewise_tensor::{BlockFormat, ReduceOp};

use super::job::{Job, Kernel, Nest, THREADS};
use super::reduce::reduce_terms;
use super::{Operand, Shaders};

const DEQUANTIZE: &str = include_str!("../shaders/dequantize.wgsl");

/// With more rows of `x`, widening the weights once and multiplying in tiles is quicker.
pub const FEW_ROWS: usize = 8;

/// How a shader gets at some weights.
pub struct Weights {
    /// It declares `weight`, a function of a weight's number.
    pub declaration: String,
    first_half: i64,
}

impl Weights {
    fn new(stored: &Operand, format: Option<BlockFormat>) -> Weights {
        let name = format.map_or(stored.dtype.to_string(), |it| format!("{it:?}").to_lowercase());
        Weights {
            declaration: format!("fn weight(at: u32) -> f32 {{ return {name}_weight(at); }}\n"),
            first_half: stored.layout.start() * stored.dtype.bytes() as i64 / 2,
        }
    }

    pub fn tell(&self, job: Job) -> Job {
        job.with("first_half", [self.first_half])
    }
}

pub fn dequantize(on: &Shaders, format: BlockFormat, operands: &[Operand]) -> Result<()> {
    let (out, weights) = (&operands[0].layout, Weights::new(&operands[1], Some(format)));
    let nest = Nest::new(out, &[out]);
    let job = Job::new(Kernel(DEQUANTIZE, weights.declaration.clone()), &[out], &[&nest]);
    weights.tell(job).run(on, operands, nest.count().div_ceil(THREADS))
}

/// A reduction over the depth, in which a team of threads reads each row of weights.
pub fn linear(on: &Shaders, format: Option<BlockFormat>, operands: &[Operand]) -> Result<()> {
    let [out, stored, x] = [0, 1, 2].map(|slot| &operands[slot]);
    let shape = [out.layout.shape(), &x.layout.shape()[1..]].concat();
    let [outputs, depth] = [shape[1], shape[2]].map(|length| length as i64);
    let spread = |operand: &Operand, strides: [i64; 3], start| {
        Strided::new(&shape, &strides, start).map(|layout| operand.seen_as(layout))
    };
    let operands = [
        spread(out, [outputs, 1, 0], out.layout.start())?,
        spread(stored, [0, depth, 1], 0)?,
        spread(x, [depth, 0, 1], x.layout.start())?,
    ];
    reduce_terms(on, ReduceOp::Sum, operands, Some(&Weights::new(stored, format)))
}
