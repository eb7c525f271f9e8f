//! What each line did to memory. A result is a view if its storage was there before the line ran.

use std::collections::BTreeMap;

use serde::Serialize;
use stridewise_tensor::{DType, Strided, Tensor};

use crate::machine::Machine;
use crate::numpy::Type;
use crate::syntax::Place;
use crate::value::{Value, torch_name};

/// How many names a reason lists.
const LISTED: usize = 6;
/// How many results one line reports.
const MAX_REPORTS: usize = 16;

/// One statement that has run, once or several times with the same outcome.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Where it begins in the source, counting from 1.
    pub number: usize,
    /// How that line of the source begins.
    pub text: String,
    /// How often it ran.
    pub times: u64,
    /// What it printed.
    pub printed: String,
    /// Each tensor that it wrote to, named or gave as its value.
    pub results: Vec<Report>,
    /// Each copy that it made, in order, whether or not that became a result.
    pub copies: Vec<Copied>,
    /// What else may surprise its author.
    pub notes: Vec<String>,
}

/// Elements that were copied into new storage.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Copied {
    /// The function that did it, or `index` for square brackets.
    pub op: String,
    /// How many such copies there were.
    pub count: u64,
    /// The size of the new storages, together.
    pub bytes: u64,
    /// Why, in a few words.
    pub reason: String,
    /// The id of the first one.
    #[serde(skip)]
    pub(crate) storage: usize,
}

/// One tensor, as a line left it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Its variable, if it has one.
    pub name: Option<String>,
    /// The type of its elements.
    pub dtype: DType,
    /// What its own library calls that.
    pub type_name: &'static str,
    /// Whether it is NumPy's, whose strides count bytes. Those of `layout` count elements.
    pub is_array: bool,
    /// False if it is too large to hold, or comes from a tensor that is.
    pub has_values: bool,
    /// Its shape, strides and offset.
    pub layout: Strided,
    /// Where its storage came from.
    pub origin: Origin,
    /// Why, in a few words.
    pub reason: String,
}

/// Where a tensor's storage came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It was there already.
    View,
    /// Elements were copied into it.
    Copy,
    /// Its elements were made or computed.
    New,
    /// It was there already, and has been written to.
    InPlace,
}

/// What has happened so far in the line that is running.
#[derive(Default)]
pub struct LineLog {
    pub place: Place,
    /// Each storage that was made, by its id. A later one may reuse an earlier one's.
    pub births: BTreeMap<usize, (Origin, String)>,
    /// Why the last call that might have copied did not.
    pub spared: Option<String>,
    /// The function that is being called.
    pub op: String,
    pub copies: Vec<Copied>,
    pub results: Vec<Report>,
    pub notes: Vec<String>,
    pub written: Vec<Tensor>,
    /// How many of those writes the journal has.
    pub writes_noted: usize,
    /// The offsets that the last write reached, if a mask or positions chose them and it is watched.
    pub picked: Option<Vec<i64>>,
    pub printed: String,
}

impl LineLog {
    pub fn made(&mut self, tensor: &Tensor, origin: Origin, reason: impl Into<String>) {
        let reason = reason.into();
        if origin == Origin::Copy {
            let bytes =
                tensor.storage().layout().count().saturating_mul(tensor.dtype().bytes() as u64);
            let (op, reason, storage) = (self.op.clone(), reason.clone(), tensor.storage_id());
            self.copies.push(Copied { op, count: 1, bytes, reason, storage });
        }
        self.births.insert(tensor.storage_id(), (origin, reason));
    }

    pub fn birth_of(&self, tensor: &Tensor) -> Option<(Origin, String)> {
        self.births.get(&tensor.storage_id()).cloned()
    }

    pub fn note(&mut self, words: String) {
        if self.notes.len() < LISTED && !self.notes.contains(&words) {
            self.notes.push(words);
        }
    }
}

