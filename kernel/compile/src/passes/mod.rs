//! The passes. Each takes a program and leaves one that computes the same.

mod buffers;
mod dead_code;
mod epilogues;
mod fusion;
pub(crate) mod layouts;
mod row_fusion;
mod search;
mod views;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use stridewise_tensor::{Error, Result, Strided};

use crate::{Node, Prices, Program};

/// One way to improve a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pass {
    /// Drops what no result depends on.
    DeadCode,
    /// Turns views, and copies that strides can stand in for, into the strides of their readers.
    Views,
    /// Merges elementwise ops with each other, with reductions of rows, and with the matmuls before them.
    Fusion,
    /// Searches for the cheapest order of each node's axes.
    Layouts,
    /// Gives a node the memory of one that is no longer needed.
    Buffers,
}

impl Pass {
    /// All of them, in the order in which they run.
    pub const ALL: &[Pass] =
        &[Pass::DeadCode, Pass::Views, Pass::Fusion, Pass::Layouts, Pass::Buffers];

    /// Its name in a heading.
    pub fn name(self) -> &'static str {
        match self {
            Pass::DeadCode => "dead code",
            Pass::Views => "views",
            Pass::Fusion => "fusion",
            Pass::Layouts => "layouts",
            Pass::Buffers => "buffers",
        }
    }
}

/// Which passes are off, and which nodes have an order of your choosing.
///
/// ```
/// # use stridewise_compile::{Options, Pass, compile};
/// let mut f = compile(|[x]| x.exp().tanh(), [&[4, 8]]);
/// f.set_options(Options::new().without(Pass::Buffers).pin("exp.0", [0, 1]));
/// assert_eq!(f.program().nodes()[1].label(), "exp.0 [4,8]{0,1}");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// The passes that do not run.
    pub off: BTreeSet<Pass>,
    /// An order, from the fastest axis to the slowest, for each of these nodes.
    pub pins: BTreeMap<String, Vec<usize>>,
    /// What the search for layouts goes by, if not the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
}

impl Options {
    /// Every pass, and no pin.
    pub fn new() -> Options {
        Options::default()
    }

    /// Switches a pass off.
    #[must_use]
    pub fn without(mut self, pass: Pass) -> Options {
        self.off.insert(pass);
        self
    }

    /// Keeps a node in memory, with its axes in this order, from the fastest to the slowest. For an
    /// input, that is the order in which it is taken without a copy.
    #[must_use]
    pub fn pin(mut self, node: &str, minor_to_major: impl Into<Vec<usize>>) -> Options {
        self.pins.insert(node.to_owned(), minor_to_major.into());
        self
    }

    /// Has the search for layouts go by these prices, such as [measured](Prices::measure) ones.
    #[must_use]
    pub fn prices(self, prices: Prices) -> Options {
        Options { prices: Some(prices), ..self }
    }

    fn is_pinned(&self, node: &Node) -> bool {
        self.pins.contains_key(&node.name)
    }

    fn check(&self, program: &Program) -> Result<()> {
        let pinnable = || program.nodes.iter().filter(|node| node.can_be_pinned());
        for (name, order) in &self.pins {
            let Some(node) = pinnable().find(|node| node.name == *name) else {
                let alike = pinnable().filter(|node| name.starts_with(node.kind()));
                let alike = Vec::from_iter(alike.take(8).map(Node::label));
                return Err(Error::new(format!("no node {name} can be pinned")).note(
                    match &alike[..] {
                        [] => "print the function to see its nodes".to_owned(),
                        _ => format!("of that kind there are: {}", alike.join(", ")),
                    },
                ));
            };
            let layout = Strided::dense(&node.shape, order.iter().copied());
            layout.map_err(|error| error.during(format!("pin({name:?}, {order:?})")))?;
        }
        Ok(())
    }
}

/// A program as it was traced, or as a pass left it. The stage before is what that pass was given.
#[derive(Clone)]
#[non_exhaustive]
pub struct Stage {
    /// None, for the trace.
    pub pass: Option<Pass>,
    /// What happened, in a sentence.
    pub note: String,
    /// The result.
    pub program: Program,
}

impl Program {
    /// This program, and what each pass in turn makes of it. The last is ready to run.
    ///
    /// ```
    /// # use stridewise_compile::{Options, compile};
    /// let traced = compile(|[x]| x.t() * 2.0, [&[2, 3]]).stages()[0].program.clone();
    /// let stages = traced.stages(&Options::new())?;
    /// assert_eq!(Vec::from_iter(stages.iter().map(|it| it.program.cost().kernels)), [3, 3, 1, 1, 1, 1]);
    /// # Ok::<(), stridewise_tensor::Error>(())
    /// ```
    pub fn stages(&self, options: &Options) -> Result<Vec<Stage>> {
        options.check(self)?;
        let note = "Each kernel and each view is a node, with memory of its own.".to_owned();
        let mut stages = vec![Stage { pass: None, note, program: self.clone() }];
        let mut program = self.clone();
        for &pass in Pass::ALL {
            let is_on = !options.off.contains(&pass);
            // Copies that are needed, and some place for each node, cannot be switched off.
            let note = match pass {
                Pass::Layouts => layouts::run(&mut program, options, is_on),
                Pass::Buffers => buffers::run(&mut program, is_on),
                _ if !is_on => "This pass is off.".to_owned(),
                Pass::DeadCode => dead_code::run(&mut program),
                Pass::Views => views::run(&mut program, options),
                Pass::Fusion => fusion::run(&mut program, options),
            };
            stages.push(Stage { pass: Some(pass), note, program: program.clone() });
        }
        Ok(stages)
    }

    /// Drops the nodes that are not kept, and says so.
    fn retain_and_tell(&mut self, is_kept: &[bool], what_became_of_them: &str) -> String {
        let gone = self.nodes.iter().zip(is_kept).filter(|(_, is_kept)| !**is_kept);
        let gone = Vec::from_iter(gone.map(|(node, _)| node.name.as_str()));
        let note = match gone.len() {
            0 => "Nothing changes.".to_owned(),
            1..=5 => format!("{what_became_of_them}: {}.", gone.join(", ")),
            count => {
                format!("{what_became_of_them}: {} and {} more.", gone[..4].join(", "), count - 4)
            }
        };
        self.retain(is_kept);
        note
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}. {}\n{}", self.pass.map_or("traced", Pass::name), self.note, self.program)
    }
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
