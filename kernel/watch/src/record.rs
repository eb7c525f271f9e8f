//! What the Python package writes: totals for a whole run, and its steps around each new copy.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use stridewise_layout::{Error, Result, Strided};

const VERSION: u32 = 1;

/// One run of a program.
#[derive(Debug, Deserialize)]
pub struct Record {
    version: u32,
    /// The working directory, which file names are given from.
    folder: String,
    /// The numbers of the run's first and last steps.
    pub(crate) span: [u64; 2],
    /// In order. Where the numbers jump, steps were dropped.
    pub(crate) steps: Vec<Step>,
    pub(crate) tallies: Vec<Tally>,
    pub(crate) writes: Vec<Sharers>,
    pub(crate) keepers: Vec<Sharers>,
    pub(crate) error: Option<Failure>,
    /// The user's own line, and the line of a library's within that call.
    pub(crate) sites: Vec<[Option<Line>; 2]>,
    pub(crate) storages: BTreeMap<u64, Storage>,
}

/// A line of a Python file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// From the working directory, or from the folder of installed packages.
    pub file: String,
    /// Counting from 1.
    pub line: u32,
    /// Its source, without the indent.
    pub text: String,
}

/// One op, as its caller wrote it.
#[derive(Debug, Deserialize)]
pub struct Step {
    pub number: u64,
    pub op: String,
    pub site: usize,
    /// In the backward pass, the node that ran it.
    pub node: Option<String>,
    pub inputs: Vec<Tensor>,
    pub outputs: Vec<Tensor>,
    pub written: Vec<Tensor>,
    /// Axes, lengths and the like. One that was left at its default is empty.
    pub settings: BTreeMap<String, Vec<i64>>,
    pub copies: Vec<Copy>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Tensor {
    pub storage: u64,
    pub dtype: String,
    /// The bytes of one element.
    pub width: usize,
    pub layout: Strided,
}

/// One call of `copy_`, however deep within an op.
#[derive(Debug, Deserialize)]
pub struct Copy {
    pub source: Tensor,
    pub target: Tensor,
    pub is_clone: bool,
}

#[derive(Debug, Deserialize)]
pub struct Storage {
    pub bytes: u64,
    pub device: String,
    /// The last step that began before it was freed.
    pub freed: Option<u64>,
}

/// The ops of one name at one line, or else their copies that are alike.
#[derive(Debug, Deserialize)]
pub struct Tally {
    /// The first of them.
    pub step: u64,
    /// Which of that step's copies.
    pub copy: Option<usize>,
    pub count: u64,
    pub bytes: u64,
    pub nanoseconds: u64,
    /// How many copied the very values that had been copied before.
    pub repeats: u64,
}

/// The user's variables on the storage that a step wrote to, or took a view of.
#[derive(Debug, Deserialize)]
pub struct Sharers {
    pub step: u64,
    pub variables: Vec<(String, Tensor)>,
}

/// What stopped the program, and in which step, if it was in one.
#[derive(Debug, Deserialize)]
pub struct Failure {
    pub message: String,
    pub step: Option<u64>,
}

impl Record {
    /// Reads the package's JSON.
    pub fn parse(json: &str) -> Result<Record> {
        let refusal = |cause: &dyn std::fmt::Display| {
            Error::new(format!("the record of the run cannot be read: {cause}"))
                .note("the Python package and the command must be of one release")
        };
        let mut record: Record = serde_json::from_str(json).map_err(|cause| refusal(&cause))?;
        if record.version != VERSION || !record.is_whole() {
            return Err(refusal(&"it is of another format"));
        }
        for line in record.sites.iter_mut().flatten().flatten() {
            line.file = printable(short_name(&line.file, &record.folder));
            line.text = printable(&line.text);
        }
        Ok(record)
    }

    /// Whether each number in it stands for something, so that no later look-up can fail.
    fn is_whole(&self) -> bool {
        let find = |number| self.position(number).map(|at| &self.steps[at]);
        let is_known = |step: &Step| {
            let copied = step.copies.iter().flat_map(|copy| [&copy.source, &copy.target]);
            let mut all =
                step.inputs.iter().chain(&step.outputs).chain(&step.written).chain(copied);
            step.site < self.sites.len() && all.all(|it| self.storages.contains_key(&it.storage))
        };
        let has_copy = |tally: &Tally, step: &Step| tally.copy < Some(step.copies.len());
        self.steps.iter().all(is_known)
            && self.tallies.iter().all(|it| find(it.step).is_some_and(|step| has_copy(it, step)))
            && self.writes.iter().all(|it| find(it.step).is_some_and(|it| !it.written.is_empty()))
            && self.keepers.iter().all(|it| find(it.step).is_some_and(|it| !it.outputs.is_empty()))
    }

    pub(crate) fn position(&self, number: u64) -> Option<usize> {
        self.steps.binary_search_by_key(&number, |step| step.number).ok()
    }

    /// The position of a step that a tally or a finding names.
    pub(crate) fn position_of(&self, number: u64) -> usize {
        self.position(number).expect("`parse` has checked it")
    }

    /// The line that a step is best known by: a library's, if it ran in one.
    pub(crate) fn innermost_line(&self, step: &Step) -> Option<&Line> {
        self.sites[step.site].iter().flatten().next_back()
    }

    /// The position of the latest step before `end` that gave `tensor`, and did not merely pass it on.
    pub(crate) fn maker_of(&self, tensor: &Tensor, end: usize) -> Option<usize> {
        let has = |tensors: &[Tensor]| tensors.contains(tensor);
        self.steps[..end].iter().rposition(|step| has(&step.outputs) && !has(&step.inputs))
    }
}

impl Step {
    pub fn setting(&self, name: &str) -> Option<i64> {
        self.settings.get(name)?.first().copied()
    }

    /// The input that a copy was made of, perhaps after some views within the op.
    pub fn input_of(&self, copy: &Copy) -> Option<&Tensor> {
        let on_storage = || self.inputs.iter().find(|it| it.storage == copy.source.storage);
        self.inputs.iter().find(|&it| *it == copy.source).or_else(on_storage)
    }
}

impl Tensor {
    pub fn bytes(&self) -> u64 {
        self.layout.count().saturating_mul(self.width as u64)
    }
}

/// A report may be passed on, so it has no more of a path than it takes to find the file.
fn short_name<'a>(file: &'a str, folder: &str) -> &'a str {
    let installed = ["site-packages", "dist-packages"].iter().find_map(|it| file.rsplit_once(it));
    match installed {
        Some((_, rest)) => rest.trim_start_matches(['/', '\\']),
        None => Path::new(file).strip_prefix(folder).ok().and_then(Path::to_str).unwrap_or(file),
    }
}

/// A user's text may not steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().take(400).map(|next| if next.is_control() { ' ' } else { next }).collect()
}
