//! One sum, `relu(a * b + a)`, at the three levels that frameworks offer.

use std::time::Instant;

use stridewise::backend::Kernel;
use stridewise::prelude::*;
use stridewise::{Result, allocations};

const SHAPE: [usize; 2] = [2048, 2048];
const RUNS: u32 = 50;

/// Each op checks its operands, and makes a new tensor.
fn eager([a, b]: [&Tensor; 2]) -> Tensor {
    (a * b + a).relu()
}

/// The caller owns all memory, and sees to it that shapes fit and that no output is an input too.
fn explicit([a, b]: [&Tensor; 2], [out, spare]: [&Tensor; 2]) -> Result<Tensor> {
    Kernel::Zip(ZipOp::Mul).write(out.into(), &[a.into(), b.into()])?;
    Kernel::Zip(ZipOp::Add).write(spare.into(), &[out.into(), a.into()])?;
    Kernel::Map(MapOp::Relu).write(out.into(), &[spare.into()])?;
    Ok(out.clone())
}

fn main() -> Result<()> {
    let inputs = [&Tensor::randn(SHAPE), &Tensor::randn(SHAPE)];
    let buffers = [&Tensor::zeros(SHAPE), &Tensor::zeros(SHAPE)];
    // The eager code, from which the compiler works out the kernels and the memory.
    let mut compiled = compile(eager, [&SHAPE, &SHAPE]);
    println!("{compiled}\n");

    let levels: [(&str, &mut dyn FnMut() -> Result<Tensor>); 3] = [
        ("eager", &mut || Ok(eager(inputs))),
        ("explicit", &mut || explicit(inputs, buffers)),
        ("compiled", &mut || Ok(compiled.run(inputs))),
    ];
    println!("{:8}{:>13}{:>8}", "per run", "allocations", "ms");
    for (name, level) in levels {
        assert!(level()?.allclose(&eager(inputs), 1e-6));
        let (before, start) = (allocations(), Instant::now());
        (0..RUNS).try_for_each(|_| level().map(drop))?;
        let (made, time) = (allocations() - before, start.elapsed() / RUNS);
        println!("{name:8}{:13}{:8.2}", made as f64 / f64::from(RUNS), time.as_secs_f64() * 1e3);
    }
    Ok(())
}
