//! What a shader did wrong, in words that say where, who, and what to do about it.

use std::fmt;

use serde::Serialize;

use super::memory::Moment;
use super::races::Visit;
use super::{Space, Touch, Variable};

/// One mistake. It stands for all the like ones on the same lines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Which mistake it is.
    pub kind: FindingKind,
    /// Where it happened, counting from 1.
    pub line: u32,
    /// What happened, and the likely fix.
    pub message: String,
    /// The threads that the message names.
    pub threads: Vec<Thread>,
    /// The element, as the shader would write it: `tile[3][4]`.
    pub address: Option<String>,
    /// How often it happened.
    pub count: u64,
    /// Where the other access of a race is.
    pub other_line: Option<u32>,
    /// Whether it comes out differently when other numbers are made up for the buffers.
    pub rests_on_made_up_input: bool,
    /// The number of the variable among the run's, and the word in it.
    #[serde(skip)]
    #[doc(hidden)]
    pub word: Option<(usize, u32)>,
    /// How many barriers the first thread had passed.
    #[serde(skip)]
    pub phase: usize,
}

/// The mistakes that the stepper finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// Two threads use one word, at least one writes it, and nothing orders them. For an atomic,
    /// that counts only if another order gives another result.
    Race,
    /// An index is past the end of its array.
    OutOfBounds,
    /// Only some threads of a workgroup reach a barrier. The run stops there.
    DivergentBarrier,
    /// A lane takes a value from one that is not there, or only some lanes use a cooperative matrix.
    DivergentSubgroup,
    /// The shader took too long. The run stops there.
    StepLimit,
}

/// Who did something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Thread {
    /// Its `workgroup_id`.
    pub workgroup: [u32; 3],
    /// Its `local_invocation_id`.
    pub local: [u32; 3],
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self.kind {
            FindingKind::Race => "race",
            FindingKind::OutOfBounds => "out of bounds",
            FindingKind::DivergentBarrier => "divergent barrier",
            FindingKind::DivergentSubgroup => "divergent subgroup",
            FindingKind::StepLimit => "step limit",
        };
        let times = if self.count > 1 { format!(" ({} times)", self.count) } else { String::new() };
        write!(f, "line {}, {kind}{times}: {}", self.line, self.message)
    }
}

/// The point that is number `number` of a grid, where x is fastest.
pub fn point(number: u32, [across, down, _]: [u32; 3]) -> [u32; 3] {
    [number % across, number / across % down, number / across / down]
}

/// That point in words, with only as many axes as the grid uses.
pub fn point_name(number: u32, grid: [u32; 3]) -> String {
    match (point(number, grid), grid) {
        ([x, ..], [_, 1, 1]) => x.to_string(),
        ([x, y, _], [_, _, 1]) => format!("({x}, {y})"),
        ([x, y, z], _) => format!("({x}, {y}, {z})"),
    }
}

/// Collects the findings of a run.
pub struct Findings {
    pub all: Vec<Finding>,
    /// The first two ops on an atomic whose order could matter. A second run tells whether it does.
    pub suspect: Option<Finding>,
    /// The first line that did arithmetic with an infinity or a NaN.
    pub line_with_infinity: Option<u32>,
    size: [u32; 3],
    workgroups: [u32; 3],
    /// The workgroup that is running, and the barriers that it has passed.
    pub workgroup: u32,
    pub phase: usize,
}

impl Findings {
    const MOST: usize = 64;

    pub fn new(size: [u32; 3], workgroups: [u32; 3]) -> Findings {
        let (all, suspect, line_with_infinity) = Default::default();
        Findings { all, suspect, line_with_infinity, size, workgroups, workgroup: 0, phase: 0 }
    }

    fn threads(&self) -> u32 {
        self.size.iter().product()
    }

    /// Threads are numbered through the whole dispatch. This is the running workgroup's first.
    pub fn first_thread(&self) -> u32 {
        self.workgroup * self.threads()
    }

