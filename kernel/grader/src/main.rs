//! The course's commands alone. A Gradescope bundle builds this, since it needs no evcxr or wgpu.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use stridewise_grader::{Command, Material};

#[derive(Parser)]
struct Cli {
    /// The workspace that this was built from
    workspace: PathBuf,
    /// Where the judge is compiled to
    built: PathBuf,
    /// Without one, the judge is compiled and no more
    #[command(subcommand)]
    command: Option<Command>,
}

fn main() -> Result<ExitCode> {
    let Cli { workspace, built, command } = Cli::parse();
    let (workspace, built) = (std::path::absolute(workspace)?, std::path::absolute(built)?);
    let material = Material { lessons: workspace.join("lessons"), workspace, built };
    match command {
        Some(command) => command.run(&material),
        None => material.prepare().map(|()| ExitCode::SUCCESS),
    }
}
