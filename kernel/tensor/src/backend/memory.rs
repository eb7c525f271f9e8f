//! Ordinary memory, made cheap to get.
//!
//! A large allocation comes fresh from the operating system, and the first touch of each page then
//! stops the program. That costs several times as much as adding two tensors. So each thread keeps
//! the large buffers that it has freed, and uses them again.

use std::any::Any;
use std::collections::VecDeque;
use std::ops::{Deref, DerefMut, Range};

use crate::Element;
use crate::state::SPARE_MEMORY;

/// A buffer starts on a cache line, so that a vector load need not straddle two.
const LINE_BYTES: usize = 64;
/// Below this the allocator is quick.
const WORTH_KEEPING_BYTES: usize = 1 << 13;
const MOST_SPARE_BYTES: usize = 1 << 28;
const MOST_SPARE_BUFFERS: usize = 128;

pub(crate) struct Memory<T: Element> {
    values: Vec<T>,
    used: Range<usize>,
}

/// Freed buffers with their sizes in bytes, the latest last.
pub(crate) type Spares = VecDeque<(usize, Box<dyn Any>)>;

impl<T: Element> Memory<T> {
    /// Room for `length` elements, holding whatever was there before.
    pub fn stale(length: usize) -> Memory<T> {
        if length * size_of::<T>() < WORTH_KEEPING_BYTES {
            // `vec!` would ask for zeroed memory, which bypasses glibc's quickest path.
            let mut values = Vec::with_capacity(length);
            values.resize(length, T::default());
            return Memory::from(values);
        }
        let needed = length + LINE_BYTES / size_of::<T>();
        let values = take_spare(needed).unwrap_or_else(|| {
            let mut fresh = vec![T::default(); needed];
            ask_for_huge_pages(&mut fresh);
            fresh
        });
        let start = values.as_ptr().addr().wrapping_neg() % LINE_BYTES / size_of::<T>();
        Memory { values, used: start..start + length }
    }

    pub fn into_vec(mut self) -> Vec<T> {
        self.values.truncate(self.used.end);
        self.values.drain(..self.used.start);
        std::mem::take(&mut self.values)
    }
}

/// The latest buffer that fits without much waste: it is the likeliest to be in a cache still.
fn take_spare<T: Element>(needed: usize) -> Option<Vec<T>> {
    let fits = |values: &Vec<T>| (needed..=needed + needed / 4).contains(&values.len());
    let spare = SPARE_MEMORY.try_with(|spares| {
        let mut spares = spares.borrow_mut();
        let place = spares.iter().rposition(|(_, spare)| spare.downcast_ref().is_some_and(fits))?;
        spares.remove(place)
    });
    Some(*spare.ok()??.1.downcast().ok()?)
}

impl<T: Element> Drop for Memory<T> {
    #[inline]
    fn drop(&mut self) {
        let bytes = self.values.capacity() * size_of::<T>();
        if (WORTH_KEEPING_BYTES..=MOST_SPARE_BYTES).contains(&bytes) {
            keep_spare(bytes, Box::new(std::mem::take(&mut self.values)));
        }
    }
}

fn keep_spare(bytes: usize, values: Box<dyn Any>) {
    // While a thread ends, its spares may be gone already.
    _ = SPARE_MEMORY.try_with(|spares| {
        let mut spares = spares.borrow_mut();
        spares.push_back((bytes, values));
        while spares.len() > MOST_SPARE_BUFFERS
            || spares.iter().map(|(bytes, _)| bytes).sum::<usize>() > MOST_SPARE_BYTES
        {
            spares.pop_front();
        }
    });
}

/// A walk down a column touches a new 4 KiB page at each step, and each needs its address
/// translated. Linux gives pages of 2 MiB to those who ask.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no madvise")]
fn ask_for_huge_pages<T>(values: &mut [T]) {
    const HUGE: usize = 1 << 21;
    let Range { start, end } = values.as_mut_ptr_range();
    let (first, last) = (start.addr().next_multiple_of(HUGE), end.addr() / HUGE * HUGE);
    if first < last {
        // SAFETY: the range lies within `values`, and this advice never changes memory's contents.
        unsafe { libc::madvise(start.with_addr(first).cast(), last - first, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}

impl<T: Element> From<Vec<T>> for Memory<T> {
    fn from(values: Vec<T>) -> Memory<T> {
        Memory { used: 0..values.len(), values }
    }
}

impl<T: Element> Deref for Memory<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.values[self.used.clone()]
    }
}

impl<T: Element> DerefMut for Memory<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.used.clone()]
    }
}
