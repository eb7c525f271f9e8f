//! One thread, which runs until it meets a barrier or ends.

use super::Touch;
use super::costs::Usage;
use super::memory::{Memory, Moment};
use super::program::{Access, AccessMode, AtomicKind, IN_BOUNDS, Instruction, Program, Register};

pub struct ThreadState {
    pub registers: Vec<u32>,
    /// The next instruction.
    pub place: usize,
    /// How it got there: where each open call returns to, and where each open loop begins and which turn it is in.
    /// Threads are in step just when their places and their trails are the same.
    pub trail: Vec<u32>,
    pub steps: u64,
    pub usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Barrier {
        orders_workgroup: bool,
        orders_storage: bool,
    },
    /// It waits for the other lanes of its subgroup.
    Collective,
    End,
    OutOfSteps,
}

impl ThreadState {
    pub fn new(program: &Program) -> ThreadState {
        let registers = program.registers.clone();
        ThreadState { registers, place: 0, trail: Vec::new(), steps: 0, usage: Usage::default() }
    }

    /// Readies it for the next workgroup. The program sets each variable before it is used.
    pub fn restart(&mut self) {
        self.trail.clear();
        (self.place, self.steps, self.usage) = (0, 0, Usage::default());
    }

    /// The line of the instruction that it ran last.
    pub fn line(&self, program: &Program) -> u32 {
        program.lines[self.place.saturating_sub(1)]
    }

    /// How far it has got. Jumps go only forwards or to the next turn of a loop, so of two threads
    /// the one with the smaller sequence is behind.
    pub fn position(&self) -> impl Iterator<Item = u32> {
        self.trail.iter().copied().chain([self.place as u32])
    }

    fn get(&self, register: Register) -> u32 {
        self.registers[register as usize]
    }

    pub fn pointer(&self, first: Register) -> [u32; 4] {
        [self.get(first), self.get(first + 1), self.get(first + 2), self.get(first + 3)]
    }

    /// Runs on as thread `number` of its workgroup. It gives up at a loop or a call once it has
    /// taken `most_steps`, since only those can make a program long.
    pub fn run(
        &mut self,
        program: &Program,
        memory: &mut Memory,
        number: u32,
        most_steps: u64,
    ) -> Stop {
        loop {
            let instruction = &program.instructions[self.place];
            self.place += 1;
            self.steps += 1;
            match *instruction {
                Instruction::Copy { to, from, words: 1 } => {
                    self.registers[to as usize] = self.get(from)
                }
                Instruction::Copy { to, from, words } => {
                    self.registers.copy_within(from as usize..(from + words) as usize, to as usize);
                    self.steps += u64::from(words / 32);
                }
                Instruction::Compute { to, from, rule, is_on_floats } => {
                    let operands = [
                        self.get(from[0]),
                        self.get(from[1]),
                        self.get(from[2]),
                        self.get(from[3]),
                    ];
                    let is_special = |word: u32| word & 0x7f80_0000 == 0x7f80_0000;
                    if is_on_floats && (is_special(operands[0]) || is_special(operands[1])) {
                        memory.findings.line_with_infinity.get_or_insert(self.line(program));
                    }
                    self.registers[to as usize] = rule(operands);
                }
                Instruction::Index { to, pointer, index, stride, length } => {
                    let (mut pointer, index) = (self.pointer(pointer), self.get(index));
                    let length = if length > 0 { length } else { memory.room(pointer) / stride };
                    match pointer[3] {
                        IN_BOUNDS if index < length => pointer[1] += index * stride,
                        IN_BOUNDS => [pointer[2], pointer[3]] = [index, self.place as u32 - 1],
                        _ => {}
                    }
                    self.registers[to as usize..][..4].copy_from_slice(&pointer);
                }
                Instruction::ArrayLength { to, pointer, stride } => {
                    self.registers[to as usize] = memory.room(self.pointer(pointer)) / stride;
                }
                Instruction::Access(ref access) => self.access(access, program, memory, number),
                Instruction::Jump { to } => self.place = to,
                Instruction::JumpUnless { condition, to } => {
                    if self.get(condition) == 0 {
                        self.place = to;
                    }
                }
                Instruction::RepeatLoop { .. } | Instruction::Call { .. }
                    if self.steps > most_steps =>
                {
                    return Stop::OutOfSteps;
                }
                Instruction::EnterLoop => self.trail.extend([self.place as u32, 0]),
                Instruction::RepeatLoop { to } => {
                    *self.trail.last_mut().expect("a loop is open") += 1;
                    self.place = to;
                }
                Instruction::LeaveLoop => self.trail.truncate(self.trail.len() - 2),
                Instruction::Call { to } => {
                    self.trail.push(std::mem::replace(&mut self.place, to) as u32)
                }
                Instruction::Return { loops } => {
                    self.trail.truncate(self.trail.len() - 2 * loops);
                    let Some(place) = self.trail.pop() else { return Stop::End };
                    self.place = place as usize;
                }
                Instruction::Collective(_) => return Stop::Collective,
                Instruction::Barrier { orders_workgroup, orders_storage } => {
                    return Stop::Barrier { orders_workgroup, orders_storage };
                }
            }
        }
    }

    /// Out of bounds, a read gives zeros and a write is dropped.
    pub fn access(&mut self, access: &Access, program: &Program, memory: &mut Memory, thread: u32) {
        let Access { touch, pointer, skip, words, value, mode } = *access;
        let [variable, word, bad_index, place] = self.pointer(pointer);
        let (variable, word) = (variable as usize, word + skip);
        let own = value as usize..(value + words) as usize;
        let moment = Moment { thread, line: self.line(program), touch, variable, word, words };
        self.steps += u64::from(words / 32);
        if place != IN_BOUNDS {
            let Instruction::Index { length, stride, .. } = program.instructions[place as usize]
            else {
                unreachable!("only an index takes a pointer out of bounds");
            };
            let at_array = Moment { word: word - skip, ..moment };
            memory.note_out_of_bounds(at_array, bad_index, [length, stride]);
            if touch != Touch::Write {
                self.registers[own].fill(0);
            }
            return;
        }
        if let Some(first) = memory.first_register(variable) {
            let there = (first + word) as usize;
            return match touch {
                Touch::Write => self.registers.copy_within(own, there),
                _ => self.registers.copy_within(there..there + words as usize, own.start),
            };
        }
        match mode {
            AccessMode::Plain => memory.check(moment),
            AccessMode::Component { vector, words } => {
                memory.check(Moment { word: self.get(vector + 1), words, ..moment })
            }
            AccessMode::Atomic { kind, .. } => {
                let changes =
                    kind == AtomicKind::Store && memory.words(moment)[0] != self.get(value);
                memory.check_atomic(moment, kind, changes)
            }
        }
        self.usage.has_written |= touch != Touch::Read;
        memory.count(moment, self.place, &self.trail, &mut self.usage);
        let there = memory.words(moment);
        match mode {
            AccessMode::Atomic { update: Some((rule, [operand, expected])), .. } => {
                self.registers[own.start] = there[0];
                there[0] = rule([there[0], self.get(operand), self.get(expected), 0]);
            }
            _ if touch == Touch::Write => there.copy_from_slice(&self.registers[own]),
            _ => self.registers[own].copy_from_slice(there),
        }
    }
}
