//! What each line did to memory. A result is a view if its storage was there before the line ran.

use serde::Serialize;
use stridewise_tensor::{DType, Strided, Tensor};

use crate::machine::Machine;
use crate::value::torch_name;

/// How many names a reason lists.
const LISTED: usize = 6;

/// One statement that has run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Where it begins in the source, counting from 1.
    pub number: usize,
    /// How that line of the source begins.
    pub text: String,
    /// What it printed.
    pub printed: String,
    /// Each tensor that it wrote to, named or gave as its value.
    pub results: Vec<Report>,
    /// Each copy that it made, in order, whether or not that became a result.
    pub copies: Vec<Copied>,
}

/// Elements that were copied into new storage.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Copied {
    /// The function that did it, or `index` for square brackets.
    pub op: String,
    /// The size of the new storage.
    pub bytes: u64,
    /// Why, in a few words.
    pub reason: String,
}

/// One tensor, as a line left it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Its variable, if it has one.
    pub name: Option<String>,
    /// The type of its elements.
    pub dtype: DType,
    /// Its shape, strides and offset.
    pub layout: Strided,
    /// Where its storage came from.
    pub origin: Origin,
    /// Why, in a few words.
    pub reason: String,
}

impl Report {
    /// What PyTorch calls a dtype.
    #[doc(hidden)]
    pub fn type_name(dtype: DType) -> &'static str {
        torch_name(dtype)
    }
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
    /// Each storage that was made, by its id. A later one may reuse an earlier one's.
    pub births: Vec<(usize, Origin, String)>,
    /// Why the last call that might have copied did not.
    pub spared: Option<String>,
    /// The function that is being called.
    pub op: String,
    pub copies: Vec<Copied>,
    pub written: Vec<Tensor>,
    /// The offsets that the last write reached, if a mask or positions chose them and it is watched.
    pub picked: Option<Vec<i64>>,
    pub printed: String,
}

impl LineLog {
    pub fn made(&mut self, tensor: &Tensor, origin: Origin, reason: impl Into<String>) {
        let reason = reason.into();
        if origin == Origin::Copy {
            let bytes = tensor.storage().layout().count() * tensor.dtype().bytes() as u64;
            self.copies.push(Copied { op: self.op.clone(), bytes, reason: reason.clone() });
        }
        self.births.push((tensor.storage_id(), origin, reason));
    }

    pub fn birth_of(&self, tensor: &Tensor) -> Option<(Origin, String)> {
        let (_, origin, reason) =
            self.births.iter().rfind(|(id, ..)| *id == tensor.storage_id())?;
        Some((*origin, reason.clone()))
    }
}

impl Machine {
    /// To be asked before the variable is bound, while the earlier names for its storage stand.
    pub(crate) fn report(&self, name: Option<&str>, tensor: &Tensor) -> Report {
        let (origin, reason) = self.log.birth_of(tensor).unwrap_or_else(|| {
            let why = self.log.spared.as_deref().unwrap_or("no element moves");
            (Origin::View, format!("it shares storage with {}, and {why}", self.names_for(tensor)))
        });
        let (name, layout) = (name.map(str::to_owned), tensor.layout().clone());
        Report { name, dtype: tensor.dtype(), layout, origin, reason }
    }

    /// The writes to storage that was there before the line ran.
    pub(crate) fn report_writes(&self) -> Vec<Report> {
        let old = self.log.written.iter().filter(|tensor| self.log.birth_of(tensor).is_none());
        let mut reports = Vec::from_iter(old.take(LISTED).map(|tensor| {
            let is_it = |(_, own): &(&str, Tensor)| {
                own.shares_storage(tensor) && own.layout() == tensor.layout()
            };
            let reason = format!("the write goes to the storage of {}", self.names_for(tensor));
            Report {
                origin: Origin::InPlace,
                reason,
                ..self.report(self.tensors().find(is_it).map(|(name, _)| name), tensor)
            }
        }));
        reports.dedup();
        reports
    }

    fn names_for(&self, tensor: &Tensor) -> String {
        let names = Vec::from_iter(self.sharers(tensor).take(LISTED + 1));
        match names.len() {
            0 => "a tensor that has no name".to_owned(),
            1..=LISTED => names.join(", "),
            _ => format!("{} and more", names[..LISTED].join(", ")),
        }
    }
}
