//! Passes on what a running cell prints and draws, as it happens and in order.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, select_biased};
use evcxr::EvalContextOutputs;
use stridewise::notebook::{Event, MARK};

use crate::interrupter::Interrupter;

/// Text is gathered this long, so that a chatty loop makes a few messages and not thousands.
const GATHER: Duration = Duration::from_millis(50);
/// More text than this from one cell would freeze the browser, so the rest is dropped.
const MAX_TEXT_BYTES: usize = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(1);
const MAX_COMPLAINT_BYTES: usize = 4096;

/// Something for the notebook to show.
pub enum Output {
    Text { is_error: bool, text: String },
    Figure { id: Option<u64>, is_update: bool, media: Vec<(String, String)> },
    Result(Vec<(String, String)>),
}

pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: usize,
}

/// What the cell said about itself.
#[derive(Default)]
pub struct Testimony {
    pub panics: Vec<Panic>,
    pub was_interrupted: bool,
    pub kept: Vec<String>,
    /// The last message on standard error, which is where evcxr prints the error of a failed `?`.
    pub last_complaint: Option<String>,
}

impl Testimony {
    /// The library's errors go on in indented lines.
    fn hear(&mut self, line: &str) {
        match &mut self.last_complaint {
            Some(begun) if line.starts_with("  ") && begun.len() < MAX_COMPLAINT_BYTES => {
                begun.extend(["\n", line]);
            }
            complaint => *complaint = Some(line.to_owned()),
        }
    }
}

pub struct Relay<'a> {
    publish: &'a (dyn Fn(Output) + Sync),
    interrupter: &'a Interrupter,
    testimony: Testimony,
    /// Text that has not been sent yet, and whether it is from standard error.
    gathered: (bool, String),
    text_bytes: usize,
    shown: HashSet<u64>,
    /// Starts seen on standard output, less ends seen on standard error, which may lag or lead.
    open_runs: i32,
}

impl<'a> Relay<'a> {
    pub fn new(publish: &'a (dyn Fn(Output) + Sync), interrupter: &'a Interrupter) -> Relay<'a> {
        let (testimony, gathered, shown) = Default::default();
        Relay { publish, interrupter, testimony, gathered, text_bytes: 0, shown, open_runs: 0 }
    }

    /// Relays until `done` says whether the cells' process is still alive, and then what is left.
    pub fn run(mut self, streams: &EvalContextOutputs, done: &Receiver<bool>) -> Testimony {
        let ticks = crossbeam_channel::tick(GATHER);
        let mut has_advised = false;
        let is_alive = loop {
            select_biased! {
                recv(done) -> is_alive => break is_alive.unwrap_or(false),
                recv(ticks) -> _ => {
                    self.flush();
                    if !has_advised && self.interrupter.ignored_since().is_some_and(|since| since.elapsed() > PATIENCE) {
                        has_advised = true;
                        self.advise("The cell will stop at its next tensor op. To kill it now, interrupt \
                             again: that loses all variables.");
                    }
                }
                recv(streams.stdout) -> line => line.into_iter().for_each(|line| self.take(false, &line)),
                recv(streams.stderr) -> line => line.into_iter().for_each(|line| self.take(true, &line)),
            }
        };
        streams.stdout.try_iter().for_each(|line| self.take(false, &line));
        streams.stderr.try_iter().for_each(|line| self.take(true, &line));
        let deadline = Instant::now() + 5 * PATIENCE;
        while is_alive
            && self.open_runs > 0
            && let Ok(line) = streams.stderr.recv_deadline(deadline)
        {
            self.take(true, &line);
        }
        self.flush();
        self.testimony
    }

    fn take(&mut self, is_error: bool, line: &str) {
        let marked = line
            .rsplit_once(MARK)
            .and_then(|(text, json)| Some((text, serde_json::from_str(json).ok()?)));
        let Some((unfinished_line, event)) = marked else {
            if is_error {
                self.testimony.hear(line);
            }
            return self.gather(is_error, &format!("{line}\n"));
        };
        self.gather(is_error, unfinished_line);
        match event {
            Event::Started => {
                self.open_runs += 1;
                self.interrupter.set_running(true);
            }
            Event::Finished { .. } if is_error => self.open_runs -= 1,
            Event::Finished { kept } => {
                self.testimony.kept = kept;
                self.interrupter.set_running(false);
            }
            Event::Interrupted => self.testimony.was_interrupted = true,
            Event::Panic { message, file, line } => {
                self.testimony.panics.push(Panic { message, file, line })
            }
            Event::Result { mut text, svg } => {
                if text.len() > MAX_TEXT_BYTES {
                    text.replace_range(text.floor_char_boundary(MAX_TEXT_BYTES).., "…");
                }
                let picture = svg.map(|svg| ("image/svg+xml".to_owned(), svg));
                let plain = ("text/plain".to_owned(), text);
                self.send(Output::Result([plain].into_iter().chain(picture).collect()));
            }
            Event::Display { id, media } => {
                let is_update = id.is_some_and(|id| !self.shown.insert(id));
                self.send(Output::Figure { id, is_update, media });
            }
        }
    }

    fn gather(&mut self, is_error: bool, text: &str) {
        if text.is_empty() || self.text_bytes > MAX_TEXT_BYTES {
            return;
        }
        if is_error != self.gathered.0 {
            self.flush();
        }
        self.gathered.0 = is_error;
        self.gathered.1 += &text[..text.floor_char_boundary(MAX_TEXT_BYTES - self.text_bytes)];
        self.text_bytes += text.len();
        if self.text_bytes > MAX_TEXT_BYTES {
            self.advise("This cell has printed 1 MiB. The rest of its text is not shown.");
        }
    }

    fn advise(&mut self, advice: &str) {
        self.send(Output::Text { is_error: true, text: format!("{advice}\n") });
    }

    fn send(&mut self, output: Output) {
        self.flush();
        (self.publish)(output);
    }

    fn flush(&mut self) {
        let (is_error, text) = std::mem::take(&mut self.gathered);
        if !text.is_empty() {
            (self.publish)(Output::Text { is_error, text });
        }
    }
}
