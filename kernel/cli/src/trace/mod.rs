//! `stridewise trace`: runs a program in the user's own Python, and reports its copies.

mod for_python;
mod visualizer;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use clap::Args;
use stridewise::figure::Figure;
use stridewise::layout::in_bytes;
use stridewise_watch::{Record, Report};

pub use self::for_python::Question;
use crate::material::PYTHON;
use crate::streams;

/// Puts the package on the path for just as long as it takes to import it.
const START: &str = "import sys
if sys.version_info < (3, 9): sys.exit('error: tracing needs Python 3.9 or later, not ' + sys.version.split()[0])
sys.path.insert(0, sys.argv.pop(1)); import stridewise.run; del sys.path[0]; stridewise.run.main()";

#[derive(Args)]
pub struct Request {
    /// The Python that has your PyTorch [default: python3]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// Answer in JSON. What the script prints then goes to standard error
    #[arg(long)]
    json: bool,
    /// Also write the report as one page, with its figure
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// End with status 1 if more than this is copied, such as 4096, 10MB or 1.5GiB
    #[arg(long, value_name = "BYTES")]
    budget: Option<ByteSize>,
    /// A Python file, or - to read standard input
    script: PathBuf,
    /// The script's own arguments. After --, even those above are passed on
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Request {
    pub fn run(&self) -> Result<ExitCode> {
        let script = self.script.display();
        ensure!(
            self.script == Path::new("-") || self.script.is_file(),
            "there is no file {script}"
        );
        if let Some(page) = &self.html {
            check_page(page)?;
        }
        let (status, record) = self.record()?;
        let Some(record) = record else {
            return Ok(exit_code(status).unwrap_or(ExitCode::from(u8::from(self.budget.is_some()))));
        };
        let report = record.report();
        match self.json {
            true => streams::answer_in_json(&report)?,
            false => streams::answer(&format!("\n{report}"))?,
        }
        if let Some(page) = &self.html {
            self.write_page(page, &record, &report)?;
        }
        let excess = self.budget.filter(|budget| report.bytes > budget.0);
        if let Some(ByteSize(budget)) = excess {
            streams::remark(format!(
                "error: {} bytes were copied ({}), and the budget is {budget}",
                report.bytes,
                in_bytes(report.bytes.into())
            ));
        }
        Ok(exit_code(status).unwrap_or(ExitCode::from(u8::from(excess.is_some()))))
    }

    /// Runs the script. If it leaves no record, this says why.
    fn record(&self) -> Result<(ExitStatus, Option<Record>)> {
        let folder = tempfile::tempdir()?;
        PYTHON.unpack(folder.path())?;
        let usual = if cfg!(windows) { "python" } else { "python3" };
        let (python, file) =
            (self.python.clone().unwrap_or(usual.into()), folder.path().join("record.json"));
        let mut command = Command::new(&python);
        command.args(["-c", START]).arg(folder.path().join("python")).arg(&file);
        command.arg(&self.script).args(&self.arguments);
        command.env("STRIDEWISE_COMMAND", std::env::current_exe()?);
        if self.json {
            command.stdout(std::io::stderr());
        }
        // Ctrl+C stops the script, whose report is still to come.
        ctrlc::set_handler(|| {})?;
        let python = python.display();
        let status = command.status().map_err(|cause| {
            anyhow::anyhow!(
                "{python} cannot be started: {cause}\n  name the Python that has your PyTorch with \
                 --python\n  for a snippet, `stridewise eval` needs no Python"
            )
        })?;
        let reason = match fs::read_to_string(file).as_deref() {
            Ok("no torch") => bail!(
                "{python} has no PyTorch\n  name the Python that has it with --python, or run: \
                 {python} -m pip install torch\n  for a snippet, `stridewise eval` needs no PyTorch"
            ),
            Ok("") => "the script did not import torch",
            Ok(json) => return Ok((status, Some(Record::parse(json)?))),
            Err(_) => "Python ended before it could write its record",
        };
        streams::remark(format!("There is no report: {reason} ({status})."));
        Ok((status, None))
    }

    fn write_page(&self, page: &Path, record: &Record, report: &Report) -> Result<()> {
        let figure = record.figure(report).map(Figure::Copies);
        let scripts = figure.as_ref().map(|_| visualizer::scripts()).transpose()?;
        let title = self.script.file_name().filter(|it| *it != "-").unwrap_or("<stdin>".as_ref());
        let html = report.to_html(
            &title.to_string_lossy(),
            figure.as_ref(),
            &scripts.unwrap_or_default(),
        )?;
        fs::write(page, html).with_context(|| format!("could not write {}", page.display()))
    }
}

/// Before the run, which may be long. `--html train.py` must not cost anybody their script.
fn check_page(page: &Path) -> Result<()> {
    let is_page = page.extension().is_some_and(|it| it == "html" || it == "htm");
    ensure!(is_page || !page.exists(), "{} is there already, and is no .html file", page.display());
    let folder = page.parent().filter(|it| !it.as_os_str().is_empty());
    ensure!(folder.is_none_or(Path::is_dir), "there is no folder for {}", page.display());
    Ok(())
}

/// None for success. A signal is told as a shell tells it.
fn exit_code(status: ExitStatus) -> Option<ExitCode> {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Some(ExitCode::from(128 + signal as u8));
    }
    let code = status.code().filter(|&code| code != 0)?;
    Some(ExitCode::from(u8::try_from(code).unwrap_or(1)))
}
