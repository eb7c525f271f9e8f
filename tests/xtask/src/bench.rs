//! The timings in `docs/performance.md`. The peers are installed and compiled for these alone.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::workspace::{Workspace, run};

#[derive(Args)]
pub struct Options {
    /// What to time
    #[arg(long, value_enum, default_value_t = Suite::Goals)]
    suite: Suite,
    /// Whose kernels to time. A GPU has goals of its own and no other suite, and is tested first
    #[arg(long, value_enum, default_value_t = Device::Cpu, conflicts_with = "suite")]
    device: Device,
    /// Print the kernels' times in milliseconds, by work and by library
    #[arg(long)]
    json: bool,
    /// Time only these kernels, such as matmul
    names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Device {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// The kernels, training runs and compiled functions that have a goal
    Goals,
    /// The compiled functions alone, which need no peer
    Compiled,
    /// The same kernels on sizes that they were not tuned for
    OtherSizes,
    /// Tokens a second from GPT-2
    Gpt2,
    /// Tokens a second from SmolLM2 in 8 bits, beside conda-forge's llama.cpp or $LLAMA_COMPLETION
    Llama,
    /// Peak memory in training
    Memory,
    /// How long a notebook's user waits, and an epoch there beside the program's
    Notebook,
}

pub fn run_suite(workspace: &Workspace, options: &Options) -> Result<()> {
    let script = |name: &str| -> Result<Command> {
        let python = workspace.python_with_peers()?;
        let mut command = workspace.command(&python, &format!("tests/bench/{name}.py"));
        command.env("PYTHONPATH", "tests");
        Ok(command)
    };
    let ours = || -> Result<PathBuf> {
        workspace.cargo("build --locked --release -p bench-ours")?;
        Ok(workspace.built("bench-ours"))
    };
    let example = |name: &str| -> Result<PathBuf> {
        workspace.cargo(&format!("build --locked --release --example {name}"))?;
        Ok(workspace.built(&format!("examples/{name}")))
    };
    let compiled = || run(&mut workspace.command(ours()?, "compiled"));
    match options.suite {
        Suite::Goals if options.device == Device::Gpu => {
            if options.names.is_empty() && !options.json {
                workspace.cargo("test --locked -p stridewise-gpu -p stridewise-compile")?;
            }
            let mut gpu = script("gpu")?;
            run(gpu.arg(ours()?).args(&options.names).args(options.json.then_some("--json")))
        }
        Suite::Goals | Suite::OtherSizes => {
            let mut kernels = script("kernels")?;
            kernels.arg(ours()?).arg(build_peers(workspace)?);
            kernels.args(&options.names).args(options.json.then_some("--json"));
            run(kernels.args((options.suite == Suite::OtherSizes).then_some("--other-sizes")))?;
            if options.suite == Suite::Goals && options.names.is_empty() && !options.json {
                println!();
                compiled()?;
            }
            Ok(())
        }
        Suite::Compiled => compiled(),
        Suite::Gpt2 => run(script("gpt2")?.arg(example("gpt2")?)),
        Suite::Llama => {
            let peer = match std::env::var_os("LLAMA_COMPLETION") {
                Some(own) => own.into(),
                None => workspace.conda_package("llama.cpp")?.join("bin/llama-completion"),
            };
            run(script("llama")?.arg(example("llama")?).arg(peer))
        }
        Suite::Memory => {
            let programs = [ours()?, example("fashion_mnist")?, example("fashion_cnn")?];
            run(script("memory")?.args(programs))
        }
        Suite::Notebook => {
            workspace.set_up()?;
            run(script("notebook")?.arg(example("fashion_mnist")?))
        }
    }
}

/// candle and ndarray choose some of their SIMD when they are compiled, so they get this very
/// processor as their target. We do not.
fn build_peers(workspace: &Workspace) -> Result<PathBuf> {
    let folder = workspace.folder("peers-rust");
    let arguments = "build --locked --release --manifest-path tests/bench/peers/Cargo.toml";
    let mut cargo = workspace.command("cargo", arguments);
    run(cargo.env("CARGO_TARGET_DIR", &folder).env("RUSTFLAGS", "-C target-cpu=native"))?;
    Ok(folder.join("release/bench-peers").with_extension(std::env::consts::EXE_EXTENSION))
}
