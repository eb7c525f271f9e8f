//! The probe that is on. It turns each address into a buffer and an offset.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use stridewise_layout::{Error, Result};

use crate::{Action, Event, Probe, Region, Span, Trace};

/// What [`Trace::record`] hands to a kernel.
#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    tape: &'a Mutex<Tape>,
    thread: u16,
    tile: Option<[u32; 2]>,
}

#[derive(Default)]
struct Tape {
    trace: Trace,
    limit: usize,
    /// Where each buffer is, the latest last: scratch memory is freed and used again.
    places: Vec<Place>,
    mistake: Option<Error>,
}

struct Place {
    addresses: Range<usize>,
    buffer: usize,
    thread: u16,
}

impl Trace {
    /// Runs `kernel` to its end, and keeps its first [`Trace::MAX_EVENTS`] events.
    pub fn record<T>(kernel: impl FnOnce(Recorder) -> T) -> Result<Trace> {
        Trace::record_first(Trace::MAX_EVENTS, kernel)
    }

    /// The same with a lower limit. Later events are only counted, in [`Trace::dropped`].
    pub fn record_first<T>(limit: usize, kernel: impl FnOnce(Recorder) -> T) -> Result<Trace> {
        let tape = Mutex::new(Tape { limit: limit.min(Trace::MAX_EVENTS), ..Tape::default() });
        kernel(Recorder { tape: &tape, thread: 0, tile: None });
        let tape = tape.into_inner().unwrap_or_else(PoisonError::into_inner);
        tape.mistake.map_or_else(|| tape.trace.checked(), Err)
    }
}

impl Recorder<'_> {
    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.tape.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(self, action: impl FnOnce(&Tape) -> Result<Action>) {
        let mut tape = self.tape();
        if tape.trace.events.len() == tape.limit {
            tape.trace.dropped += 1;
            return;
        }
        match action(&tape) {
            Ok(action) => {
                tape.trace.events.push(Event { thread: self.thread, tile: self.tile, action })
            }
            Err(mistake) => _ = tape.mistake.get_or_insert(mistake),
        }
    }

    #[inline(never)]
    fn access(self, kind: fn(Span) -> Action, addresses: Range<usize>) {
        if !addresses.is_empty() {
            self.note(|tape| tape.locate(addresses).map(kind));
        }
    }
}

impl Tape {
    fn locate(&self, Range { start, end }: Range<usize>) -> Result<Span> {
        let holds = |place: &&Place| place.addresses.start <= start && end <= place.addresses.end;
        let place = self.places.iter().rfind(holds).ok_or_else(|| {
            Error::new(format!("event {} is in no named buffer", self.trace.events.len()))
                .note("introduce each buffer first, as in probe.name(\"x\", x, columns)")
                .note("and pass the element itself, as in *probe.read(&x[i]), not a copy of it")
        })?;
        let elements = |bytes: usize| bytes / self.trace.buffers[place.buffer].element_bytes;
        Ok(Span {
            buffer: place.buffer as u16,
            offset: elements(start - place.addresses.start) as u32,
            count: elements(end - start) as u32,
        })
    }
}

impl Probe for Recorder<'_> {
    const IS_ON: bool = true;

    /// A thread that gives a name again has moved that buffer. Another thread's is another buffer.
    fn name<T>(self, name: &str, memory: &[T], columns: usize) {
        let Tape { trace: Trace { buffers, .. }, places, .. } = &mut *self.tape();
        let mut region = Region {
            name: name.to_owned(),
            length: memory.len(),
            element_bytes: size_of::<T>().max(1),
            columns: columns.max(1),
        };
        let is_same = |place: &Place| {
            let known = &buffers[place.buffer];
            (place.thread, &*known.name, known.element_bytes) == (self.thread, name, size_of::<T>())
        };
        let buffer = match places.iter().position(is_same).map(|at| places.remove(at).buffer) {
            Some(buffer) => {
                region.length = region.length.max(buffers[buffer].length);
                buffers[buffer] = region;
                buffer
            }
            None => {
                buffers.push(region);
                buffers.len() - 1
            }
        };
        places.push(Place { addresses: addresses_of(memory), buffer, thread: self.thread });
    }

    fn read<T: ?Sized>(self, place: &T) -> &T {
        self.access(Action::Read, addresses_of(place));
        place
    }

    fn write<T: ?Sized>(self, place: &mut T) -> &mut T {
        self.access(Action::Write, addresses_of(place));
        place
    }

    #[inline(never)]
    fn multiply_add(self, shape: [usize; 3]) {
        self.note(|_| Ok(Action::MultiplyAdd(shape.map(|length| length as u16))));
    }

    fn in_tile(self, which: [usize; 2]) -> Self {
        Recorder { tile: Some(which.map(|number| number as u32)), ..self }
    }

    fn on_thread(self, number: usize) -> Self {
        Recorder { thread: number as u16, ..self }
    }

    fn side_by_side(self, work: impl FnOnce()) {
        let first = self.tape().trace.events.len();
        work();
        // Every thread takes its first step, then every thread its second, and so on.
        let mut clocks = HashMap::<u16, usize>::new();
        let events = &mut self.tape().trace.events;
        let mut timed = Vec::new();
        for event in events.drain(first..) {
            let clock = clocks.entry(event.thread).or_default();
            timed.push((*clock, event));
            *clock += 1;
        }
        timed.sort_by_key(|(time, event)| (*time, event.thread));
        events.extend(timed.into_iter().map(|(_, event)| event));
    }
}

fn addresses_of<T: ?Sized>(place: &T) -> Range<usize> {
    let start = std::ptr::from_ref(place).addr();
    start..start + size_of_val(place)
}
