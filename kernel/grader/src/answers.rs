//! What a learner has written, wherever it is: in files, in notebooks, or in a zip of those.
//!
//! There is one rule. An exercise's file counts once it has been changed, and until then its cell.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::cells;
use crate::course::Course;
use crate::exercise::Exercise;
use crate::files::{self, MAX_FILES};
use crate::ledger::{LEDGER, Ledger};

/// The file in a submission that gives its format.
pub const MANIFEST: &str = "stridewise-submission.json";
pub const VERSION: u64 = 1;
const MAX_TOTAL_BYTES: usize = 256 << 20;
const MAX_LEDGER_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Answer {
    pub text: String,
    /// The file or notebook that holds it.
    pub origin: String,
    pub is_cell: bool,
    /// Of several in files, or in cells, that in the exercise's own place counts.
    is_at_home: bool,
}

#[derive(Default)]
pub struct Answers {
    /// Only those that differ from the stub.
    by_name: BTreeMap<String, Answer>,
    /// What could not be read. It costs only the answers that were in it.
    pub problems: Vec<String>,
    /// Knows the blanks of a course folder that an earlier version wrote.
    ledger: Ledger,
    bytes: usize,
}

impl Answers {
    /// Those in a course folder. An old submission that lies there is not looked into.
    pub fn of_learner(course: &Course, folder: &Path) -> Result<Answers> {
        Answers::read(course, folder, false)
    }

    /// Those in a folder, a zip or a single file.
    pub fn of_submission(course: &Course, path: &Path) -> Result<Answers> {
        Answers::read(course, path, !path.join(LEDGER).exists())
    }

    fn read(course: &Course, root: &Path, opens_zips: bool) -> Result<Answers> {
        let ledger = Ledger::of(root).unwrap_or_default();
        let mut answers = Answers { ledger, ..Answers::default() };
        for path in files::under(root)? {
            let within = path.strip_prefix(root)?.to_string_lossy().replace('\\', "/");
            let origin = if within.is_empty() { files::name_of(&path) } else { within };
            if opens_zips && origin.to_lowercase().ends_with(".zip") {
                let outcome = answers.unzip(course, &path);
                answers.problems.extend(outcome.err().map(|error| format!("{origin}: {error:#}")));
            } else {
                answers.take(course, &origin, || files::text_of(File::open(&path)?))?;
            }
        }
        Ok(answers)
    }

    /// Nothing is unpacked to the disk.
    fn unzip(&mut self, course: &Course, path: &Path) -> Result<()> {
        let mut archive =
            ZipArchive::new(File::open(path)?).context("it is no zip, or is cut short")?;
        ensure!(archive.len() <= MAX_FILES, "it has more than {MAX_FILES} files");
        let mut names = Vec::from_iter(archive.file_names().flatten().map(String::from));
        names.sort();
        for name in names {
            let origin = name.replace('\\', "/");
            if origin.rsplit('/').next() == Some(LEDGER) {
                let text = files::text_of(archive.by_name(&name)?.take(MAX_LEDGER_BYTES))?;
                self.ledger = Ledger::parse(&text).unwrap_or_default();
            } else if !origin.trim_start_matches("./").split('/').any(files::is_hidden) {
                self.take(course, &origin, || files::text_of(archive.by_name(&name)?))?;
            }
        }
        Ok(())
    }

    fn take(
        &mut self,
        course: &Course,
        origin: &str,
        read: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        let name = origin.rsplit('/').next().unwrap_or(origin);
        let exercise = course.exercises.iter().find(|it| it.file_name() == name);
        if exercise.is_none() && name != MANIFEST && !name.to_lowercase().ends_with(".ipynb") {
            return Ok(());
        }
        let text = read();
        self.bytes += text.as_ref().map_or(files::MAX_BYTES as usize, String::len);
        ensure!(
            self.bytes <= MAX_TOTAL_BYTES,
            "its notebooks and answers are past the limit of 256 MiB"
        );
        if name == MANIFEST {
            let manifest: serde_json::Value = serde_json::from_str(&text?).context(MANIFEST)?;
            let version = &manifest["version"];
            ensure!(
                *version == VERSION,
                "it has format {version}, and this Stridewise knows only {VERSION}"
            );
            return Ok(());
        }
        let outcome = text.and_then(|text| match exercise {
            Some(exercise) => {
                let is_at_home = origin.ends_with(&exercise.path());
                self.offer(
                    exercise,
                    Answer { text, origin: origin.into(), is_cell: false, is_at_home },
                );
                Ok(())
            }
            None => self.take_cells(course, origin, &text),
        });
        self.problems.extend(outcome.err().map(|error| format!("{origin}: {error:#}")));
        Ok(())
    }

    fn take_cells(&mut self, course: &Course, origin: &str, notebook: &str) -> Result<()> {
        for (name, text) in
            cells::answers_in(notebook)?.into_iter().filter(|it| !it.1.trim().is_empty())
        {
            match course.named(&name) {
                Ok(exercise) => {
                    let is_at_home =
                        course.notebook_of(exercise).is_some_and(|own| origin.ends_with(own));
                    self.offer(
                        exercise,
                        Answer { text, origin: origin.into(), is_cell: true, is_at_home },
                    );
                }
                Err(error) => self.problems.push(format!("{origin}: {error}")),
            }
        }
        Ok(())
    }

    /// Between equals, the later one counts.
    fn offer(&mut self, exercise: &Exercise, answer: Answer) {
        let rank = |it: &Answer| (!it.is_cell, it.is_at_home);
        let is_beaten = self.get(exercise).is_some_and(|old| rank(old) > rank(&answer));
        if !is_beaten && !self.is_blank(exercise, &answer.text) {
            self.by_name.insert(exercise.name.clone(), answer);
        }
    }

    pub fn is_blank(&self, exercise: &Exercise, text: &str) -> bool {
        exercise.is_untouched(text) || self.ledger.gave_blank(text)
    }

    /// Offers a cell that may not have been saved yet.
    pub fn offer_cell(&mut self, exercise: &Exercise, text: &str) {
        self.offer(exercise, Answer::typed(text, "this notebook"));
    }

    /// Makes this the answer, whatever else there is.
    pub fn set(&mut self, exercise: &Exercise, answer: Answer) {
        self.by_name.insert(exercise.name.clone(), answer);
    }

    pub fn get(&self, exercise: &Exercise) -> Option<&Answer> {
        self.by_name.get(&exercise.name)
    }
}

impl Answer {
    pub fn typed(text: &str, origin: &str) -> Answer {
        Answer { text: text.to_owned(), origin: origin.to_owned(), is_cell: true, is_at_home: true }
    }
}
