//! Flat memory and a layout, as a kernel sees them. The check watches each read and write.

use std::fmt;
use std::sync::Arc;

/// How many numbers one vector instruction takes.
pub const LANES: usize = 8;

/// Where each element is: at `start + Σ index[axis] · strides[axis]`.
#[derive(Clone, PartialEq)]
pub struct Layout {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// How many slots one step along each axis moves. It may be 0 or negative.
    pub strides: Vec<isize>,
    /// The slot of the first element.
    pub start: isize,
}

/// Numbers in memory, and their layout. It is read and written by offset, and not by index.
#[derive(Clone)]
pub struct Array {
    /// Where its elements are.
    pub layout: Layout,
    storage: Arc<dyn Storage>,
}

/// The check's side of an [`Array`].
#[doc(hidden)]
pub trait Storage: fmt::Debug + Send + Sync {
    #[track_caller]
    fn read(&self, offset: isize, into: &mut [f32]);
    #[track_caller]
    fn write(&self, offset: isize, value: f32);
}

impl Array {
    #[doc(hidden)]
    pub fn new(layout: Layout, storage: Arc<dyn Storage>) -> Array {
        Array { layout, storage }
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The same memory, seen through another layout.
    pub fn with_layout(&self, layout: Layout) -> Array {
        Array { layout, storage: self.storage.clone() }
    }

    /// The number in one slot. The offset may be a `usize` or an `isize`.
    #[track_caller]
    pub fn read(&self, offset: impl TryInto<isize>) -> f32 {
        let mut value = [0.0];
        self.storage.read(offset.try_into().unwrap_or(isize::MAX), &mut value);
        value[0]
    }

    /// The numbers in eight slots side by side, in one instruction.
    #[track_caller]
    pub fn read_lanes(&self, offset: impl TryInto<isize>) -> [f32; LANES] {
        let mut values = [0.0; LANES];
        self.storage.read(offset.try_into().unwrap_or(isize::MAX), &mut values);
        values
    }

    /// Puts a number in one slot.
    #[track_caller]
    pub fn write(&self, offset: impl TryInto<isize>, value: f32) {
        self.storage.write(offset.try_into().unwrap_or(isize::MAX), value);
    }
}

/// Every index of a shape, the last axis fastest. A shape with no axes has one, which is empty.
///
/// ```
/// assert!(support::indices(&[2, 2]).eq([[0, 0], [0, 1], [1, 0], [1, 1]]));
/// ```
pub fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let (first, shape) = ((!shape.contains(&0)).then(|| vec![0; shape.len()]), shape.to_vec());
    std::iter::successors(first, move |index| {
        let axis = (0..shape.len()).rfind(|&axis| index[axis] + 1 < shape[axis])?;
        let mut next = index.clone();
        next[axis] += 1;
        next[axis + 1..].fill(0);
        Some(next)
    })
}

/// The kernels that a network needs. The check turns these into a device of the real library.
pub trait Backend: Send + Sync {
    /// `out[i] = f(x[i])`.
    fn map(&self, x: &Array, out: &Array, f: &dyn Fn(f32) -> f32);

    /// `out[i] = f(a[i], b[i])`. All three have one shape.
    fn zip(&self, a: &Array, b: &Array, out: &Array, f: &dyn Fn(f32, f32) -> f32);

    /// Folds `x` with `f`, from `identity` on, along each axis where `out` has length 1.
    fn reduce(&self, x: &Array, out: &Array, identity: f32, f: &dyn Fn(f32, f32) -> f32);

    /// `out[.., i, j] = Σ a[.., i, k] · b[.., k, j]`. The axes before the last two are a batch, and
    /// are the same in all three.
    fn matmul(&self, a: &Array, b: &Array, out: &Array);
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "shape {:?}, strides {:?}, start {}", self.shape, self.strides, self.start)
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}, {:?}", self.layout, self.storage)
    }
}