    fn name(&self, thread: u32) -> String {
        let local = point_name(thread % self.threads(), self.size);
        match self.workgroups {
            [1, 1, 1] => format!("thread {local}"),
            grid => {
                format!("thread {local} of workgroup {}", point_name(thread / self.threads(), grid))
            }
        }
    }

    fn blank(&self, kind: FindingKind, line: u32, threads: &[u32], message: String) -> Finding {
        let identify = |&thread: &u32| Thread {
            workgroup: point(thread / self.threads(), self.workgroups),
            local: point(thread % self.threads(), self.size),
        };
        let (threads, phase) = (threads.iter().map(identify).collect(), self.phase);
        Finding {
            kind,
            line,
            message,
            threads,
            address: None,
            count: 1,
            other_line: None,
            rests_on_made_up_input: false,
            word: None,
            phase,
        }
    }

    /// Counts a mistake that is like a known one. Returns whether it needs a finding of its own.
    fn is_new(&mut self, kind: FindingKind, moment: Moment, other_line: Option<u32>) -> bool {
        let is_like = |known: &&mut Finding| {
            let lines = [Some(known.line), known.other_line];
            known.kind == kind
                && known.word.is_some_and(|(variable, _)| variable == moment.variable)
                && (lines == [Some(moment.line), other_line]
                    || lines == [other_line, Some(moment.line)])
        };
        if let Some(known) = self.all.iter_mut().find(is_like) {
            known.count += 1;
            return false;
        }
        self.all.iter().filter(|known| known.kind == kind).count() < Findings::MOST
    }

    pub fn race(
        &mut self,
        variable: &Variable,
        moment: Moment,
        (its_touch, rival): (Touch, Visit),
    ) {
        if !self.is_new(FindingKind::Race, moment, Some(rival.line)) {
            return;
        }
        let both_write = (moment.touch, its_touch) == (Touch::Write, Touch::Write);
        let advice = match variable.space {
            _ if both_write && moment.line == rival.line && moment.words > 1 => {
                "Give each thread a whole vector: to write one component, a GPU may rewrite them all"
            }
            _ if both_write && moment.line == rival.line && rival.phase == self.phase as u32 => {
                "Give each thread an element of its own, or use an atomic"
            }
            _ if rival.thread() < self.first_thread() => {
                "No barrier reaches across workgroups: use another buffer, an atomic or a second dispatch"
            }
            Space::Storage if rival.phase != self.phase as u32 => {
                "The barrier between them is of the wrong kind: workgroupBarrier() orders only \
                 workgroup memory, so use storageBarrier()"
            }
            _ if rival.phase != self.phase as u32 => {
                "The barrier between them is of the wrong kind: storageBarrier() orders only storage \
                 buffers, so use workgroupBarrier()"
            }
            Space::Storage if moment.line == rival.line => {
                "Let each thread write an element that no other uses"
            }
            Space::Storage => {
                "Use another buffer, or put a storageBarrier() between them; workgroupBarrier() orders \
                 only workgroup memory"
            }
            _ => {
                "Put a workgroupBarrier() between them, so that all finish one before any starts the other"
            }
        };
        self.all.push(self.unordered(variable, moment, (its_touch, rival), advice));
    }

    pub fn suspect_order(&mut self, variable: &Variable, moment: Moment, rival: (Touch, Visit)) {
        if self.suspect.is_some() {
            return;
        }
        let remedy = match variable.space {
            _ if rival.1.thread() < self.first_thread() => {
                "No barrier reaches across workgroups: use a second dispatch"
            }
            _ if rival.1.line == moment.line && moment.touch == Touch::Write => {
                "Let one thread store it, or use atomicMax or atomicMin"
            }
            Space::Storage => "Put a storageBarrier() between them",
            _ => "Put a workgroupBarrier() between them",
        };
        let advice = format!("Each op is atomic, but the result depends on their order. {remedy}");
        self.suspect = Some(self.unordered(variable, moment, rival, &advice));
    }

