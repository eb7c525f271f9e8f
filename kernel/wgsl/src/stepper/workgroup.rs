//! Takes the threads of a workgroup from barrier to barrier.

use std::ops::ControlFlow;

use naga::BuiltIn;
use stridewise_tensor::interrupt;
use stridewise_trace::Warp;

use super::costs::Meter;
use super::findings::{Findings, point};
use super::memory::Memory;
use super::subgroup::Subgroup;
use super::thread::{Stop, ThreadState};
use super::{Finding, Phase, Program, Run, Space, Stepper, Variable, portability};

/// How much of the watched workgroup is kept, and up to what size a variable's contents are.
const MOST_PHASES: usize = 256;
const MOST_REQUESTS: usize = 1 << 15;
const MOST_CONTENT_WORDS: usize = 1 << 12;
/// For all the variables of one phase together, since a shader may have a thousand buffers.
const MOST_PHASE_WORDS: usize = 1 << 16;

/// The threads and the memory, which each workgroup uses in turn.
pub struct Workgroup<'a> {
    stepper: &'a Stepper,
    program: &'a Program,
    threads: Vec<ThreadState>,
    memory: Memory,
    size: [u32; 3],
    workgroups: [u32; 3],
    steps_left: u64,
    phases: Vec<Phase>,
    requests_left: usize,
    is_cut: bool,
    threads_at_work: u64,
}

