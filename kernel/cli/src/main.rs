//! The `stridewise` command.

mod home;
#[cfg(feature = "lab")]
mod lab;
mod material;
mod setup;
mod viz;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::home::Home;

/// Learn how tensors really work.
#[derive(Parser)]
#[command(name = "stridewise", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(feature = "lab")]
    #[command(flatten)]
    Notebook(lab::Command),
    /// Open the visualizer in a browser, without Jupyter
    Viz(Serving),
}

#[derive(Args)]
struct Serving {
    /// Print the address instead of opening it
    #[arg(long)]
    no_browser: bool,
    /// Listen on this port of 127.0.0.1 [default: a free one]
    #[arg(long)]
    port: Option<u16>,
}

impl Serving {
    fn busy(port: u16) -> String {
        format!("cannot listen on port {port}; choose another with --port")
    }
}

fn main() -> ExitCode {
    #[cfg(feature = "lab")]
    stridewise_jupyter::runtime_hook();
    match run(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    let home = Home::find()?;
    match command {
        #[cfg(feature = "lab")]
        Command::Notebook(command) => command.run(&home),
        Command::Viz(serving) => viz::serve(&home, &serving),
    }
}