impl Machine {
    /// To be called before the variable is bound, while the earlier names for its storage stand.
    pub(crate) fn report_result(&mut self, name: Option<&str>, value: &Value) {
        let is_wanted = !self.frame.is_library && self.log.results.len() < MAX_REPORTS;
        let is_number = value.array().is_some_and(|it| it.is_scalar);
        if let Some(tensor) = value.tensor().filter(|_| is_wanted && !is_number) {
            let (origin, reason) = self.log.birth_of(&tensor).unwrap_or_else(|| {
                let why = self.log.spared.as_deref().unwrap_or("no element moves");
                (
                    Origin::View,
                    format!("it shares storage with {}, and {why}", self.names_for(&tensor)),
                )
            });
            self.log.results.push(report(name, value, &tensor, origin, reason));
        }
    }

    /// Puts the writes to storage that was there before the line ran in front of its results.
    pub(crate) fn report_writes(&mut self) {
        let written = std::mem::take(&mut self.log.written);
        let mut reports = Vec::new();
        for tensor in written {
            let (names, variables) = (self.names_for(&tensor), self.sharers(&tensor));
            let is_old = self.log.birth_of(&tensor).is_none();
            if is_old && reports.len() < LISTED {
                let is_it = |(_, own): &&(String, Value)| {
                    own.tensor().is_some_and(|it| it.layout() == tensor.layout())
                };
                let (name, value) =
                    (variables.iter().find(is_it).map(|it| it.0.as_str()), variables.first());
                let reason = format!("the write goes to the storage of {names}");
                let value = value.map_or(Value::None, |it| it.1.clone());
                reports.push(report(name, &value, &tensor, Origin::InPlace, reason));
                for (name, own) in
                    variables.iter().filter_map(|(name, it)| Some((name, it.tensor()?)))
                {
                    let repeats = own.layout().repeats_of_write(tensor.layout(), name);
                    repeats
                        .filter(|_| own.dtype() == tensor.dtype())
                        .into_iter()
                        .for_each(|it| self.log.note(it));
                }
            }
            self.writes.insert(tensor.storage_id(), (self.log.place.clone(), names));
        }
        reports.dedup();
        self.log.results.splice(..0, reports);
    }

    pub(crate) fn notice_lost_order(&mut self, op: &str, input: &Tensor, result: &Tensor) {
        let is_lost =
            !input.shares_storage(result) && input.layout().loses_channels_last(result.layout());
        if is_lost && !self.frame.is_within_op {
            self.log.note(format!("{op} loses channels-last order: its result is row-major"));
        }
    }

    /// The variables whose storage is that of `tensor`.
    fn sharers(&self, tensor: &Tensor) -> Vec<(String, Value)> {
        let shares = |value: &Value| value.tensor().is_some_and(|own| own.shares_storage(tensor));
        let sharers = self.variables().into_iter().filter(|(_, value)| shares(value));
        sharers.map(|(name, value)| (name.to_string(), value)).collect()
    }

    fn names_for(&self, tensor: &Tensor) -> String {
        let names = Vec::from_iter(self.sharers(tensor).into_iter().map(|(name, _)| name));
        match names.len() {
            0 => "a tensor that has no name here".to_owned(),
            1..=LISTED => names.join(", "),
            _ => format!("{} and more", names[..LISTED].join(", ")),
        }
    }
}

/// `value` says whose `tensor` is: PyTorch's or NumPy's.
fn report(
    name: Option<&str>,
    value: &Value,
    tensor: &Tensor,
    origin: Origin,
    reason: String,
) -> Report {
    let (dtype, is_array) = (tensor.dtype(), value.array().is_some());
    let type_name =
        Type::of(value).ok().filter(|it| it.0 == dtype).map_or(torch_name(dtype), Type::name);
    let (name, layout, has_values) =
        (name.map(str::to_owned), tensor.layout().clone(), tensor.has_values());
    Report { name, dtype, type_name, is_array, has_values, layout, origin, reason }
}