impl<'a> Workgroup<'a> {
    pub fn new(
        stepper: &'a Stepper,
        program: &'a Program,
        variables: Vec<Variable>,
        size: [u32; 3],
        workgroups: [u32; 3],
    ) -> Workgroup<'a> {
        let meter = stepper.counts_costs.then(Meter::default);
        Workgroup {
            stepper,
            program,
            threads: (0..size.iter().product()).map(|_: u32| ThreadState::new(program)).collect(),
            memory: Memory::new(variables, Findings::new(size, workgroups), meter),
            size,
            workgroups,
            steps_left: stepper.steps,
            phases: Vec::new(),
            requests_left: MOST_REQUESTS,
            is_cut: false,
            threads_at_work: 0,
        }
    }

    /// Runs workgroup `number`, and says whether the next can follow.
    pub fn run(&mut self, number: u32) -> ControlFlow<()> {
        self.begin(number);
        let is_watched = self.stepper.watched == Some(number);
        self.memory.findings.phase = 0;
        let flow = loop {
            interrupt::check();
            let mut phase = Phase::default();
            let stop = self.advance(&mut phase, is_watched);
            if let Some(Stop::Barrier { orders_workgroup, orders_storage }) = stop {
                self.memory.pass_barrier(orders_workgroup, orders_storage);
                phase.barrier = Some(self.threads[0].line(self.program));
            }
            if is_watched {
                self.keep(phase);
            }
            match stop {
                Some(Stop::Barrier { .. }) => self.memory.findings.phase += 1,
                Some(Stop::End) => break ControlFlow::Continue(()),
                _ => break ControlFlow::Break(()),
            }
        };
        for ThreadState { usage, .. } in &self.threads {
            self.threads_at_work += u64::from(usage.has_written);
            if let Some(meter) = &mut self.memory.meter {
                meter.end_thread(*usage, self.memory.findings.phase);
            }
        }
        flow
    }

    fn begin(&mut self, number: u32) {
        let cleared = self.memory.begin_workgroup(number);
        self.steps_left = self.steps_left.saturating_sub(cleared as u64 / 32);
        let workgroup = point(number, self.workgroups);
        let (lanes, count) = (self.stepper.subgroup_size, self.threads.len() as u32);
        for (index, thread) in (0..).zip(&mut self.threads) {
            thread.restart();
            let local = point(index, self.size);
            for &(builtin, register) in &self.program.builtins {
                let words: &[u32] = match builtin {
                    BuiltIn::LocalInvocationIndex => &[index],
                    BuiltIn::LocalInvocationId => &local,
                    BuiltIn::WorkGroupId => &workgroup,
                    BuiltIn::NumWorkGroups => &self.workgroups,
                    BuiltIn::SubgroupSize => &[lanes],
                    BuiltIn::SubgroupId => &[index / lanes],
                    BuiltIn::SubgroupInvocationId => &[index % lanes],
                    BuiltIn::NumSubgroups => &[count.div_ceil(lanes)],
                    _ => &[0, 1, 2].map(|axis| workgroup[axis] * self.size[axis] + local[axis]),
                };
                thread.registers[register as usize..][..words.len()].copy_from_slice(words);
            }
        }
    }

    /// Runs each thread until it stops. Returns why they did, if all stopped at the same point.
    fn advance(&mut self, phase: &mut Phase, is_watched: bool) -> Option<Stop> {
        let (size, count) = (self.stepper.subgroup_size as usize, self.threads.len());
        let (mut stops, subgroups) = (vec![Stop::End; count], count.div_ceil(size));
        for turn in 0..subgroups {
            let first = size * if self.stepper.is_reversed { subgroups - 1 - turn } else { turn };
            let end = count.min(first + size);
            let outcome = self.advance_subgroup(first, &mut stops[first..end]);
            let ends_warp = end % Warp::THREADS == 0 || end == count || outcome.is_none();
            if let Some(meter) = self.memory.meter.as_mut().filter(|_| ends_warp) {
                phase.requests.extend(
                    meter.end_warp().into_iter().filter(|_| is_watched).take(MOST_REQUESTS),
                );
            }
            outcome?;
        }
        self.meet(&stops)
    }

    /// The same for the subgroup that begins with thread `first`.
    fn advance_subgroup(&mut self, first: usize, stops: &mut [Stop]) -> Option<()> {
        let mut ready = Vec::from_iter(0..stops.len());
        while !ready.is_empty() {
            if self.stepper.is_reversed {
                ready.reverse();
            }
            for lane in ready {
                stops[lane] = self.advance_thread(first + lane)?;
            }
            let (lanes, size) = (
                &mut self.threads[first..first + stops.len()],
                self.stepper.subgroup_size as usize,
            );
            let steps = |lanes: &[ThreadState]| lanes.iter().map(|lane| lane.steps).sum::<u64>();
            let before = steps(lanes);
            ready =
                Subgroup { program: self.program, memory: &mut self.memory, lanes, size, first }
                    .meet(stops)?;
            self.steps_left =
                self.steps_left.saturating_sub(steps(lanes) - before + ready.len() as u64);
        }
        Some(())
    }

    /// It gives nothing if the thread has run out of steps.
    fn advance_thread(&mut self, number: usize) -> Option<Stop> {
        let (thread, own_limit) =
            (&mut self.threads[number], self.stepper.steps / Stepper::THREAD_SHARE);
        let before = thread.steps;
        let most_steps = own_limit.min(before.saturating_add(self.steps_left));
        let stop = thread.run(self.program, &mut self.memory, number as u32, most_steps);
        match self.steps_left.checked_sub(thread.steps - before) {
            Some(left) if stop != Stop::OutOfSteps => {
                self.steps_left = left;
                Some(stop)
            }
            left => {
                let limit = if left.is_some() { own_limit } else { self.stepper.steps };
                self.memory.findings.step_limit(
                    thread.line(self.program),
                    number as u32,
                    limit,
                    left.is_some(),
                );
                None
            }
        }
    }

    fn meet(&mut self, stops: &[Stop]) -> Option<Stop> {
        let Some(first) = stops.iter().position(|&stop| stop != Stop::End) else {
            return Some(Stop::End);
        };
        let leader = &self.threads[first];
        let is_with_it =
            |other: &ThreadState| (other.place, &other.trail) == (leader.place, &leader.trail);
        let Some(absent) = self.threads.iter().position(|other| !is_with_it(other)) else {
            return Some(stops[first]);
        };
        let elsewhere = match &self.threads[absent] {
            _ if stops[absent] == Stop::End => "has ended".to_owned(),
            other if other.place == leader.place => {
                "gets here in another turn of a loop, or by another call".to_owned()
            }
            other => format!("waits at another barrier, on line {}", other.line(self.program)),
        };
        let waiting = self.threads.iter().filter(|other| is_with_it(other)).count();
        let pair = [first as u32, absent as u32];
        self.memory.findings.divergent_barrier(
            leader.line(self.program),
            pair,
            waiting,
            &elsewhere,
        );
        None
    }

    fn keep(&mut self, mut phase: Phase) {
        if self.phases.len() == MOST_PHASES || self.requests_left == 0 {
            self.is_cut = true;
            return;
        }
        self.is_cut |= phase.requests.len() > self.requests_left;
        phase.requests.truncate(self.requests_left);
        self.requests_left -= phase.requests.len();
        let mut room = MOST_PHASE_WORDS;
        let content = |it: &Variable| {
            if it.space == Space::Uniform || it.words.len() > MOST_CONTENT_WORDS.min(room) {
                return Vec::new();
            }
            room -= it.words.len();
            it.words.clone()
        };
        phase.contents = self.memory.variables.iter().map(content).collect();
        self.phases.push(phase);
    }

    /// The run, and two ops on an atomic whose order could matter.
    pub fn into_run(self) -> (Run, Option<Finding>) {
        let Memory { variables, findings, meter, .. } = self.memory;
        let run = Run {
            notes: portability::notes(&variables, self.threads.len(), findings.line_with_infinity),
            findings: findings.all,
            costs: meter.unwrap_or_default().into_costs(&variables),
            variables,
            phases: self.phases,
            is_cut: self.is_cut,
            workgroup_size: self.size,
            workgroups: self.workgroups,
            threads_at_work: self.threads_at_work,
            made_up: Vec::new(),
        };
        (run, findings.suspect)
    }
}
