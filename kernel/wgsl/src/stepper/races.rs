//! Finding races without having to lose one.
//!
//! Two accesses to a word race if one of them writes and nothing orders them. Within a workgroup
//! only a barrier does, and between workgroups nothing can. That does not depend on which thread
//! happens to go first, so one run in any order finds a race that a GPU might hide for years.

use super::Touch;

/// One access, as a word remembers it.
#[derive(Clone, Copy, Default)]
pub struct Visit {
    /// The thread's number in the whole dispatch, plus 1. With 0 there has been no such access.
    visitor: u32,
    /// Grows at each barrier that orders this memory, and with each workgroup.
    epoch: u32,
    pub line: u32,
}

impl Visit {
    pub fn new(thread: u32, epoch: u32, line: u32) -> Visit {
        Visit { visitor: thread + 1, epoch, line }
    }

    pub fn thread(self) -> u32 {
        self.visitor - 1
    }
}

/// Enough of a word's past to tell whether any earlier access races with the next.
#[derive(Clone, Copy, Default)]
pub struct History {
    last_write: Visit,
    /// Workgroups run one after another, so if another one has read the word, this was one.
    first_read: Visit,
    /// Two different readers in the latest epoch. One of them is not the next writer.
    reads: [Visit; 2],
}

impl History {
    /// Notes an access, and returns an earlier one that races with it. Threads whose numbers are
    /// below `strangers` belong to other workgroups and share this memory.
    pub fn visit(&mut self, touch: Touch, now: Visit, strangers: u32) -> Option<(Touch, Visit)> {
        let races = |earlier: &Visit| {
            earlier.visitor != 0
                && (earlier.thread() < strangers
                    || (earlier.epoch == now.epoch && earlier.visitor != now.visitor))
        };
        let rival = Some(self.last_write).filter(races).map(|write| (Touch::Write, write));
        if touch == Touch::Write {
            self.last_write = now;
            let mut reads = [self.first_read, self.reads[0], self.reads[1]].into_iter();
            return rival.or_else(|| Some((Touch::Read, reads.find(races)?)));
        }
        if self.first_read.visitor == 0 {
            self.first_read = now;
        }
        if self.reads[0].epoch != now.epoch {
            self.reads = [now, Visit::default()];
        } else if self.reads[0].visitor != now.visitor {
            self.reads[1] = now;
        }
        rival
    }
}
