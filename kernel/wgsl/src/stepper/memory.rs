//! The memory that threads share, and the watch that is kept on it.

use rustc_hash::FxHashMap;

use super::costs::{Meter, Usage};
use super::findings::Findings;
use super::program::AtomicKind;
use super::races::{AtomicHistory, History, Visit};
use super::{Space, Touch, Variable};

/// One access by one thread.
#[derive(Clone, Copy)]
pub struct Moment {
    /// Its number within the workgroup.
    pub thread: u32,
    pub line: u32,
    pub touch: Touch,
    pub variable: usize,
    pub word: u32,
    pub words: u32,
}

pub struct Memory {
    pub variables: Vec<Variable>,
    /// One for each word of each variable that threads can write.
    histories: Vec<Vec<History>>,
    atomics: FxHashMap<(usize, u32), AtomicHistory>,
    workgroup_epoch: u32,
    storage_epoch: u32,
    pub findings: Findings,
    pub meter: Option<Meter>,
}

impl Memory {
    pub fn new(variables: Vec<Variable>, findings: Findings, meter: Option<Meter>) -> Memory {
        let blank = |it: &Variable| {
            vec![History::default(); if it.is_written { it.words.len() } else { 0 }]
        };
        let histories = variables.iter().map(blank).collect();
        let atomics = FxHashMap::default();
        Memory {
            variables,
            histories,
            atomics,
            workgroup_epoch: 0,
            storage_epoch: 0,
            findings,
            meter,
        }
    }

    /// WGSL promises that workgroup memory starts as zeros. Returns how much there is.
    pub fn begin_workgroup(&mut self, number: u32) -> usize {
        self.findings.workgroup = number;
        self.pass_barrier(true, true);
        let shared = self.variables.iter_mut().filter(|it| it.space == Space::Workgroup);
        shared.fold(0, |cleared, variable| {
            variable.words.fill(0);
            cleared + variable.words.len()
        })
    }

    pub fn pass_barrier(&mut self, orders_workgroup: bool, orders_storage: bool) {
        self.workgroup_epoch += u32::from(orders_workgroup);
        self.storage_epoch += u32::from(orders_storage);
    }

    /// Where a variable starts among a thread's registers, if that is where it is.
    pub fn first_register(&self, variable: usize) -> Option<u32> {
        let variable = &self.variables[variable];
        (variable.space == Space::Thread).then_some(variable.first_register)
    }

    /// The words from a pointer to the end of its buffer.
    pub fn room(&self, [variable, word, ..]: [u32; 4]) -> u32 {
        (self.variables[variable as usize].words.len() as u32).saturating_sub(word)
    }

    pub fn words(&mut self, Moment { variable, word, words, .. }: Moment) -> &mut [u32] {
        &mut self.variables[variable].words[word as usize..][..words as usize]
    }

    /// Looks for an earlier access that races with this one.
    pub fn check(&mut self, moment: Moment) {
        let variable = &self.variables[moment.variable];
        if !variable.is_written {
            return;
        }
        let (now, strangers) = self.visit(moment);
        let histories =
            &mut self.histories[moment.variable][moment.word as usize..][..moment.words as usize];
        let rivals =
            histories.iter_mut().map(|history| history.visit(moment.touch, now, strangers));
        if let Some(rival) = rivals.fold(None, Option::or) {
            self.findings.race(variable, moment, rival);
        }
    }

    /// Looks for an earlier op on an atomic with which this one does not commute.
    pub fn check_atomic(&mut self, moment: Moment, kind: AtomicKind, changes: bool) {
        let (now, strangers) = self.visit(moment);
        let history = self.atomics.entry((moment.variable, moment.word)).or_default();
        if let Some(rival) = history.visit((kind, moment.touch, changes), now, strangers) {
            self.findings.suspect_order(&self.variables[moment.variable], moment, rival);
        }
    }

    /// The access as a word remembers it, and how many threads of other workgroups share that word.
    fn visit(&self, moment: Moment) -> (Visit, u32) {
        let first_thread = self.findings.first_thread();
        let (epoch, strangers) = match self.variables[moment.variable].space {
            Space::Storage => (self.storage_epoch, first_thread),
            _ => (self.workgroup_epoch, 0),
        };
        let phase = self.findings.phase as u32;
        (Visit::new(first_thread + moment.thread, epoch, phase, moment.line), strangers)
    }

    /// `declared` is the length and the stride in the type of the array that `index` missed.
    pub fn note_out_of_bounds(&mut self, moment: Moment, index: u32, declared: [u32; 2]) {
        let room = self.room([moment.variable as u32, moment.word, 0, 0]);
        let length = if declared[0] > 0 { declared[0] } else { room / declared[1] };
        let variable = &self.variables[moment.variable];
        self.findings.out_of_bounds(
            moment,
            || variable.array_at(moment.word, declared),
            index,
            length,
        );
    }

    /// Uniforms come from a cache of their own, and are not counted.
    pub fn count(&mut self, moment: Moment, place: usize, trail: &[u32], usage: &mut Usage) {
        let space = self.variables[moment.variable].space;
        let Some(meter) = self.meter.as_mut().filter(|_| space != Space::Uniform) else { return };
        meter.note(moment, &self.variables[moment.variable], place, trail);
        let reads = u64::from(moment.touch != Touch::Write) * u64::from(moment.words);
        if space == Space::Storage {
            usage.reads += reads;
            usage.writes += u64::from(moment.touch != Touch::Read) * u64::from(moment.words);
        } else {
            usage.workgroup_reads += reads;
        }
    }
}
