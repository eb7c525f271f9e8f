//! What a kernel is handed. Only the backend that made a buffer knows what is inside it.

use std::any::Any;

use super::memory::Memory;
use crate::element::{Sealed, with_element};
use crate::{DType, Element, Error, Result, Strided};

/// A backend's memory: plain elements on the CPU, and a handle on any other device.
///
/// ```
/// # use stridewise_tensor::backend::Buffer;
/// assert_eq!(Buffer::new(vec![1_i64, 2]).into_vec::<i64>(), [1, 2]);
/// ```
pub struct Buffer(pub Box<dyn Any + Send + Sync>);

const WRONG_TYPE: &str = "the buffer is ordinary memory, and aligned for its tensor's dtype";

impl Buffer {
    /// A buffer in ordinary memory.
    pub fn new<T: Element>(values: Vec<T>) -> Buffer {
        Buffer(Box::new(Memory::from(values)))
    }

    /// The type of its elements, if it is in ordinary memory.
    pub fn dtype(&self) -> Option<DType> {
        let holds = |&dtype: &DType| with_element!(dtype, T => self.0.is::<Memory<T>>());
        DType::ALL.into_iter().find(holds)
    }

    /// The elements of a buffer in ordinary memory.
    pub fn into_vec<T: Element>(self) -> Vec<T> {
        self.0.downcast::<Memory<T>>().expect(WRONG_TYPE).into_vec()
    }

    /// Its bytes, if they are numbers in ordinary memory.
    pub fn bytes(&self) -> Option<&[u8]> {
        with_element!(self.dtype()?, T => T::as_bytes(self.0.downcast_ref::<Memory<T>>()?))
    }

    /// The same for writing.
    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        with_element!(self.dtype()?, T => T::as_bytes_mut(self.0.downcast_mut::<Memory<T>>()?))
    }

    /// `count` as a length, if the allocator will grant it. A failed allocation aborts the
    /// process, which would cost a notebook all its variables, so a large one is tried first.
    pub(crate) fn affordable<T: Element>(count: u64) -> Result<usize> {
        let granted =
            |&length: &usize| length < 1 << 26 || Vec::<T>::new().try_reserve_exact(length).is_ok();
        usize::try_from(count).ok().filter(granted).ok_or_else(|| {
            let gibibytes = count as f64 * size_of::<T>() as f64 / f64::from(1 << 30);
            Error::new(format!(
                "out of memory: {count} elements of {} need {gibibytes:.1} GiB",
                T::DTYPE
            ))
        })
    }
}

/// An operand that a kernel reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The whole storage.
    pub buffer: &'a Buffer,
    /// Where in it the operand's elements are.
    pub layout: &'a Strided,
    /// Their type.
    pub dtype: DType,
}

/// The operand that a kernel writes.
pub struct Output<'a> {
    /// The whole storage.
    pub buffer: &'a mut Buffer,
    /// Where in it the operand's elements are.
    pub layout: &'a Strided,
    /// Their type.
    pub dtype: DType,
}

impl<'a> Input<'a> {
    /// The whole storage as a slice, and the layout, for a buffer in ordinary memory.
    pub fn typed<T: Element>(self) -> (&'a [T], &'a Strided) {
        match self.buffer.0.downcast_ref::<Memory<T>>() {
            Some(values) => (values, self.layout),
            None => (self.buffer.bytes().and_then(T::of_bytes).expect(WRONG_TYPE), self.layout),
        }
    }

    /// Just the elements, if the layout is contiguous.
    pub(crate) fn contiguous<T: Element>(self) -> &'a [T] {
        &self.typed().0[extent(self.layout)]
    }
}

impl<'a> Output<'a> {
    /// The whole storage as a slice, and the layout, for a buffer in ordinary memory.
    pub fn typed<T: Element>(self) -> (&'a mut [T], &'a Strided) {
        let values = match self.buffer.0.is::<Memory<T>>() {
            true => self.buffer.0.downcast_mut::<Memory<T>>().map(|values| &mut **values),
            false => self.buffer.bytes_mut().and_then(T::of_bytes_mut),
        };
        (values.expect(WRONG_TYPE), self.layout)
    }

    /// Just the elements, if the layout is contiguous.
    pub(crate) fn contiguous<T: Element>(self) -> &'a mut [T] {
        let (values, layout) = self.typed();
        &mut values[extent(layout)]
    }
}

fn extent(layout: &Strided) -> std::ops::Range<usize> {
    let start = if layout.is_empty() { 0 } else { layout.start() as usize };
    start..start + layout.count() as usize
}
