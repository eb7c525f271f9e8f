//! Handing work to a GPU costs more than a small kernel does, so commands are sent many at a time.

use std::collections::VecDeque;

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline, PollType};

use crate::pool::new_buffer;
use crate::receipts::Receipts;

/// Room for the uniforms of any one shader, on top of a batch that is full.
const ARENA_BYTES: u64 = 4 << 20;
const FULL_BYTES: usize = 1 << 19;
const FULL_COMMANDS: usize = 64;
/// So many workgroups keep a GPU busy for longer than it takes to send them.
const FULL_WORKGROUPS: u64 = 1 << 14;
/// The CPU waits rather than get further ahead, since each batch holds on to its buffers.
const MOST_UNDER_WAY: usize = 4;

pub enum Command {
    Dispatch {
        pipeline: ComputePipeline,
        /// Each with its dynamic offsets.
        groups: Vec<(BindGroup, Vec<u32>)>,
        workgroups: [u32; 3],
    },
    /// `bytes` from an offset in one buffer to the start of another.
    Copy { from: Buffer, offset: u64, to: Buffer, bytes: u64 },
    /// The count of finished passes, to an offset in a buffer.
    Receipt { to: Buffer, offset: u64 },
}

pub struct Batch {
    commands: Vec<Command>,
    workgroups: u64,
    /// All uniforms and small uploads of the batch, which go to `arena` in one write.
    staged: Vec<u32>,
    pub arena: Buffer,
    pub receipts: Receipts,
    alignment_words: usize,
    under_way: VecDeque<wgpu::SubmissionIndex>,
}

impl Batch {
    pub fn new(device: &wgpu::Device) -> Batch {
        let usage = BufferUsages::UNIFORM
            | BufferUsages::STORAGE
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST;
        let limits = device.limits();
        let alignment = limits
            .min_uniform_buffer_offset_alignment
            .max(limits.min_storage_buffer_offset_alignment);
        Batch {
            commands: Vec::new(),
            workgroups: 0,
            staged: Vec::new(),
            arena: new_buffer(device, ARENA_BYTES, usage),
            receipts: Receipts::new(device),
            alignment_words: alignment as usize / 4,
            under_way: VecDeque::new(),
        }
    }

    /// The offset in the arena at which the batch's commands will find `words`.
    pub fn stage(&mut self, words: &[u32]) -> u64 {
        let start = self.staged.len();
        self.staged.extend(words);
        self.staged.resize(self.staged.len().next_multiple_of(self.alignment_words), 0);
        4 * start as u64
    }

    pub fn push(&mut self, command: Command) {
        if let Command::Dispatch { workgroups, .. } = command {
            self.workgroups += workgroups.map(u64::from).iter().product::<u64>();
        }
        self.commands.push(command);
    }

    pub fn is_full(&self) -> bool {
        self.commands.len() >= FULL_COMMANDS
            || self.workgroups >= FULL_WORKGROUPS
            || 4 * self.staged.len() >= FULL_BYTES
    }

    /// wgpu puts a barrier between any two commands of which one writes what the other uses.
    pub fn encode(&mut self, device: &wgpu::Device) -> wgpu::CommandBuffer {
        let mut encoder = device.create_command_encoder(&Default::default());
        let begin = |encoder: &mut wgpu::CommandEncoder| {
            encoder.begin_compute_pass(&Default::default()).forget_lifetime()
        };
        let mut pass = None;
        for command in self.commands.drain(..) {
            match command {
                Command::Dispatch { pipeline, groups, workgroups: [x, y, z] } => {
                    let pass = pass.get_or_insert_with(|| begin(&mut encoder));
                    pass.set_pipeline(&pipeline);
                    for (number, (group, offsets)) in (0..).zip(&groups) {
                        pass.set_bind_group(number, group, offsets);
                    }
                    pass.dispatch_workgroups(x, y, z);
                }
                Command::Copy { from, offset, to, bytes } => {
                    pass.take().into_iter().for_each(|pass| self.receipts.end(pass));
                    encoder.copy_buffer_to_buffer(&from, offset, &to, 0, bytes);
                }
                // The count always moves on here, so that an old receipt cannot pass for this one.
                Command::Receipt { to, offset } => {
                    self.receipts.end(pass.take().unwrap_or_else(|| begin(&mut encoder)));
                    encoder.copy_buffer_to_buffer(&self.receipts.counter, 0, &to, offset, 4);
                }
            }
        }
        pass.into_iter().for_each(|pass| self.receipts.end(pass));
        encoder.finish()
    }

    pub fn submit(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) {
        queue.write_buffer(&self.arena, 0, bytemuck::cast_slice(&self.staged));
        let commands = self.encode(device);
        self.under_way.extend(queue.submit([commands]));
        self.staged.clear();
        self.workgroups = 0;
        if self.under_way.len() > MOST_UNDER_WAY {
            // If this fails the device is lost, which its own callback reports.
            _ = device.poll(PollType::Wait {
                submission_index: self.under_way.pop_front(),
                timeout: None,
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }
}
