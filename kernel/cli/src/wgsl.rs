//! `stridewise wgsl`: runs a shader in the stepper, and answers in words or as JSON.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::{Map, Value, json};
use stridewise::wgsl::{Number, Run, Shader, Space, Stepper, Trial, Variable};

use crate::streams;

const VERSION: u32 = 1;
/// How many numbers of a buffer the answer in words shows.
const SHOWN: usize = 32;

#[derive(Args)]
pub struct Request {
    /// A compute shader, or - to read standard input
    file: PathBuf,
    /// How many workgroups run [default: enough for a thread per number]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = grid)]
    workgroups: Option<[u32; 3]>,
    /// The numbers in each storage buffer: 0, 1, 2, ... where it is read-only, and zeros otherwise
    #[arg(long, value_name = "N", default_value_t = 64)]
    len: u32,
    /// Give a uniform or a buffer, or a member of one, its numbers: rows=4, or size=4,8
    #[arg(long, value_name = "NAME=NUMBER", value_parser = setting)]
    set: Vec<(String, Vec<f64>)>,
    /// Stop after so many steps in all, or a fortieth of them in one thread
    #[arg(long, value_name = "N", default_value_t = Stepper::STEPS)]
    steps: u64,
    /// The threads in a subgroup: 4, 8, 16, 32, 64 or 128
    #[arg(long, value_name = "N", default_value_t = 32)]
    subgroup_size: u32,
    /// Answer in JSON, with every buffer's values
    #[arg(long)]
    json: bool,
}

fn numbers<T: std::str::FromStr>(text: &str, kind: &str) -> Result<Vec<T>> {
    let number =
        |word: &str| word.trim().parse().ok().with_context(|| format!("{word:?} is no {kind}"));
    text.split(',').map(number).collect()
}

fn grid(text: &str) -> Result<[u32; 3]> {
    Ok(match numbers(text, "count")?[..] {
        [x] => [x, 1, 1],
        [x, y] => [x, y, 1],
        [x, y, z] => [x, y, z],
        _ => bail!("there are only x, y and z"),
    })
}

fn setting(text: &str) -> Result<(String, Vec<f64>)> {
    let (name, value) = text.split_once('=').context("write it as in rows=4")?;
    Ok((name.trim().to_owned(), numbers(value, "number")?))
}

impl Request {
    pub fn run(self) -> Result<()> {
        let source = streams::read(&self.file, Shader::MAX_BYTES)?;
        let mut trial = Trial::covering(&source, self.len)?;
        trial.workgroups = self.workgroups.unwrap_or(trial.workgroups);
        trial.settings.extend(self.set.into_iter().map(|(name, numbers)| (name.into(), numbers)));
        trial.check_settings()?;
        let run =
            trial.step(&Stepper::new().steps(self.steps).subgroup_size(self.subgroup_size))?;
        if self.json {
            streams::answer_in_json(&as_json(&run))
        } else {
            streams::answer(&in_words(&run))
        }
    }
}

fn buffers(run: &Run) -> impl Iterator<Item = &Variable> {
    run.variables.iter().filter(|variable| variable.space == Space::Storage)
}

/// An integer has no point, and a float that JSON lacks is `"nan"`, `"inf"` or `"-inf"`.
fn values(buffer: &Variable) -> impl Iterator<Item = Value> {
    (0..).zip(buffer.values()).map(|(word, value)| match buffer.number_at(word) {
        Number::F16 | Number::F32 if value.is_finite() => json!(value),
        Number::F16 | Number::F32 => json!(value.to_string().to_lowercase()),
        Number::I32 | Number::U32 | Number::Bool => json!(value as i64),
    })
}

fn as_json(run: &Run) -> Value {
    let buffers = Map::from_iter(buffers(run).map(|it| (it.name.clone(), values(it).collect())));
    json!({
        "version": VERSION,
        "buffers": buffers,
        "findings": run.findings,
        "costs": run.costs,
        "threads": run.threads(),
        "threads_at_work": run.threads_at_work,
        "made_up": run.made_up,
        "notes": run.notes,
    })
}

fn in_words(run: &Run) -> String {
    let mut lines = Vec::from_iter(buffers(run).filter(|buffer| buffer.is_written).map(|buffer| {
        let shown =
            (0..).zip(&buffer.words).take(SHOWN).map(|(word, &bits)| buffer.shown(word, bits));
        let more = (buffer.words.len() > SHOWN)
            .then(|| format!("and {} more", buffer.words.len() - SHOWN));
        format!("{}: [{}]", buffer.name, Vec::from_iter(shown.chain(more)).join(", "))
    }));
    lines.push(run.to_string());
    lines.join("\n")
}
