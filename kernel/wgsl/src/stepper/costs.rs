//! What a shader's accesses would cost on a GPU, where 32 threads make each one together.

use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use stridewise_layout::OrderBy;
use stridewise_trace::Warp;

use super::memory::Moment;
use super::program::Collective;
use super::{Space, Touch, Variable};

/// The accesses that the threads of one warp make with one instruction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// Where in the source.
    pub line: u32,
    /// The number of the variable among the run's.
    pub variable: usize,
    /// Where that lives.
    pub space: Space,
    /// What is done to it.
    pub touch: Touch,
    /// How many words each thread moves.
    pub words: u32,
    /// The bytes that a word stands for: 4, or 2 for `f16`.
    pub word_bytes: u32,
    /// Each thread that takes part, by its number in the workgroup, and its first word.
    pub threads: Vec<(u32, u32)>,
}

impl Request {
    /// The parts that the banks serve one after another, each with the threads in it. All banks
    /// together give 32 words, so a warp that wants vectors goes a half or a quarter at a time.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = (&[(u32, u32)], Warp)> {
        let together =
            Warp::THREADS as u32 / (self.words * self.word_bytes).div_ceil(4).next_power_of_two();
        let parts = self.threads.chunk_by(move |a, b| a.0 / together == b.0 / together);
        parts.map(|threads| (threads, self.warp_of(threads)))
    }

    fn warp_of(&self, threads: &[(u32, u32)]) -> Warp {
        let width = u64::from(self.words.next_power_of_two());
        let elements = threads.iter().map(|&(_, word)| u64::from(word) / width);
        Warp::new(elements, u64::from(self.word_bytes) * width)
            .expect("at most 32 threads move at most 4 words each")
    }

    /// What it costs.
    pub fn traffic(&self) -> Traffic {
        let mut traffic = Traffic { requests: 1, ..Traffic::default() };
        if self.space == Space::Storage {
            traffic.transactions = self.warp_of(&self.threads).transactions() as u64;
            return traffic;
        }
        for passes in self.parts().map(|(_, part)| part.passes() as u64) {
            traffic.conflicts += passes - 1;
            traffic.ways = traffic.ways.max(passes);
        }
        traffic
    }
}

/// The cost of some requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Traffic {
    /// How many there were.
    pub requests: u64,
    /// The sectors of 32 bytes that they moved to or from storage buffers.
    pub transactions: u64,
    /// The extra passes that they took because words of workgroup memory share a bank.
    pub conflicts: u64,
    /// The most words that one of them wanted from one bank at once. 1 is no conflict.
    pub ways: u64,
}

impl std::iter::Sum for Traffic {
    fn sum<Parts: Iterator<Item = Traffic>>(parts: Parts) -> Traffic {
        parts.fold(Traffic::default(), |total, part| Traffic {
            requests: total.requests + part.requests,
            transactions: total.transactions + part.transactions,
            conflicts: total.conflicts + part.conflicts,
            ways: total.ways.max(part.ways),
        })
    }
}

/// As in `4 transactions per request` or `32-way bank conflict`.
impl fmt::Display for Traffic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let each = (10.0 * self.transactions as f64 / self.requests.max(1) as f64).round() / 10.0;
        match self.ways {
            0 => write!(f, "{each} transaction{} per request", if each == 1.0 { "" } else { "s" }),
            1 => write!(f, "no bank conflict"),
            ways => write!(f, "{ways}-way bank conflict"),
        }
    }
}

/// All that one line does to one variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// Where in the source.
    pub line: u32,
    /// The variable's name.
    pub variable: String,
    /// Where that lives.
    pub space: Space,
    /// What is done to it.
    pub touch: Touch,
    /// What that costs.
    #[serde(flatten)]
    pub traffic: Traffic,
}

