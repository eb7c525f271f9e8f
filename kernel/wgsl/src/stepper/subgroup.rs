//! The threads of a subgroup, which trade registers and hold matrices between them.
//!
//! Such an op is done by the lanes that get to it together. Those that are furthest behind go first,
//! so lanes that took two branches meet again where the branches end. It orders no access to memory:
//! WGSL does not promise that lanes run in step, so relying on that is a race like any other.

use super::memory::{Memory, Moment};
use super::program::{
    Access, AccessMode, Collective, Instruction, MatrixAccess, Program, Register, Source,
};
use super::thread::{Stop, ThreadState};
use super::{Space, Touch, Variable};

pub struct Subgroup<'a> {
    pub program: &'a Program,
    pub memory: &'a mut Memory,
    /// The last subgroup of a workgroup may have fewer than `size`.
    pub lanes: &'a mut [ThreadState],
    pub size: usize,
    /// The number of its first thread in the workgroup.
    pub first: usize,
}

impl Subgroup<'_> {
    /// Does the op that is due, and gives the lanes that can then go on. There are none once each is
    /// at a barrier or has ended. With `None` the run cannot go on.
    pub fn meet(&mut self, stops: &[Stop]) -> Option<Vec<usize>> {
        let waiting = || (0..stops.len()).filter(|&lane| stops[lane] == Stop::Collective);
        let position = |lane: usize| self.lanes[lane].position();
        let Some(hindmost) = waiting().min_by(|&a, &b| position(a).cmp(position(b))) else {
            return Some(Vec::new());
        };
        let active =
            Vec::from_iter(waiting().filter(|&lane| position(lane).eq(position(hindmost))));
        let Instruction::Collective(op) = self.program.instructions[self.lanes[hindmost].place - 1]
        else {
            unreachable!("it has stopped at one");
        };
        if let Some(meter) = &mut self.memory.meter {
            meter.note_collective(&op);
        }
        match op {
            Collective::Ballot { to, vote } => {
                let voters = active.iter().filter(|&&lane| self.get(lane, vote) != 0);
                let bits = voters.fold(0_u128, |bits, lane| bits | 1 << lane);
                for (&lane, word) in
                    active.iter().flat_map(|lane| (0..4).map(move |word| (lane, word)))
                {
                    self.set(lane, to + word, (bits >> (32 * word)) as u32);
                }
            }
            Collective::Fold { to, from, words, rule, identity, upto } => {
                for word in 0..words {
                    let mut prefixes = vec![identity, self.get(active[0], from + word)];
                    for &lane in &active[1..] {
                        prefixes.push(rule([
                            prefixes[prefixes.len() - 1],
                            self.get(lane, from + word),
                            0,
                            0,
                        ]));
                    }
                    for (place, &lane) in active.iter().enumerate() {
                        self.set(
                            lane,
                            to + word,
                            prefixes[upto.map_or(active.len(), |upto| place + upto)],
                        );
                    }
                }
            }
            Collective::Gather { to, from, words, source } => {
                for &lane in &active {
                    let source = self.source_of(lane, source, &active);
                    (0..words)
                        .for_each(|word| self.set(lane, to + word, self.get(source, from + word)));
                }
            }
            Collective::Matrix(access) => {
                self.require_all(&active)?;
                self.move_matrix(access)?;
            }
            Collective::MultiplyAdd { to, from, side } => {
                self.require_all(&active)?;
                self.multiply_add(to, from, side as usize);
            }
        }
        Some(active)
    }

    fn get(&self, lane: usize, register: Register) -> u32 {
        self.lanes[lane].registers[register as usize]
    }

    fn set(&mut self, lane: usize, register: Register, word: u32) {
        self.lanes[lane].registers[register as usize] = word;
    }

    fn complain(&mut self, lane: usize, problem: &str) {
        let line = self.lanes[lane].line(self.program);
        self.memory.findings.divergent_subgroup(line, (self.first + lane) as u32, problem);
    }

    /// The lane that `lane` takes from. If there is none to be had, that is itself.
    fn source_of(&mut self, lane: usize, source: Source, active: &[usize]) -> usize {
        let Source::Lane { rule, operand, may_miss } = source else { return active[0] };
        let wanted = rule([lane as u32, self.get(lane, operand), 0, 0]) as usize;
        if active.binary_search(&wanted).is_ok() {
            return wanted;
        }
        let count = self.lanes.len();
        if wanted < count {
            self.complain(lane, &format!(
                "takes a value from lane {wanted}, which is not here with it, and so may get anything. \
                 Shuffle before the `if`, and guard only the use of the result."
            ));
        } else if !may_miss {
            self.complain(lane, &format!(
                "takes a value from lane {wanted}, but its subgroup has {count} lanes. GPUs have from 4 to \
                 128, so go by @builtin(subgroup_size)."
            ));
        }
        lane
    }

    fn require_all(&mut self, active: &[usize]) -> Option<()> {
        if active.len() == self.size {
            return Some(());
        }
        let (count, size) = (active.len(), self.size);
        self.complain(active[0], &format!(
            "is one of only {count} lanes here, and a cooperative matrix is spread over all {size} of a \
             subgroup. Give the workgroup whole subgroups, and branch only on what all lanes agree on."
        ));
        None
    }

    /// Which lane holds an element of a matrix, and in which of the matrix's registers. A real GPU has
    /// an order of its own, which no shader can see.
    fn holder(&self, element: usize) -> (usize, Register) {
        (element % self.size, (element / self.size) as Register)
    }

    fn move_matrix(&mut self, access: MatrixAccess) -> Option<()> {
        let MatrixAccess { touch, pointer, stride, row_major, value, side } = access;
        let arguments = |lane: usize| (self.lanes[lane].pointer(pointer), self.get(lane, stride));
        let (address, pitch) = arguments(0);
        if let Some(lane) = (0..self.size).find(|&lane| arguments(lane) != (address, pitch)) {
            self.complain(lane, "gives another pointer or stride than lane 0. A subgroup moves one matrix together.");
            return None;
        }
        let (variable, room) = (address[0] as usize, self.memory.room(address));
        for number in 0..side * side {
            // Neighbouring lanes take neighbouring addresses.
            let (outer, inner) = (number / side, number % side);
            let element = if row_major { number } else { inner * side + outer };
            let ((lane, turn), (holder, slot)) =
                (self.holder(number as usize), self.holder(element as usize));
            let (skip, thread) =
                (outer.saturating_mul(pitch).saturating_add(inner), (self.first + lane) as u32);
            if skip >= room {
                let line = self.lanes[lane].line(self.program);
                let Variable { space, words, .. } = &self.memory.variables[variable];
                let length = if *space == Space::Storage { 0 } else { words.len() as u32 };
                let moment = Moment { thread, line, touch, variable, word: 0, words: 1 };
                self.memory.note_out_of_bounds(
                    moment,
                    address[1].saturating_add(skip),
                    [length, 1],
                );
                continue;
            }
            // Register 0 is always 0, and is lent for the trip.
            self.set(lane, 0, self.get(holder, value + slot));
            let access =
                Access { touch, pointer, skip, words: 1, value: 0, mode: AccessMode::Plain };
            self.lanes[lane].trail.push(turn);
            self.lanes[lane].access(&access, self.program, self.memory, thread);
            self.lanes[lane].trail.pop();
            if touch == Touch::Read {
                self.set(holder, value + slot, self.get(lane, 0));
            }
            self.set(lane, 0, 0);
        }
        Some(())
    }

    fn multiply_add(&mut self, to: Register, from: [Register; 3], side: usize) {
        let [a, b, c] = from.map(|first| {
            let holders = (0..side * side).map(|element| self.holder(element));
            Vec::from_iter(holders.map(|(lane, slot)| f32::from_bits(self.get(lane, first + slot))))
        });
        for (element, &sum) in c.iter().enumerate() {
            let (row, column) = (element / side, element % side);
            let sum = (0..side).fold(sum, |sum, k| sum + a[row * side + k] * b[k * side + column]);
            let (lane, slot) = self.holder(element);
            self.set(lane, to + slot, sum.to_bits());
            self.lanes[lane].steps += side as u64 / 8;
        }
    }
}
