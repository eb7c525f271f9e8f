//! The project's own chores. Each installs what it needs into Cargo's target folder.

mod bench;
mod checks;
mod cross;
mod fuzz;
mod publish;
mod timings;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::workspace::Workspace;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Check formatting and lints, and run every test
    Test {
        /// Fail, rather than skip a test whose system package cannot be installed
        #[arg(long)]
        no_skips: bool,
    },
    /// Run the notebook and browser tests alone, with arguments for pytest
    Pytest {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Run the slow checks: installations from nothing, stress trials, and the course in full
    ReleaseCheck {
        /// Arguments for pytest
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Compare answers and files with PyTorch's and NumPy's, with arguments for pytest
    PeerCheck {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Time our kernels beside PyTorch's, NumPy's, candle's and ndarray's
    Bench(bench::Options),
    /// Feed each parser, and the stepper, with libFuzzer's inputs
    Fuzz(fuzz::Options),
    /// Pack the command, the visualizer and the prebuilt library as an archive and as wheels
    Dist {
        #[arg(long, value_name = "FOLDER", default_value = "dist")]
        out: PathBuf,
    },
    /// Write the visualizer, the executed lessons, the manual and the API reference as a static site
    Site {
        #[arg(long, value_name = "FOLDER", default_value = "site")]
        out: PathBuf,
    },
}

fn main() -> ExitCode {
    let chore = Chore::parse();
    let outcome = Workspace::open().and_then(|workspace| match chore {
        Chore::Test { no_skips } => checks::all(&workspace, no_skips),
        Chore::Pytest { arguments } => checks::pytest(&workspace, "tests/notebook", &arguments),
        Chore::ReleaseCheck { arguments } => {
            checks::pytest(&workspace, "tests/release", &arguments)
        }
        Chore::PeerCheck { arguments } => checks::peers(&workspace, &arguments),
        Chore::Bench(options) => bench::run_suite(&workspace, &options),
        Chore::Fuzz(options) => fuzz::run_targets(&workspace, &options),
        Chore::Dist { out } => publish::packages(&workspace, &out),
        Chore::Site { out } => publish::site(&workspace, &out),
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