    fn unordered(
        &self,
        variable: &Variable,
        moment: Moment,
        (its_touch, rival): (Touch, Visit),
        advice: &str,
    ) -> Finding {
        let thread = self.first_thread() + moment.thread;
        let address = variable.address(moment.word, moment.words);
        let message = format!(
            "{} {} {address}, which {} {} at line {}, and either may come first. {advice}.",
            self.name(thread),
            moment.touch.verb(),
            self.name(rival.thread()),
            its_touch.verb(),
            rival.line,
        );
        let found = self.blank(FindingKind::Race, moment.line, &[thread, rival.thread()], message);
        let (word, other_line) = (Some((moment.variable, moment.word)), Some(rival.line));
        Finding { address: Some(address), word, other_line, ..found }
    }

    pub fn out_of_bounds(
        &mut self,
        moment: Moment,
        array: impl FnOnce() -> String,
        index: u32,
        length: u32,
    ) {
        if !self.is_new(FindingKind::OutOfBounds, moment, None) {
            return;
        }
        let (thread, array) = (self.first_thread() + moment.thread, array());
        let advice = match index.cast_signed() {
            ..0 => format!("The index went below 0; as a u32 that wraps round to {index}"),
            _ => {
                "Mend the index, or guard it with an `if`: a GPU would quietly use some other element, or none"
                    .to_owned()
            }
        };
        let address = format!("{array}[{}]", index.cast_signed());
        let (name, verb) = (self.name(thread), moment.touch.verb());
        let message =
            format!("{name} {verb} {address}, but {array} has length {length}. {advice}.");
        let found = self.blank(FindingKind::OutOfBounds, moment.line, &[thread], message);
        self.all.push(Finding {
            address: Some(address),
            word: Some((moment.variable, moment.word)),
            ..found
        });
    }

    /// `waiting` threads, among them the first of `pair`, are at a barrier, and the second is not.
    pub fn divergent_barrier(
        &mut self,
        line: u32,
        pair: [u32; 2],
        waiting: usize,
        elsewhere: &str,
    ) {
        // The barrier was meant to prevent these, so they would only hide the cause.
        let (workgroup, phase) = (point(self.workgroup, self.workgroups), self.phase);
        let is_consequence = |known: &Finding| {
            known.kind == FindingKind::Race
                && known.phase == phase
                && known.threads.iter().all(|thread| thread.workgroup == workgroup)
        };
        self.all.retain(|known| !is_consequence(known));
        let pair = pair.map(|thread| self.first_thread() + thread);
        let message = format!(
            "only {waiting} of {} threads wait here: {} does, but {} {elsewhere}. Every thread of a \
             workgroup must reach each barrier, so guard the work around it and not the barrier.",
            self.threads(),
            self.name(pair[0]),
            self.name(pair[1]),
        );
        self.all.push(self.blank(FindingKind::DivergentBarrier, line, &pair, message));
    }

    /// `problem` is a sentence about the thread, but for its name.
    pub fn divergent_subgroup(&mut self, line: u32, thread: u32, problem: &str) {
        let (kind, thread) = (FindingKind::DivergentSubgroup, self.first_thread() + thread);
        match self.all.iter_mut().find(|known| (known.kind, known.line) == (kind, line)) {
            Some(known) => known.count += 1,
            None => self.all.push(self.blank(
                kind,
                line,
                &[thread],
                format!("{} {problem}", self.name(thread)),
            )),
        }
    }

    pub fn step_limit(&mut self, line: u32, thread: u32, limit: u64, is_its_own: bool) {
        let thread = self.first_thread() + thread;
        let name = self.name(thread);
        let message = match is_its_own {
            true => format!(
                "{name} is still going after {limit} steps. Check that this loop can end, and that it \
                 does not wait for another thread, which may never get to run."
            ),
            false => format!(
                "all threads together have taken {limit} steps, and {name} has not ended. Check that \
                 each loop can end, or try a smaller input."
            ),
        };
        self.all.push(self.blank(FindingKind::StepLimit, line, &[thread], message));
    }
}
