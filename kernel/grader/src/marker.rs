//! From answers to outcomes, in parallel.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::answers::Answers;
use crate::course::Course;
use crate::exercise::Exercise;
use crate::judge::Judge;
use crate::outcome::Outcome;
use crate::{compile, run};

const MAX_ANSWER_BYTES: usize = 64 << 10;
/// More checks in one program would link less often, but take the compiler more memory.
const BATCH: usize = 16;

/// An answer and a check.
pub struct Job<'a> {
    pub exercise: &'a Exercise,
    /// The answers to its prerequisites, and its own.
    pub sources: Vec<(&'a Exercise, String)>,
    pub check: PathBuf,
    pub seed: u64,
}

/// A job, or the outcome if there is nothing to run.
pub type Task<'a> = Result<Job<'a>, Box<Outcome>>;

impl<'a> Job<'a> {
    pub fn of(
        course: &'a Course,
        exercise: &'a Exercise,
        answers: &Answers,
        seed: u64,
    ) -> Task<'a> {
        let mut needed = course.prerequisites(exercise);
        let lacking = needed.iter().filter(|it| answers.get(it).is_none()).map(|it| &*it.name);
        let lacking = Vec::from_iter(lacking).join(", ");
        if !lacking.is_empty() {
            return Err(Outcome::todo(format!(
                "It rests on your answers to {lacking}. Do those first."
            ))
            .into());
        }
        needed.push(exercise);
        let source = |&it: &&'a Exercise| match answers.get(it) {
            None => Err(Outcome::default().into()),
            Some(answer) if answer.text.len() > MAX_ANSWER_BYTES => Err(Outcome::failed(
                "too-long",
                format!("{} is past the limit of 64 KiB.", it.name),
            )
            .into()),
            Some(answer) => Ok((it, answer.text.clone())),
        };
        let sources = needed.iter().map(source).collect::<Result<_, Box<Outcome>>>()?;
        Ok(Job { exercise, sources, check: exercise.folder.join("check.rs"), seed })
    }
}

/// An outcome for each task, in order.
pub fn mark(judge: &Judge, tasks: &[Task]) -> Result<Vec<Outcome>> {
    let jobs = Vec::from_iter(tasks.iter().flatten());
    let size = jobs.len().div_ceil(rayon::current_num_threads()).clamp(1, BATCH);
    let batches = jobs.par_chunks(size).map(|batch| mark_batch(judge, batch));
    let mut marked = batches.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let outcome = |task: &Task| match task {
        Ok(_) => marked.next().unwrap_or_default(),
        Err(outcome) => (**outcome).clone(),
    };
    Ok(tasks.iter().map(outcome).collect())
}

fn mark_batch(judge: &Judge, jobs: &[&Job]) -> Result<Vec<Outcome>> {
    let folder = tempfile::Builder::new().prefix("stridewise-check-").tempdir()?;
    let (mut outcomes, mut compiled) = (vec![Outcome::default(); jobs.len()], Vec::new());
    for (number, &job) in jobs.iter().enumerate() {
        match compile::answer(judge, folder.path(), number, job)? {
            Ok(library) => compiled.push((number, job, library)),
            Err(errors) => outcomes[number] = Outcome::of_compiling(&errors),
        }
    }
    join_and_run(judge, folder.path(), &compiled, &mut outcomes)?;
    Ok(outcomes)
}

/// If some answer does not fit its check, the batch is halved until that one is alone.
fn join_and_run(
    judge: &Judge,
    folder: &Path,
    jobs: &[(usize, &Job, PathBuf)],
    outcomes: &mut [Outcome],
) -> Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    match (compile::program(judge, folder, jobs)?, jobs) {
        (Ok(program), _) => {
            for (place, (number, job, _)) in jobs.iter().enumerate() {
                outcomes[*number] =
                    Outcome::of_running(job.exercise, run::check(&program, place, job)?);
            }
        }
        (Err(errors), [(number, job, _)]) => {
            // No student is to be blamed for a missing linker or a full disk.
            ensure!(
                errors.contains(".rs:"),
                "the check of {} cannot be built:\n{errors}",
                job.exercise.name
            );
            outcomes[*number] = Outcome::of_joining(job.exercise, &errors);
        }
        (Err(_), _) => {
            for half in jobs.chunks(jobs.len().div_ceil(2)) {
                join_and_run(judge, folder, half, outcomes)?;
            }
        }
    }
    Ok(())
}
