//! One check, in a process of its own. Whatever the answer does there costs only its own exercise.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::marker::Job;

/// How much of what an answer prints is kept.
const PRINTED_BYTES: usize = 2000;
const LONGEST_LINE: u64 = 4 << 20;
/// All the calls together get this many times as long as one.
const TOTAL_PATIENCE: u32 = 12;

/// What `lessons/judge/src/trial.rs` tells.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Trying(String),
    Failed(Failure),
    Passed,
    Todo,
}

#[derive(Deserialize)]
pub struct Failure {
    pub call: String,
    pub message: String,
    pub scene: Value,
    pub symptoms: String,
    is_last: bool,
    #[serde(skip)]
    pub printed: String,
}

pub enum Ending {
    Passed,
    Todo,
    Failed(Failure),
    /// It never gave a verdict. These are the last call, and what it printed in that.
    Hung(String, String),
    Died(String, String),
}

pub fn check(program: &Path, place: usize, job: &Job) -> Result<Ending> {
    let password = format!("{:016x}", RandomState::new().hash_one(place));
    let (output, writer) = io::pipe()?;
    let mut command = Command::new(program);
    command
        .current_dir(program.parent().unwrap_or(program))
        .env("RUST_BACKTRACE", "0")
        .env("STRIDEWISE_THREADS", "1");
    let child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn();
    drop(command);
    let mut child = child.context("could not start the check")?;
    let settings = &job.exercise.settings;
    let request =
        json!({ "check": place, "seed": job.seed, "cases": settings.cases, "password": password });
    child.stdin.take().context("it has no input")?.write_all(request.to_string().as_bytes())?;

    let (sender, lines) = mpsc::sync_channel(64);
    std::thread::spawn(move || {
        let mut output = BufReader::new(output);
        loop {
            let mut line = Vec::new();
            let read = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            if !read.is_ok_and(|count| count > 0) || sender.send(line).is_err() {
                return;
            }
        }
    });
    let ending = listen(&lines, &password, Duration::from_secs(settings.seconds.into()));
    _ = child.kill();
    child.wait()?;
    Ok(ending)
}

fn listen(lines: &mpsc::Receiver<Vec<u8>>, password: &str, patience: Duration) -> Ending {
    let (mut call, mut printed, mut failure) = (String::new(), String::new(), None);
    let (mut deadline, last_deadline) =
        (Instant::now() + patience, Instant::now() + patience * TOTAL_PATIENCE);
    loop {
        let left = deadline.min(last_deadline).checked_duration_since(Instant::now());
        let line =
            match left.map_or(Err(RecvTimeoutError::Timeout), |left| lines.recv_timeout(left)) {
                Ok(line) => String::from_utf8_lossy(&line).into_owned(),
                Err(RecvTimeoutError::Timeout) => {
                    return failure.map_or(Ending::Hung(call, printed), Ending::Failed);
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return failure.map_or(Ending::Died(call, printed), Ending::Failed);
                }
            };
        let (own, event) = line.split_once(password).unwrap_or((&line, ""));
        printed += &own[..own.floor_char_boundary(PRINTED_BYTES.saturating_sub(printed.len()))];
        match serde_json::from_str(event) {
            Ok(Event::Trying(next)) => {
                (call, printed, deadline) = (next, String::new(), Instant::now() + patience)
            }
            Ok(Event::Failed(found)) if found.is_last => {
                return Ending::Failed(Failure { printed, ..found });
            }
            Ok(Event::Failed(found)) => failure = Some(found),
            Ok(Event::Passed) => return Ending::Passed,
            Ok(Event::Todo) => return Ending::Todo,
            Err(_) => {}
        }
    }
}