/// What a whole run costs. Reads and writes count the numbers moved to and from storage buffers.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Costs {
    /// By all threads.
    pub reads: u64,
    /// By all threads.
    pub writes: u64,
    /// By the thread that reads most.
    pub most_reads: u64,
    /// By the thread that writes most.
    pub most_writes: u64,
    /// The numbers read from workgroup memory by the thread that reads most there.
    pub most_workgroup_reads: u64,
    /// The barriers of the workgroup that passes most.
    pub most_barriers: u64,
    /// The shuffles, votes, reductions and scans of all subgroups.
    pub subgroup_ops: u64,
    /// Their products of cooperative matrices.
    pub matrix_products: u64,
    /// All requests to storage buffers.
    pub storage: Traffic,
    /// All requests to workgroup memory.
    pub workgroup: Traffic,
    /// The same, line by line.
    pub sites: Vec<Site>,
}

/// What one thread has done with shared memory, in words.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub reads: u64,
    pub writes: u64,
    pub workgroup_reads: u64,
    /// Whether it has written to storage or to workgroup memory.
    pub has_written: bool,
}

/// Threads run one at a time here, so this sorts a warp's accesses back into its requests.
#[derive(Default)]
pub struct Meter {
    open: Vec<Request>,
    /// The place of each in `open`, by where in the program its threads were.
    places: FxHashMap<u64, usize>,
    sites: FxHashMap<(u32, usize, Touch), Traffic>,
    costs: Costs,
}

impl Meter {
    pub fn note(&mut self, moment: Moment, target: &Variable, place: usize, trail: &[u32]) {
        let Moment { thread, line, touch, variable, word, words } = moment;
        let key = FxBuildHasher.hash_one((place, variable, trail, thread / Warp::THREADS as u32));
        let place = *self.places.entry(key).or_insert_with(|| {
            let (space, word_bytes) = (target.space, target.word_bytes());
            self.open.push(Request {
                line,
                variable,
                space,
                touch,
                words,
                word_bytes,
                threads: Vec::new(),
            });
            self.open.len() - 1
        });
        let threads = &mut self.open[place].threads;
        // Two keys could be the same by chance, and a warp must not grow past its size.
        if let Err(place) = threads.binary_search_by_key(&thread, |&(other, _)| other)
            && threads.first().is_none_or(|&(first, _)| (first ^ thread) < Warp::THREADS as u32)
        {
            threads.insert(place, (thread, word));
        }
    }

    /// A matrix that is loaded or stored counts as the requests that its lanes make.
    pub fn note_collective(&mut self, op: &Collective) {
        match op {
            Collective::MultiplyAdd { .. } => self.costs.matrix_products += 1,
            Collective::Matrix(_) => {}
            Collective::Ballot { .. } | Collective::Fold { .. } | Collective::Gather { .. } => {
                self.costs.subgroup_ops += 1
            }
        }
    }

    /// Counts the requests of a warp whose threads have all stopped, and gives them away.
    pub fn end_warp(&mut self) -> Vec<Request> {
        self.places.clear();
        for request in &self.open {
            let site =
                self.sites.entry((request.line, request.variable, request.touch)).or_default();
            *site = [*site, request.traffic()].into_iter().sum();
        }
        std::mem::take(&mut self.open)
    }

    pub fn end_thread(
        &mut self,
        Usage { reads, writes, workgroup_reads, .. }: Usage,
        barriers: usize,
    ) {
        let costs = &mut self.costs;
        costs.most_workgroup_reads = costs.most_workgroup_reads.max(workgroup_reads);
        costs.most_barriers = costs.most_barriers.max(barriers as u64);
        (costs.reads, costs.most_reads) = (costs.reads + reads, costs.most_reads.max(reads));
        (costs.writes, costs.most_writes) = (costs.writes + writes, costs.most_writes.max(writes));
    }

    pub fn into_costs(self, variables: &[Variable]) -> Costs {
        let mut sites = Vec::from_iter(self.sites);
        sites.order_by(|&((line, variable, touch), _)| (line, touch, variable));
        let sites = Vec::from_iter(sites.into_iter().map(|((line, variable, touch), traffic)| {
            let Variable { name, space, .. } = &variables[variable];
            Site { line, variable: name.clone(), space: *space, touch, traffic }
        }));
        let total = |space| sites.iter().filter(|it| it.space == space).map(|it| it.traffic).sum();
        Costs {
            storage: total(Space::Storage),
            workgroup: total(Space::Workgroup),
            sites,
            ..self.costs
        }
    }
}
