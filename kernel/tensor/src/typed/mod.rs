//! Views for kernels, after Mojo's `LayoutTensor`. Unlike a `Tensor`, one borrows its memory, and
//! its type has its dtype, its rank, and any lengths that are fixed in advance.
//!
//! ```
//! use stridewise_tensor::typed::{Const, View};
//!
//! let data = vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]; // as long as some file turned out to be
//! let points = View::new(&data, (data.len() / 3, Const::<3>));
//! assert_eq!(points[[1, 2]], 6.0);
//!
//! let mut first = [0.0; 3];
//! View::new(&mut first, (1, Const::<3>)).copy_from(&points.tile((1, Const::<3>), [0, 0]));
//! assert_eq!(first, [1.0, 2.0, 3.0]);
//! ```
//!
//! Static lengths that disagree do not compile:
//!
//! ```compile_fail,E0308
//! # use stridewise_tensor::typed::{Const, View};
//! let (from, mut to) = ([0.0; 6], [0.0; 8]);
//! View::new(&mut to, (2, Const::<4>)).copy_from(&View::new(&from, (2, Const::<3>)));
//! ```
//!
//! Nor does a tile that can never fit:
//!
//! ```compile_fail,E0080
//! # use stridewise_tensor::typed::{Const, View};
//! View::new(&[0.0; 6], (2, Const::<3>)).tile((1, Const::<4>), [0, 0]);
//! ```

mod shape;

use std::ops::{Deref, DerefMut, Index, IndexMut};

pub use shape::{Const, Length, Shape};

use crate::{Error, OrPanic, Result, Strided};

/// Borrowed memory, `&[T]` or `&mut [T]`, read through a [`Shape`] and strides.
#[derive(Clone, Copy, Debug)]
pub struct View<Memory, S, const RANK: usize> {
    memory: Memory,
    shape: S,
    strides: [isize; RANK],
    start: usize,
}

/// A view with two axes, for reading.
pub type Matrix<'a, T, Rows = usize, Columns = usize> = View<&'a [T], (Rows, Columns), 2>;
/// A view with two axes, for writing.
pub type MatrixMut<'a, T, Rows = usize, Columns = usize> = View<&'a mut [T], (Rows, Columns), 2>;

/// A reference to a slice, an array or a `Vec`, shared or mutable.
pub trait Lend {
    /// `&[T]` or `&mut [T]`.
    type Memory;

    /// The same reference, to a plain slice.
    fn lend(self) -> Self::Memory;
}

macro_rules! lenders {
    ($($owner:ty $(, const $length:ident)?;)*) => {$(
        impl<'a, T $(, const $length: usize)?> Lend for &'a $owner {
            type Memory = &'a [T];

            fn lend(self) -> &'a [T] {
                self
            }
        }

        impl<'a, T $(, const $length: usize)?> Lend for &'a mut $owner {
            type Memory = &'a mut [T];

            fn lend(self) -> &'a mut [T] {
                self
            }
        }
    )*};
}
lenders! { [T]; Vec<T>; [T; N], const N; }

impl<T, Memory: Deref<Target = [T]>, S: Shape<RANK>, const RANK: usize> View<Memory, S, RANK> {
    /// A row-major view of all of `memory`. Panics unless `shape` has just that many elements.
    #[inline(always)]
    #[track_caller]
    pub fn new(memory: impl Lend<Memory = Memory>, shape: S) -> Self {
        View::try_new(memory, shape).or_panic()
    }

    /// Like [`View::new`], but returns the error.
    #[inline(always)]
    pub fn try_new(memory: impl Lend<Memory = Memory>, shape: S) -> Result<Self> {
        let (memory, lengths) = (memory.lend(), shape.lengths());
        let (mut strides, mut count) = ([0; RANK], 1_usize);
        for axis in (0..RANK).rev() {
            strides[axis] = count as isize;
            count = count.saturating_mul(lengths[axis]);
        }
        if count != memory.len() {
            return Err(wrong_count(&lengths, count, memory.len()));
        }
        Ok(View { memory, shape, strides, start: 0 })
    }

    /// A view with the strides and start of `layout`, whose shape must be `shape`.
    ///
    /// ```
    /// # use stridewise_tensor::{Tensor, typed::{Const, View}};
    /// let x = Tensor::arange(6).view([2, 3]).t();
    /// let values: Vec<i64> = x.storage().to_vec();
    /// assert_eq!(View::strided(&values, (3, Const::<2>), x.layout())?[[0, 1]], 3);
    /// # Ok::<(), stridewise_tensor::Error>(())
    /// ```
    pub fn strided(memory: impl Lend<Memory = Memory>, shape: S, layout: &Strided) -> Result<Self> {
        let (memory, lengths) = (memory.lend(), shape.lengths());
        if layout.shape() != lengths || layout.storage_needed() > memory.len() as u64 {
            let length = memory.len();
            return Err(Error::new(format!(
                "{layout} is no view of shape {lengths:?} over {length} elements"
            )));
        }
        let strides = std::array::from_fn(|axis| layout.strides()[axis] as isize);
        Ok(View { memory, shape, strides, start: layout.start() as usize })
    }

