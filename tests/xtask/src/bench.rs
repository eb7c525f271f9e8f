//! The timings in `docs/performance.md`. PyTorch is installed for these alone.

use anyhow::Result;

use crate::workshop::{Workshop, run};

pub fn run_all(workshop: &Workshop) -> Result<()> {
    workshop.set_up()?;
    workshop.cargo("build --locked --release --example fashion_mnist")?;
    let python = workshop.python_with_peers()?;
    let bench = |script: &str| {
        let mut command = workshop.command(&python, script);
        command.env("PYTHONPATH", "tests");
        command
    };
    run(&mut bench("tests/bench/latency.py"))?;
    run(bench("tests/bench/epoch.py").arg(workshop.built("examples/fashion_mnist")))
}
