//! Times each rung of the three ladders on this machine, and asks the cache model why they differ.

use stridewise::prelude::*;

fn main() -> stridewise::Result<()> {
    println!("{}\n", Timings::measure(Rung::MATMUL, 1024, 128)?);
    println!("{}\n", Timings::measure(Rung::ATTENTION, 1024, 96)?);
    let cache = Cache::typical();
    for side in [2048, 2049] {
        println!("{}\n", Timings::measure(Rung::TRANSPOSE, side.into(), 8)?);
        println!("{}\n", cache.explain_stride(side.into(), 4, side));
    }
    for rung in Rung::TRANSPOSE {
        let trace = rung.trace(512, 8)?;
        println!("{rung}, 512 × 512: {trace:?}\n{}\n", cache.replay(&trace));
    }
    for rung in [Rung::Packed, Rung::Microkernel, Rung::MatrixInstruction] {
        println!("{rung}, 48 × 48: {:?}", rung.trace(48, 8)?);
    }
    Ok(())
}
