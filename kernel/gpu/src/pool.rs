//! Making a buffer takes longer than most kernels, so one that is dropped waits to be used again.
//! The same buffers then meet in the same kernels again, so their bind groups are kept too.

use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use wgpu::{
    BindGroup, BindGroupEntry, BindGroupLayout, BindingResource, BufferBinding, BufferUsages,
};

/// Past this, a buffer that is dropped goes back to the driver.
const MOST_IDLE_BYTES: u64 = 1 << 30;
const LEAST_BYTES: u64 = 256;
const MOST_BIND_GROUPS: usize = 1 << 12;

/// A binding's number, and the buffer, offset and size in bytes that it gets.
pub type Binding = (u32, wgpu::Buffer, u64, u64);

#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<Idle>>);

#[derive(Default)]
struct Idle {
    by_size: FxHashMap<u64, Vec<wgpu::Buffer>>,
    bytes: u64,
    /// These keep their buffers alive, so they go whenever a buffer goes back to the driver.
    bind_groups: FxHashMap<(BindGroupLayout, Vec<Binding>), BindGroup>,
}

/// A buffer that returns to its pool. Commands that use it may still be waiting then, but whoever
/// takes it next can only add commands behind them.
pub struct Pooled {
    pub buffer: wgpu::Buffer,
    pool: Pool,
}

/// Eight sizes to each doubling: near sizes share buffers, and waste at most an eighth.
pub fn size_class(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 16).max(LEAST_BYTES))
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Idle> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn reuse(&self, size: u64) -> Option<Pooled> {
        let mut idle = self.idle();
        let buffer = idle.by_size.get_mut(&size)?.pop()?;
        idle.bytes -= size;
        Some(Pooled { buffer, pool: self.clone() })
    }

    /// Gives nothing if the device has no room.
    pub fn create(&self, device: &wgpu::Device, size: u64) -> Option<Pooled> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = new_buffer(device, size, usage);
        pollster::block_on(scope.pop()).is_none().then(|| Pooled { buffer, pool: self.clone() })
    }

    pub fn empty(&self) {
        *self.idle() = Idle::default();
    }

    #[expect(clippy::mutable_key_type, reason = "wgpu hashes a handle by its identity")]
    pub fn bind_group(
        &self,
        device: &wgpu::Device,
        layout: &BindGroupLayout,
        bindings: Vec<Binding>,
    ) -> BindGroup {
        let known = &mut self.idle().bind_groups;
        if known.len() >= MOST_BIND_GROUPS {
            known.clear();
        }
        let create = |(layout, bindings): &(BindGroupLayout, Vec<Binding>)| {
            let entries = bindings.iter().map(|&(binding, ref buffer, offset, bytes)| {
                let resource = BindingResource::Buffer(BufferBinding {
                    buffer,
                    offset,
                    size: NonZero::new(bytes),
                });
                BindGroupEntry { binding, resource }
            });
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &Vec::from_iter(entries),
            })
        };
        known.entry((layout.clone(), bindings)).or_insert_with_key(create).clone()
    }

    /// For when one of them may be faulty.
    pub fn forget_bind_groups(&self) {
        self.idle().bind_groups.clear();
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let (mut idle, size) = (self.pool.idle(), self.buffer.size());
        if size > MOST_IDLE_BYTES {
            return idle.bind_groups.clear();
        }
        // Sizes that nobody asks for any more must not keep out those in use now.
        if idle.bytes + size > MOST_IDLE_BYTES {
            *idle = Idle::default();
        }
        idle.bytes += size;
        idle.by_size.entry(size).or_default().push(self.buffer.clone());
    }
}

pub fn new_buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}
