//! Runs other programs. While one works, its latest line is shown.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

/// How much of a failed tool's output is shown.
const TAIL_LINES: usize = 25;

/// Runs `command` to its end. If it fails, the error holds the last of what it printed.
pub fn run_tool(mut command: Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let (output, writer) = io::pipe()?;
    let child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn();
    // The command holds the pipe's writing end, which must close before reading can end.
    drop(command);
    let mut child = child.with_context(|| format!("could not start {program}"))?;

    let style = ProgressStyle::with_template("      {spinner} {elapsed:>3} {wide_msg}")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(120));
    let mut tail = VecDeque::new();
    for line in BufReader::new(output).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim_end().to_owned();
        spinner.set_message(line.trim_start().to_owned());
        tail.push_back(line);
        tail.drain(..tail.len().saturating_sub(TAIL_LINES));
    }
    spinner.finish_and_clear();
    ensure!(child.wait()?.success(), "{program} failed:\n{}", Vec::from(tail).join("\n"));
    Ok(())
}

/// What `command` prints, if it can be run and succeeds.
pub fn answer_of(command: &mut Command) -> Option<String> {
    let output =
        command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
