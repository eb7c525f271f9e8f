//! What a kernel tells whoever is watching. It is a type parameter, so the kernel that is watched
//! and the kernel that is timed are the same source.

/// A watcher of memory accesses. Each method's default does nothing.
pub trait Probe: Copy + Send + Sync {
    /// Whether anything is recorded.
    const IS_ON: bool = false;

    /// Introduces a buffer, before any access to it. It is drawn with `columns` elements to a row.
    #[inline(always)]
    fn name<T>(self, _name: &str, _memory: &[T], _columns: usize) {}

    /// Notes one read, of an element or of a whole slice at once: `*probe.read(&x[i])`.
    #[inline(always)]
    fn read<T: ?Sized>(self, place: &T) -> &T {
        place
    }

    /// Notes one write: `*probe.write(&mut out[i]) = value`.
    #[inline(always)]
    fn write<T: ?Sized>(self, place: &mut T) -> &mut T {
        place
    }

    /// Notes a read and then a write: `*probe.update(&mut out[i]) += value`.
    #[inline(always)]
    fn update<T: ?Sized>(self, place: &mut T) -> &mut T {
        self.read(place);
        self.write(place)
    }

    /// Notes one instruction that does `[rows, columns, depth]` multiply-adds: `[1, 1, 1]` for
    /// scalars, and `[1, lanes, 1]` for vectors.
    #[inline(always)]
    fn multiply_add(self, _shape: [usize; 3]) {}

    /// A probe whose events belong to the tile in this row and column of tiles.
    #[inline(always)]
    #[must_use]
    fn in_tile(self, _which: [usize; 2]) -> Self {
        self
    }

    /// A probe whose events belong to this thread.
    #[inline(always)]
    #[must_use]
    fn on_thread(self, _number: usize) -> Self {
        self
    }

    /// Runs `work`, whose threads' events count as simultaneous even if they ran one after another.
    /// So a trace of many threads is the same on every run, and can be made in a browser.
    #[inline(always)]
    fn side_by_side(self, work: impl FnOnce()) {
        work()
    }
}

/// The probe of production code. It has no size, and leaves no instruction behind.
#[derive(Clone, Copy, Debug)]
pub struct Off;

impl Probe for Off {}
