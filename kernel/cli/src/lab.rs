//! The commands around Jupyter.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Subcommand;
use serde_json::json;
use stridewise::nn::data::FashionMnist;

use crate::Serving;
use crate::home::Home;
use crate::setup::{Steps, jupyterlab, kernel, toolchain, visualizer};

#[derive(Subcommand)]
pub enum Command {
    /// Set everything up, and open the course in JupyterLab
    Lab {
        #[command(flatten)]
        serving: Serving,
        /// The folder for your lessons [default: stridewise-course in your home folder]
        #[arg(long, value_name = "FOLDER")]
        course: Option<PathBuf>,
    },
    /// Install the kernel and fetch the data, without starting JupyterLab
    Setup {
        /// Print where things are, as JSON
        #[arg(long)]
        json: bool,
    },
    /// Run as a kernel. Jupyter does this.
    #[command(hide = true)]
    Kernel { connection_file: PathBuf },
    /// Compile the library for cells. Set-up does this.
    #[command(hide = true)]
    Prebuild,
}

impl Command {
    pub fn run(self, home: &Home) -> Result<()> {
        match self {
            Command::Lab { serving, course } => lab(home, &serving, course),
            Command::Setup { json } => {
                let installed = set_up(home, &mut Steps::new(SET_UP_STEPS))?;
                if json {
                    let Installed { jupyter_lab, kernel_spec, data } = installed;
                    let wasm_path = toolchain::wasm_path(home)?.to_string_lossy().into_owned();
                    let places = json!({
                        "jupyter_lab": jupyter_lab,
                        "kernel_spec": kernel_spec,
                        "data": data,
                        "built": home.versioned,
                        "wasm_path": wasm_path,
                    });
                    println!("{places:#}");
                }
                Ok(())
            }
            Command::Kernel { connection_file } => {
                stridewise_jupyter::serve(&connection_file, kernel::library(home), home.course()?)
            }
            Command::Prebuild => stridewise_jupyter::prebuild(&kernel::library(home)),
        }
    }
}

const SET_UP_STEPS: usize = 6;

struct Installed {
    jupyter_lab: PathBuf,
    kernel_spec: PathBuf,
    data: Option<PathBuf>,
}

fn set_up(home: &Home, steps: &mut Steps) -> Result<Installed> {
    let course = home.course()?;
    let _lock = home.lock()?;
    let jupyter_lab = steps.run("Getting JupyterLab", || jupyterlab::provide(home))?;
    let data = steps.run("Getting Fashion-MNIST", || {
        // The other lessons work without it, so its absence stops nothing.
        Ok(FashionMnist::locate().inspect_err(|error| eprintln!("warning: {error}")).ok())
    })?;
    steps.run("Building the visualizer (a few minutes, the first time)", || {
        visualizer::build(home)
    })?;
    steps.run("Compiling the library for notebooks", || kernel::prebuild(home))?;
    steps.run("Compiling the checks of the exercises", || course.prepare())?;
    let kernel_spec =
        steps.run("Registering the kernel with Jupyter", || kernel::register(home))?;
    Ok(Installed { jupyter_lab, kernel_spec, data })
}

fn lab(home: &Home, serving: &Serving, course: Option<PathBuf>) -> Result<()> {
    let course = course.or_else(|| Some(dirs::home_dir()?.join("stridewise-course")));
    let course =
        std::path::absolute(course.context("there is no home folder: choose one with --course")?)?;
    // Better to learn of a busy port now than after minutes of set-up.
    if let Some(port) = serving.port {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| Serving::busy(port))?;
    }
    let mut steps = Steps::new(SET_UP_STEPS + 1);
    let title = format!("Putting the lessons in {}", course.display());
    let first_lesson = steps.run(&title, || home.course()?.fill(&course))?;
    let installed = set_up(home, &mut steps)?;
    eprintln!("Starting JupyterLab. Press Ctrl+C twice to stop it.");
    launch(&installed, &course, &first_lesson, serving)
}

fn launch(
    installed: &Installed,
    course: &Path,
    first_lesson: &str,
    serving: &Serving,
) -> Result<()> {
    let mut jupyter = std::process::Command::new(&installed.jupyter_lab);
    jupyter.current_dir(course).args([
        "--ip=127.0.0.1",
        "--allow-root",
        "--ServerApp.root_dir=.",
        &format!("--LabApp.default_url=/lab/tree/{first_lesson}"),
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]);
    // Kernels run in the course folder, where a relative STRIDEWISE_DATA would point elsewhere.
    if let Some(data) = &installed.data {
        jupyter.env("STRIDEWISE_DATA", std::path::absolute(data)?);
    }
    if let Some(port) = serving.port {
        jupyter.args([&format!("--port={port}"), "--ServerApp.port_retries=0"]);
    }
    jupyter.args(serving.no_browser.then_some("--no-browser"));
    become_program(jupyter).with_context(|| format!("running {}", installed.jupyter_lab.display()))
}

/// Hands this process over, so that Ctrl+C and `kill` reach JupyterLab itself.
#[cfg(unix)]
fn become_program(mut program: std::process::Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(&mut program).into())
}

/// Waits, and leaves Ctrl+C to JupyterLab, which shares the console.
#[cfg(not(unix))]
fn become_program(mut program: std::process::Command) -> Result<()> {
    ctrlc::set_handler(|| {})?;
    anyhow::ensure!(program.status()?.success(), "it stopped with an error");
    Ok(())
}
