//! What a learner has written, wherever it is: in files, in notebooks, or in a zip of those.
//!
//! There is one rule. An exercise's file counts once it has been changed, and until then its cell.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::course::Course;
use crate::exercise::Exercise;
use crate::{cells, files};

/// The file in a submission that gives its format.
pub const MANIFEST: &str = "stridewise-submission.json";
pub const VERSION: u64 = 1;
const MAX_FILES: usize = 10_000;
const MAX_TOTAL_BYTES: usize = 256 << 20;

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
    bytes: usize,
}

/// The files under `path`, which may be one itself.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let walk = walk
        .filter_entry(|it| it.depth() == 0 || !files::is_hidden(&it.file_name().to_string_lossy()));
    let entries = walk.take(MAX_FILES + 1).collect::<Result<Vec<_>, _>>()?;
    ensure!(entries.len() <= MAX_FILES, "{} has more than {MAX_FILES} files", path.display());
    let is_file = |it: &walkdir::DirEntry| {
        it.file_type().is_file() || (it.depth() == 0 && it.path().is_file())
    };
    Ok(entries.into_iter().filter(is_file).map(|it| it.into_path()).collect())
}

impl Answers {
    /// Those in a course folder. An old submission that lies there is not looked into.
    pub fn of_learner(course: &Course, folder: &Path) -> Result<Answers> {
        Answers::read(course, folder, false)
    }

    /// Those in a folder, a zip or a single file.
    pub fn of_submission(course: &Course, path: &Path) -> Result<Answers> {
        Answers::read(course, path, !path.join(crate::folder::MARKER).exists())
    }

    fn read(course: &Course, root: &Path, opens_zips: bool) -> Result<Answers> {
        let mut answers = Answers::default();
        for path in files_under(root)? {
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
            if !origin.trim_start_matches("./").split('/').any(files::is_hidden) {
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
        if !is_beaten && !exercise.is_untouched(&answer.text) {
            self.by_name.insert(exercise.name.clone(), answer);
        }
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
