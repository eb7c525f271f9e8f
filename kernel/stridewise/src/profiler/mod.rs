//! Where the time and the memory of eager code go.
//!
//! The profiler is an [`Observer`](crate::observe::Observer). An op that is composed of others counts
//! as one, and the work of `backward` counts under the op, the line and the module that it differentiates.

mod chrome;
mod memory;
mod recorder;
mod report;
mod roofs;

use std::collections::HashMap;
use std::panic::Location;

use stridewise_nn::{Module, Part};

pub use self::memory::{Memory, Use};
use self::recorder::Recorder;
use crate::observe::observe;
use crate::{Device, OrPanic};

/// Runs `work`, and measures each op that it calls on this thread. On a GPU it waits after each.
///
/// ```
/// # use stridewise::prelude::*;
/// let x = Tensor::rand([64, 32]);
/// let measured = profile(|| x.t().reshape([-1]).exp());
/// assert_eq!((measured.copies()[0].op, measured.copies()[0].bytes), ("reshape", 64 * 32 * 4));
/// ```
#[track_caller]
pub fn profile<T>(work: impl FnOnce() -> T) -> Profile {
    observe(Recorder::new(), || drop(work())).1.finish().or_panic()
}

/// What [`profile`] measured. It prints as tables, and shows as a figure.
#[derive(Clone)]
pub struct Profile {
    /// From start to end, with the time between ops.
    pub seconds: f64,
    /// The bytes of the storages that the ops touched, through time.
    pub memory: Memory,
    calls: Vec<Call>,
    device: Device,
    paths: HashMap<Identity, String>,
}

/// The part of a training step that some work belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    /// All that is neither of the others.
    Forward,
    /// Within `backward`.
    Backward,
    /// An optimizer's `step` and `zero_grad`, and the clipping of gradients.
    Optimizer,
}

/// The calls that share an op, a module or a line, in one phase.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// What they share.
    pub name: String,
    /// When they ran.
    pub phase: Phase,
    /// How many there were.
    pub calls: u64,
    /// How long they took in all.
    pub seconds: f64,
    /// What their kernels read and wrote. An element that is read many times by one counts once.
    pub bytes: u64,
    /// Their arithmetic on single numbers. A multiply-add is two.
    pub flops: u64,
}

/// The copies that one line made for one reason.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Copies {
    /// As `file:line`.
    pub line: String,
    /// The op that the line called.
    pub op: &'static str,
    /// When they were made.
    pub phase: Phase,
    /// Why a view would not do.
    pub reason: String,
    /// How many there were.
    pub count: u64,
    /// What they wrote in all.
    pub bytes: u64,
}

/// A module's address and the name of its type.
type Identity = (usize, &'static str);

/// Who asked for some work.
#[derive(Clone, Copy)]
struct Site {
    op: &'static str,
    caller: Option<&'static Location<'static>>,
    module: Option<Identity>,
}

#[derive(Clone)]
struct Call {
    site: Site,
    phase: Phase,
    start: f64,
    seconds: f64,
    bytes: u64,
    flops: u64,
    /// The reason for each, and its bytes.
    copies: Vec<(String, u64)>,
}

impl Site {
    fn line(&self) -> String {
        self.caller.map_or("(no op)".to_owned(), |at| format!("{}:{}", at.file(), at.line()))
    }
}

impl Profile {
    /// Calls the modules in `model` by their paths, such as `blocks.0.up`, and not by their types.
    /// The model must not have moved since.
    #[must_use]
    pub fn named(mut self, model: &dyn Module) -> Profile {
        let mut unvisited = model.parts();
        while let Some((path, part)) = unvisited.pop() {
            let children = match part {
                Part::Tensor(_) => Vec::new(),
                Part::List(parts) => {
                    (0..).map(|number: u32| number.to_string()).zip(parts).collect()
                }
                Part::Module(module) => {
                    // Modules with no fields, such as `Relu`, may all have one address.
                    self.paths.extend(
                        (size_of_val(module) > 0).then(|| (module.identity(), path.clone())),
                    );
                    module.parts()
                }
            };
            unvisited
                .extend(children.into_iter().map(|(name, part)| (format!("{path}.{name}"), part)));
        }
        self
    }

    /// The totals for each op, the slowest first.
    pub fn by_op(&self) -> Vec<Row> {
        self.rows(|site| site.op.to_owned())
    }

    /// The same for each source line.
    pub fn by_line(&self) -> Vec<Row> {
        self.rows(Site::line)
    }

    /// The same for each module, without the modules within it.
    pub fn by_module(&self) -> Vec<Row> {
        self.rows(|site| self.module_of(site))
    }

    /// Every copy, the largest first.
    pub fn copies(&self) -> Vec<Copies> {
        let mut totals = HashMap::<_, (u64, u64)>::new();
        for Call { site, phase, copies, .. } in &self.calls {
            for (reason, bytes) in copies {
                let total =
                    totals.entry((site.line(), site.op, *phase, reason.clone())).or_default();
                *total = (total.0 + 1, total.1 + bytes);
            }
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_by(|a, b| b.1.1.cmp(&a.1.1).then(a.0.cmp(&b.0)));
        let listed = |((line, op, phase, reason), (count, bytes))| Copies {
            line,
            op,
            phase,
            reason,
            count,
            bytes,
        };
        totals.into_iter().map(listed).collect()
    }

    fn module_of(&self, site: &Site) -> String {
        let Some(identity @ (_, type_name)) = site.module else { return "(no module)".to_owned() };
        let bare = type_name.split('<').next().and_then(|path| path.rsplit("::").next());
        self.paths.get(&identity).map_or(bare.unwrap_or(type_name), String::as_str).to_owned()
    }

    fn rows(&self, name_of: impl Fn(&Site) -> String) -> Vec<Row> {
        let mut rows = HashMap::new();
        for &Call { ref site, phase, seconds, bytes, flops, .. } in &self.calls {
            let name = name_of(site);
            let row = rows.entry((name.clone(), phase)).or_insert(Row {
                name,
                phase,
                calls: 0,
                seconds: 0.0,
                bytes: 0,
                flops: 0,
            });
            (row.calls, row.seconds) = (row.calls + 1, row.seconds + seconds);
            (row.bytes, row.flops) = (row.bytes + bytes, row.flops + flops);
        }
        let mut rows = Vec::from_iter(rows.into_values());
        rows.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        rows
    }
}