    /// For a kernel whose layouts are known to fit. Each access is still checked.
    #[inline(always)]
    pub(crate) fn from_parts(memory: Memory, shape: S, strides: [i64; RANK], start: i64) -> Self {
        View {
            memory,
            shape,
            strides: strides.map(|stride| stride as isize),
            start: start as usize,
        }
    }

    /// The whole memory, and where in it `index` is.
    #[inline(always)]
    pub(crate) fn locate(&self, index: [usize; RANK]) -> (&[T], usize) {
        (&self.memory, self.offset_of(index))
    }

    #[inline(always)]
    pub(crate) fn locate_mut(&mut self, index: [usize; RANK]) -> (&mut [T], usize)
    where
        Memory: DerefMut,
    {
        let offset = self.offset_of(index);
        (&mut self.memory, offset)
    }

    /// The length of each axis.
    #[inline(always)]
    pub fn shape(&self) -> [usize; RANK] {
        self.shape.lengths()
    }

    /// How far one step along each axis moves.
    #[inline(always)]
    pub fn strides(&self) -> [isize; RANK] {
        self.strides
    }

    /// Block number `which`, when the view is cut into blocks of `shape`. At an edge a dynamic
    /// length shrinks to what is left. A static one cannot, so there it panics.
    ///
    /// ```
    /// # use stridewise_tensor::typed::{Const, View};
    /// let data: Vec<i32> = (0..20).collect();
    /// let corner = View::new(&data, (4, 5)).tile((Const::<2>, 3), [1, 1]);
    /// assert_eq!((corner.shape(), corner[[0, 0]]), ([2, 2], 13));
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn tile<Tile: Shape<RANK>>(
        self,
        shape: Tile,
        which: [usize; RANK],
    ) -> View<Memory, Tile, RANK> {
        const { assert!(shape::may_fit(Tile::STATIC, S::STATIC), "the tile can never fit") };
        let (whole, full) = (self.shape(), shape.lengths());
        let corner = std::array::from_fn(|axis| which[axis].saturating_mul(full[axis]));
        let room: [usize; RANK] =
            std::array::from_fn(|axis| whole[axis].saturating_sub(corner[axis]));
        let shape = shape.clipped(room);
        if (0..RANK).any(|axis| room[axis] == 0 || shape.lengths()[axis] > room[axis]) {
            outside(format_args!("tile {which:?} of shape {full:?}"), &whole);
        }
        View { start: self.offset_of(corner), memory: self.memory, shape, strides: self.strides }
    }

    /// A view of the same elements, which leaves this one to be used again.
    #[inline(always)]
    pub fn as_ref(&self) -> View<&[T], S, RANK> {
        View { memory: &self.memory, shape: self.shape, strides: self.strides, start: self.start }
    }

    #[inline(always)]
    #[track_caller]
    fn offset_of(&self, index: [usize; RANK]) -> usize {
        let mut offset = self.start;
        for axis in 0..RANK {
            if index[axis] >= self.shape()[axis] {
                outside(format_args!("index {:?}", { index }), &self.shape());
            }
            offset = offset.wrapping_add_signed(index[axis] as isize * self.strides[axis]);
        }
        offset
    }
}

impl<T, Memory: DerefMut<Target = [T]>, S: Shape<RANK>, const RANK: usize> View<Memory, S, RANK> {
    /// The same for writing, as in `out.as_mut().tile(shape, which)`.
    #[inline(always)]
    pub fn as_mut(&mut self) -> View<&mut [T], S, RANK> {
        View {
            memory: &mut self.memory,
            shape: self.shape,
            strides: self.strides,
            start: self.start,
        }
    }

    /// Copies each element of `source`. Static lengths are compared by the compiler, dynamic here.
    #[track_caller]
    pub fn copy_from(&mut self, source: &View<impl Deref<Target = [T]>, S, RANK>)
    where
        T: Copy,
    {
        let (ours, theirs) = (self.shape(), source.shape());
        assert!(ours == theirs, "shape {theirs:?} cannot be copied into shape {ours:?}");
        for index in stridewise_layout::indices(&ours) {
            let index = std::array::from_fn(|axis| index[axis]);
            self[index] = source[index];
        }
    }
}

