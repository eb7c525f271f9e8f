//! What a run leaves behind.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::findings::point_name;
use super::{Costs, Finding, Request};
use crate::types::{Form, Number};

/// What the stepper saw. It prints as a report.
#[derive(Clone)]
#[non_exhaustive]
pub struct Run {
    /// What the shader did wrong.
    pub findings: Vec<Finding>,
    /// What its accesses cost.
    pub costs: Costs,
    /// Its buffers and uniforms, in order, as they were left. Its other variables follow.
    pub variables: Vec<Variable>,
    /// What the watched workgroup did, from barrier to barrier.
    pub phases: Vec<Phase>,
    /// Whether that workgroup did more than was kept.
    pub is_cut: bool,
    /// The threads of a workgroup, along x, y and z.
    pub workgroup_size: [u32; 3],
    /// The workgroups, likewise.
    pub workgroups: [u32; 3],
    /// How many threads wrote to storage or to workgroup memory. Only those can race.
    pub threads_at_work: u64,
    /// The buffers that the shader reads and that nobody gave it.
    pub made_up: Vec<String>,
    /// What works here, but not on every GPU.
    pub notes: Vec<String>,
}

/// What the threads of a workgroup do between two barriers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Phase {
    /// Warp after warp.
    pub requests: Vec<Request>,
    /// The line of the barrier that ends it. The last has none.
    pub barrier: Option<u32>,
    /// What each variable holds at its end. Uniforms, and what there is no room for, are left empty.
    pub contents: Vec<Vec<u32>>,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// In the GPU's main memory, which is large, slow, and shared by all threads.
    Storage,
    /// In a small, fast memory, of which each workgroup has its own.
    Workgroup,
    /// Among the constants of a dispatch.
    Uniform,
    /// In one thread's registers.
    Thread,
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Touch {
    /// It only reads.
    Read,
    /// It only writes.
    Write,
    /// An atomic op does both at once.
    Update,
}

impl Touch {
    /// As in "thread 3 reads".
    #[doc(hidden)]
    pub fn verb(self) -> &'static str {
        match self {
            Touch::Read => "reads",
            Touch::Write => "writes",
            Touch::Update => "updates",
        }
    }
}

/// One of a shader's variables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the shader.
    pub name: String,
    /// Where it lives.
    pub space: Space,
    /// Whether threads may write it.
    pub is_written: bool,
    /// Its bits, unless each thread has its own.
    pub words: Vec<u32>,
    pub(crate) form: Arc<Form>,
    pub(crate) first_register: u32,
}

impl Variable {
    pub(crate) fn new(name: &str, space: Space, is_written: bool, form: &Arc<Form>) -> Variable {
        let (name, form) = (name.to_owned(), form.clone());
        Variable { name, space, is_written, words: Vec::new(), form, first_register: 0 }
    }

    /// The bytes that each of its words stands for on a GPU: 4, or 2 for `f16`.
    pub fn word_bytes(&self) -> u32 {
        self.form.number_at(0).bytes()
    }

    /// The type of its word number `word`.
    pub fn number_at(&self, word: u32) -> Number {
        self.form.number_at(word)
    }

    /// What `bits` would mean there, in the fewest digits.
    #[doc(hidden)]
    pub fn shown(&self, word: u32, bits: u32) -> String {
        match self.number_at(word) {
            Number::F32 => format!("{:?}", f32::from_bits(bits)).trim_end_matches(".0").to_owned(),
            integer => integer.read(bits).to_string(),
        }
    }

    /// Its words, as numbers.
    pub fn values(&self) -> Vec<f64> {
        (0..).zip(&self.words).map(|(word, &bits)| self.number_at(word).read(bits)).collect()
    }

    /// How the shader would write the `words` from `word` on: `tile[3][4]`.
    pub fn address(&self, word: u32, words: u32) -> String {
        self.name.clone() + &self.form.path_to(word, |form| words > 1 && form.is_vector()).0
    }

    /// The same for the array at `word` whose type has this length and this stride.
    pub(crate) fn array_at(&self, word: u32, declared: [u32; 2]) -> String {
        let is_it = |form: &Form| matches!(*form, Form::Row { length, stride, .. } if [length, stride] == declared);
        self.name.clone() + &self.form.path_to(word, is_it).0
    }

    /// The words in each row, if it is an array of arrays.
    #[doc(hidden)]
    pub fn row_words(&self) -> Option<u32> {
        let Form::Row { part, stride, .. } = &*self.form else { return None };
        matches!(**part, Form::Row { is_vector: false, .. }).then_some(*stride)
    }
}

impl Run {
    /// How many threads were launched.
    pub fn threads(&self) -> u64 {
        self.workgroup_size.iter().chain(&self.workgroups).map(|&count| u64::from(count)).product()
    }

    /// Whether enough happened for a race to show.
    pub fn was_exercised(&self) -> bool {
        self.threads_at_work > 1
    }

    /// What a run with no findings says.
    #[doc(hidden)]
    pub fn verdict(&self) -> &'static str {
        match self.threads_at_work {
            0 => {
                "No thread wrote anything, so this run shows nothing. Check the sizes that the shader is given."
            }
            1 => {
                "Nothing was found, but only one thread wrote anything, so races were hardly tried."
            }
            _ => "No race, no access out of bounds, and every barrier is reached by all.",
        }
    }

    /// What the verdict rests on.
    #[doc(hidden)]
    pub fn basis(&self) -> String {
        let groups = match self.workgroups.iter().map(|&count| u64::from(count)).product() {
            1 => "1 workgroup".to_owned(),
            count => format!("{count} workgroups"),
        };
        let made_up = match &self.made_up[..] {
            [] => String::new(),
            names => format!(" Made-up input: {}.", names.join(", ")),
        };
        format!(
            "Threads that wrote: {} of {}, in {groups}.{made_up}",
            self.threads_at_work,
            self.threads()
        )
    }

    /// Thread `number` of a workgroup, as its `local_invocation_id`: `3` or `(3, 1)`.
    #[doc(hidden)]
    pub fn thread_name(&self, number: u32) -> String {
        point_name(number, self.workgroup_size)
    }

    /// The same for a workgroup.
    #[doc(hidden)]
    pub fn workgroup_name(&self, number: u32) -> String {
        point_name(number, self.workgroups)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.findings.is_empty() {
            writeln!(f, "{}", self.verdict())?;
        }
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "Note: {note}"))?;
        writeln!(f, "{}", self.basis())?;
        let Costs { reads, writes, most_reads, most_writes, storage, workgroup, sites, .. } =
            &self.costs;
        write!(
            f,
            "Storage: reads {reads}, writes {writes}; by one thread at most {most_reads} and \
             {most_writes}. Transactions {}, bank conflicts {}.",
            storage.transactions, workgroup.conflicts
        )?;
        let Costs { subgroup_ops, matrix_products, .. } = self.costs;
        if subgroup_ops + matrix_products > 0 {
            write!(f, " Subgroup ops {subgroup_ops}, matrix products {matrix_products}.")?;
        }
        sites.iter().try_for_each(|site| {
            write!(
                f,
                "\n  line {} {} {}: {}",
                site.line,
                site.touch.verb(),
                site.variable,
                site.traffic
            )
        })
    }
}

/// A notebook shows a cell's value in this form.
impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
