//! A recording of a kernel, as plain data that can be stored and drawn.

use std::fmt;

use serde::{Deserialize, Serialize};
use stridewise_layout::{Error, Result};

/// Raised whenever a stored trace would no longer be read as it was meant.
const VERSION: u32 = 1;
const MAX_BUFFERS: usize = 1024;
/// The most bytes that one instruction may read or write.
const MAX_SPAN_BYTES: usize = 1 << 20;
const MAX_JSON_BYTES: usize = 1 << 28;

/// The buffers that a kernel used, and what it did to them, in order.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Trace {
    pub(crate) buffers: Vec<Region>,
    pub(crate) events: Vec<Event>,
    pub(crate) dropped: u64,
}

/// One buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Region {
    /// What the kernel calls it.
    pub name: String,
    /// Its number of elements.
    pub length: usize,
    /// The size of each.
    pub element_bytes: usize,
    /// How many make a row, in a picture.
    pub columns: usize,
}

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// Which thread ran it, counting from 0.
    pub thread: u16,
    /// The row and column of the tile that it worked on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tile: Option<[u32; 2]>,
    /// What it did.
    pub action: Action,
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Loads elements.
    Read(Span),
    /// Stores elements.
    Write(Span),
    /// Does `rows × columns × depth` multiply-adds.
    MultiplyAdd([u16; 3]),
}

/// Elements that lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// A position in [`Trace::buffers`].
    pub buffer: u16,
    /// The first element.
    pub offset: u32,
    /// The number of elements.
    pub count: u32,
}

/// How many instructions of each kind a trace holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// Loads, of any width.
    pub reads: u64,
    /// Stores, of any width.
    pub writes: u64,
    /// Arithmetic instructions, of any width.
    pub instructions: u64,
    /// The multiply-adds of single numbers that those amount to.
    pub multiply_adds: u64,
}

impl Event {
    /// The memory that it touches.
    pub fn span(&self) -> Option<Span> {
        match self.action {
            Action::Read(span) | Action::Write(span) => Some(span),
            Action::MultiplyAdd(_) => None,
        }
    }
}

impl Trace {
    /// The most events in a trace.
    pub const MAX_EVENTS: usize = 1 << 21;

    /// The buffers, in the order in which they were named.
    pub fn buffers(&self) -> &[Region] {
        &self.buffers
    }

    /// The events. Each stays within its buffer.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many more events there were, past the limit.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// The same trace, with the events after the first `count` dropped.
    #[must_use]
    pub fn first(&self, count: usize) -> Trace {
        let (kept, rest) = self.events.split_at(count.min(self.events.len()));
        let dropped = self.dropped.saturating_add(rest.len() as u64);
        Trace { buffers: self.buffers.clone(), events: kept.to_vec(), dropped }
    }

    /// Counts the events by kind.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for event in &self.events {
            match event.action {
                Action::Read(_) => totals.reads += 1,
                Action::Write(_) => totals.writes += 1,
                Action::MultiplyAdd(shape) => {
                    let more = shape.map(u64::from).iter().product();
                    totals.instructions += 1;
                    totals.multiply_adds = totals.multiply_adds.saturating_add(more);
                }
            }
        }
        totals
    }

    /// The trace as versioned JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a trace is plain data")
    }

    /// Reads what [`Trace::to_json`] wrote.
    pub fn from_json(json: &str) -> Result<Trace> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        if json.len() > MAX_JSON_BYTES {
            return Err(Error::new(format!("a trace has at most {MAX_JSON_BYTES} bytes")));
        }
        let json = json.trim_start_matches('\u{feff}');
        let damaged = |cause| Error::new("this trace is damaged, or was cut short").note(cause);
        check_version(serde_json::from_str::<Header>(json).map_err(damaged)?.version)?;
        serde_json::from_str::<Stored>(json).map_err(damaged)?.try_into()
    }

    pub(crate) fn checked(self) -> Result<Trace> {
        if self.buffers.len() > MAX_BUFFERS || self.events.len() > Trace::MAX_EVENTS {
            let most = Trace::MAX_EVENTS;
            return Err(Error::new(format!(
                "a trace has at most {MAX_BUFFERS} buffers and {most} events"
            )));
        }
        for Region { name, length, element_bytes, columns } in &self.buffers {
            if u32::try_from(*length).is_err()
                || !(1..=4096).contains(element_bytes)
                || *columns == 0
            {
                return Err(Error::new(format!("the buffer {name:?} cannot be traced"))
                    .note("one has under 2³² elements of 1 to 4096 bytes, and a column or more"));
            }
        }
        let fits = |Span { buffer, offset, count }| {
            self.buffers.get(usize::from(buffer)).is_some_and(|region| {
                u64::from(offset) + u64::from(count) <= region.length as u64
                    && (1..=MAX_SPAN_BYTES / region.element_bytes).contains(&(count as usize))
            })
        };
        match self.events.iter().position(|event| !event.span().is_none_or(fits)) {
            Some(number) => Err(Error::new(format!("event {number} is no possible access")).note(
                format!("one is of whole elements in a buffer, up to {MAX_SPAN_BYTES} bytes"),
            )),
            None => Ok(self),
        }
    }
}

/// A summary: a notebook should not print two million events.
impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Totals { reads, writes, instructions, multiply_adds } = self.totals();
        write!(f, "{reads} reads, {writes} writes")?;
        if instructions > 0 {
            write!(f, ", {multiply_adds} multiply-adds in {instructions} instructions")?;
        }
        if self.dropped > 0 {
            write!(f, ", and {} more events that were not kept", self.dropped)?;
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    buffers: Vec<Region>,
    events: Vec<Event>,
    dropped: u64,
}

fn check_version(version: u32) -> Result<()> {
    if version == VERSION {
        return Ok(());
    }
    Err(Error::new(format!("this trace has format {version}, and only {VERSION} is known here"))
        .note("open it with a newer Stridewise"))
}

impl TryFrom<Stored> for Trace {
    type Error = Error;

    fn try_from(Stored { version, buffers, events, dropped }: Stored) -> Result<Trace> {
        check_version(version)?;
        Trace { buffers, events, dropped }.checked()
    }
}

impl From<Trace> for Stored {
    fn from(Trace { buffers, events, dropped }: Trace) -> Stored {
        Stored { version: VERSION, buffers, events, dropped }
    }
}