impl<T, Memory: Deref<Target = [T]>, Rows: Length, Columns: Length>
    View<Memory, (Rows, Columns), 2>
{
    /// The view with its two axes swapped, in its type too.
    #[inline(always)]
    pub fn t(self) -> View<Memory, (Columns, Rows), 2> {
        let View { memory, shape: (rows, columns), strides: [down, across], start } = self;
        View { memory, shape: (columns, rows), strides: [across, down], start }
    }

    /// One row as a plain slice, for SIMD. Panics unless its elements are side by side.
    #[inline(always)]
    #[track_caller]
    pub fn row(&self, row: usize) -> &[T] {
        &self.memory[self.start_of(row)..][..self.shape.1.get()]
    }

    /// The same, for writing.
    #[inline(always)]
    #[track_caller]
    pub fn row_mut(&mut self, row: usize) -> &mut [T]
    where
        Memory: DerefMut,
    {
        let start = self.start_of(row);
        &mut self.memory[start..][..self.shape.1.get()]
    }

    /// The rectangle of this `shape` that begins at `corner`.
    #[inline(always)]
    pub(crate) fn part(
        self,
        corner: [usize; 2],
        [rows, columns]: [usize; 2],
    ) -> View<Memory, (usize, usize), 2> {
        View {
            start: self.offset_of(corner),
            memory: self.memory,
            shape: (rows, columns),
            strides: self.strides,
        }
    }

    /// Where its elements are, if they lie side by side and in order.
    #[inline(always)]
    fn dense_extent(&self) -> Option<std::ops::Range<usize>> {
        let ([rows, columns], [down, across]) = (self.shape(), self.strides);
        let is_dense = (columns == 1 || across == 1) && (rows == 1 || down == columns as isize);
        is_dense.then(|| self.start..self.start + rows * columns)
    }

    /// `length` elements of a row whose stride is 1, checked only against the end of the memory.
    #[inline(always)]
    pub(crate) fn piece(&self, [row, column]: [usize; 2], length: usize) -> &[T] {
        let start = (self.start + column).wrapping_add_signed(row as isize * self.strides[0]);
        &self.memory[start..start + length]
    }

    #[inline(always)]
    pub(crate) fn piece_mut(&mut self, [row, column]: [usize; 2], length: usize) -> &mut [T]
    where
        Memory: DerefMut,
    {
        let start = (self.start + column).wrapping_add_signed(row as isize * self.strides[0]);
        &mut self.memory[start..start + length]
    }

    /// Every row in turn, with no check between them. Panics unless the view is contiguous.
    #[inline(always)]
    #[track_caller]
    pub fn rows(&self) -> std::slice::ChunksExact<'_, T> {
        self.elements().chunks_exact(self.shape()[1].max(1))
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn elements(&self) -> &[T] {
        &self.memory[self.extent()]
    }

    #[track_caller]
    pub(crate) fn elements_mut(&mut self) -> &mut [T]
    where
        Memory: DerefMut,
    {
        let extent = self.extent();
        &mut self.memory[extent]
    }

    #[inline(always)]
    #[track_caller]
    fn extent(&self) -> std::ops::Range<usize> {
        let [rows, columns] = self.shape();
        assert!(self.strides == [columns as isize, 1], "this needs a contiguous view; use row(i)");
        self.start..self.start + rows * columns
    }

    #[inline(always)]
    #[track_caller]
    fn start_of(&self, row: usize) -> usize {
        assert!(
            self.strides[1] == 1 || self.shape.1.get() == 1,
            "a row is a slice only if its stride is 1"
        );
        self.offset_of([row, 0])
    }
}

impl<'a, T> Matrix<'a, T> {
    /// Its elements, if they are a plain slice.
    #[inline(always)]
    pub(crate) fn into_slice(self) -> Option<&'a [T]> {
        self.dense_extent().map(|extent| &self.memory[extent])
    }
}

impl<'a, T> MatrixMut<'a, T> {
    #[inline(always)]
    pub(crate) fn into_slice_mut(self) -> Option<&'a mut [T]> {
        self.dense_extent().map(|extent| &mut self.memory[extent])
    }
}

impl<T, Memory: Deref<Target = [T]>, S: Shape<RANK>, const RANK: usize> Index<[usize; RANK]>
    for View<Memory, S, RANK>
{
    type Output = T;

    #[inline(always)]
    fn index(&self, index: [usize; RANK]) -> &T {
        &self.memory[self.offset_of(index)]
    }
}

impl<T, Memory: DerefMut<Target = [T]>, S: Shape<RANK>, const RANK: usize> IndexMut<[usize; RANK]>
    for View<Memory, S, RANK>
{
    #[inline(always)]
    fn index_mut(&mut self, index: [usize; RANK]) -> &mut T {
        let offset = self.offset_of(index);
        &mut self.memory[offset]
    }
}

#[cold]
fn wrong_count(lengths: &[usize], count: usize, found: usize) -> Error {
    Error::new(format!("a view of shape {lengths:?} needs {count} elements, but there are {found}"))
}

#[cold]
#[track_caller]
fn outside(what: std::fmt::Arguments, shape: &[usize]) -> ! {
    panic!("{what} is outside shape {shape:?}")
}
