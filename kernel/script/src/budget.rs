//! Keeps a script from running for ever, or from filling the stack.

use std::cell::Cell;
use std::rc::Rc;

use stridewise_tensor::observe::{Event, Observer};
use stridewise_tensor::{Error, Result};

use crate::machine::Machine;

/// A step is a statement, a call or a turn of a loop.
const MAX_STEPS: u64 = 1_000_000;
/// So many items of a list count as a step.
const ITEMS_PER_STEP: u64 = 8;
/// And in a loop, so many elements of a tensor, so that an endless one ends within seconds.
const ELEMENTS_PER_ITEM: u64 = 512;
/// How deeply calls, blocks and brackets may nest, all together.
const MAX_NESTING: usize = 256;

#[derive(Default)]
pub struct Budget {
    items: u64,
    nesting: usize,
    /// The work on tensors since the last turn of a loop.
    pub work: Work,
}

/// Counts the elements that kernels go through.
#[derive(Clone, Default)]
pub struct Work(Rc<Cell<u64>>);

impl Work {
    /// A random number takes as long as so many elements of a kernel.
    pub const OF_A_DRAW: u64 = 16;

    pub fn add(&self, elements: u64) {
        self.0.set(self.0.get().saturating_add(elements));
    }
}

impl Observer for Work {
    fn notice(&mut self, event: &Event) -> Result<()> {
        let elements = match event {
            Event::Allocate { bytes, .. } => *bytes as u64 / 2,
            Event::Kernel { kernel, out, inputs } if out.0.has_values() => {
                let shapes = Vec::from_iter(inputs.iter().map(|it| it.1.shape()));
                let read = inputs.iter().map(|it| it.1.count()).max().unwrap_or(0);
                read.saturating_add(kernel.flops(out.1.count(), &shapes) / 64)
            }
            _ => 0,
        };
        self.add(elements);
        Ok(())
    }
}

impl Machine {
    pub fn spend(&mut self, items: usize) -> Result<()> {
        self.budget.items = self.budget.items.saturating_add(items as u64);
        match self.budget.items > MAX_STEPS * ITEMS_PER_STEP {
            true => Err(Error::limit(format!("the script is past the limit of {MAX_STEPS} steps"))
                .note("does a loop never end? Long lists and large tensors count as many steps")),
            false => Ok(()),
        }
    }

    pub fn step(&mut self) -> Result<()> {
        self.spend(ITEMS_PER_STEP as usize)
    }

    /// Begins a turn of a loop. What one pass through the text computes is free.
    pub fn turn(&mut self, is_repeat: bool) -> Result<()> {
        let work = self.budget.work.0.take() / ELEMENTS_PER_ITEM;
        let items = if is_repeat { work.try_into().unwrap_or(usize::MAX) } else { 0 };
        // Each line looks through the variables.
        self.spend(items.saturating_add(self.own_scope.len() / 4)).and_then(|()| self.step())
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Machine) -> Result<T>) -> Result<T> {
        if self.budget.nesting == MAX_NESTING {
            return Err(too_deep());
        }
        self.budget.nesting += 1;
        let result = work(self);
        self.budget.nesting -= 1;
        result
    }
}

fn too_deep() -> Error {
    Error::limit(format!("calls, blocks and brackets are past the limit of {MAX_NESTING} deep"))
}
