//! `stridewise grade`: a class's submissions, each on inputs of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;

use crate::answers::{Answers, MANIFEST};
use crate::course::Course;
use crate::exercise::Exercise;
use crate::judge::Judge;
use crate::ledger::LEDGER;
use crate::marker::{Job, mark};
use crate::outcome::{Outcome, Status};
use crate::reports::{self, Graded, Sheet};
use crate::{Material, files, gradescope};

#[derive(Args)]
#[command(
    after_help = "This is not a sandbox. It runs each answer with your rights, so use a container or a spare account."
)]
pub(super) struct Request {
    /// A zip, a notebook or a course folder; or a folder of those, each named after its student
    #[arg(required_unless_present = "gradescope")]
    submissions: Option<PathBuf>,
    /// Only these, such as 1-4,7
    #[arg(long)]
    lessons: Option<String>,
    /// Your own exercises, weights and hidden checks
    #[arg(long, value_name = "FOLDER")]
    private: Option<PathBuf>,
    /// Where the reports go
    #[arg(long, value_name = "FOLDER", default_value = "grades")]
    out: PathBuf,
    /// With a student's name, this chooses their inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Take all that is given as this one student's
    #[arg(long, value_name = "NAME")]
    student: Option<String>,
    /// How many compilers run at once [default: one for each core]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Grade nothing, but write an autograder for these lessons
    #[arg(long, value_name = "FILE.zip", conflicts_with_all = ["submissions", "student", "out", "jobs"])]
    gradescope: Option<PathBuf>,
    /// Gradescope's description of the submission, which names the student
    #[arg(long, hide = true)]
    metadata: Option<PathBuf>,
}

impl Request {
    pub fn run(self, material: &Material) -> Result<()> {
        let course = Course::load(material, self.private.as_deref())?;
        let chosen = course.of_lessons(self.lessons.as_deref())?;
        if let Some(zip) = &self.gradescope {
            return gradescope::bundle(material, zip, &chosen, self.private.as_deref(), self.seed);
        }
        let students = self.students(&course)?;
        files::write(&self.out.join("summary.txt"), "Grading has not finished.\n")?;
        let judge = Judge::provide(material)?;
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.jobs.unwrap_or(0).into()).build()?;
        let grade = |(student, path): &(String, PathBuf)| {
            let seed = files::hash(&[student, &self.seed.to_string()]);
            let graded = grade(&judge, (&course, &chosen), student, path, seed)
                .with_context(|| student.clone())?;
            files::remark(format!(
                "{}: {} of {}",
                student.escape_debug(),
                graded.sheet.points()[0],
                graded.sheet.points()[1]
            ));
            Ok(graded)
        };
        let class = pool.install(|| students.par_iter().map(grade).collect::<Result<Vec<_>>>())?;
        files::say(reports::write_all(&self.out, &class)?);
        files::say(format!("The reports are in {}.", self.out.display()));
        Ok(())
    }

    /// Each student's name, and where their work is.
    fn students(&self, course: &Course) -> Result<Vec<(String, PathBuf)>> {
        let root = self.submissions.as_deref().unwrap_or(Path::new("."));
        let root =
            &root.canonicalize().with_context(|| format!("could not find {}", root.display()))?;
        let named = self.metadata.as_deref().map(gradescope::student_in).or(self.student.clone());
        let stem = |path: &Path| match path.file_stem() {
            Some(stem) if path.is_file() => stem.to_string_lossy().into_owned(),
            _ => files::name_of(path),
        };
        if named.is_some() || root.is_file() || is_one_submission(course, root) {
            return Ok(vec![(named.unwrap_or(stem(root)), root.clone())]);
        }
        let (mut paths, out) = (files::entries(root)?, self.out.canonicalize().ok());
        let is_work = |path: &Path| {
            path.is_dir()
                || path.extension().is_some_and(|it| {
                    ["zip", "ipynb"].iter().any(|known| it.eq_ignore_ascii_case(known))
                })
        };
        paths.retain(|path| Some(path) != out.as_ref());
        for path in paths.extract_if(.., |path| !is_work(path)) {
            files::remark(format!(
                "warning: {} is no zip, notebook or folder, and is left out",
                path.display()
            ));
        }
        ensure!(!paths.is_empty(), "there is no submission in {}", root.display());
        let mut namesakes = BTreeMap::new();
        for path in &paths {
            *namesakes.entry(stem(path).to_lowercase()).or_insert(0) += 1;
        }
        let name = |path: &PathBuf| match namesakes[&stem(path).to_lowercase()] {
            1 => stem(path),
            _ => files::name_of(path),
        };
        Ok(paths.iter().map(|path| (name(path), path.clone())).collect())
    }
}

fn is_one_submission(course: &Course, folder: &Path) -> bool {
    let ours = [LEDGER, MANIFEST, "exercises"].map(String::from).into_iter();
    let mut signs = ours
        .chain(course.notebooks.clone())
        .chain(course.exercises.iter().map(Exercise::file_name));
    signs.any(|name| folder.join(name).exists())
}

fn grade<'a>(
    judge: &Judge,
    (course, chosen): (&'a Course, &[&'a Exercise]),
    student: &str,
    path: &Path,
    seed: u64,
) -> Result<Graded<'a>> {
    let mut answers = Answers::of_submission(course, path).unwrap_or_else(|error| {
        let mut none = Answers::default();
        none.problems.push(format!("{error:#}"));
        none
    });
    if answers.problems.is_empty() && chosen.iter().all(|it| answers.get(it).is_none()) {
        answers.problems.push("there is no answer to these lessons in it".to_owned());
    }
    let mut problems = std::mem::take(&mut answers.problems);
    let job = |exercise| Job::of(course, exercise, &answers, seed);
    let visible = mark(judge, &Vec::from_iter(chosen.iter().map(|it| job(it))))?;
    let second = chosen.iter().zip(&visible).map(|(exercise, outcome)| match &exercise.hidden {
        Some(check) if outcome.status == Status::Passed => {
            job(exercise).map(|it| Job { check: check.clone(), ..it })
        }
        _ => Err(Box::new(outcome.clone())),
    });
    let (mut rows, mut secrets) = (Vec::new(), Vec::new());
    for ((&exercise, visible), last) in
        chosen.iter().zip(&visible).zip(mark(judge, &Vec::from_iter(second))?)
    {
        if last.status == visible.status {
            rows.push((exercise, last));
            continue;
        }
        let is_broken = last.misconception.as_deref() == Some("changed-signature");
        let remark = if is_broken { "could not be built" } else { "failed" };
        secrets.push(format!("The hidden check of {} {remark}.\n{}", exercise.name, last.message));
        if is_broken {
            problems.push(format!(
                "the hidden check of {} does not compile with this answer",
                exercise.name
            ));
        }
        rows.push((
            exercise,
            Outcome::failed(
                "hidden-check",
                "It passes the check that you have, but not a hidden one.".to_owned(),
            ),
        ));
    }
    Ok(Graded { student: student.to_owned(), seed, sheet: Sheet { rows }, problems, secrets })
}
