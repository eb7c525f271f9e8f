//! Indexing with masks and lists of positions, as in NumPy's advanced indexing. No strides can
//! describe such a choice, so the result is a copy.

use stridewise_layout::{Outcome, broadcast_shapes, so_far, unravel};

use crate::{
    DType, Error, Integers, Operand, Reads, Result, Slice, Strided, Tensor, ViewOp, run_op,
};

/// One entry between Python's square brackets.
#[derive(Clone, Debug)]
pub enum Index {
    /// A position, a range, `None` or `...`.
    Slice(Slice),
    /// A mask of `bool`, or positions of `i64`.
    Tensor(Tensor),
}

impl<T: Into<Slice>> From<T> for Index {
    fn from(slice: T) -> Index {
        Index::Slice(slice.into())
    }
}

impl Index {
    /// As in PyTorch, `u8` is a mask.
    fn widened(self) -> Result<Index> {
        let Index::Tensor(tensor) = &self else { return Ok(self) };
        match tensor.dtype() {
            DType::U8 => Ok(Index::Tensor(tensor.bool())),
            DType::I32 => Ok(Index::Tensor(tensor.long())),
            dtype @ (DType::I8 | DType::I16) => {
                Err(Error::dtype(format!("positions are i64 or i32, not {dtype}"))
                    .note("convert them with long()"))
            }
            DType::Bool | DType::I64 | DType::F16 | DType::BF16 | DType::F32 | DType::F64 => {
                Ok(self)
            }
        }
    }
}

impl From<&Tensor> for Index {
    fn from(tensor: &Tensor) -> Index {
        Index::Tensor(tensor.clone())
    }
}

/// What [`Tensor::index`] takes: a tensor, a tuple of tensors and ranges, or a `Vec` of [`Index`].
pub trait Indices {
    /// The entries, in order.
    fn into_indices(self) -> Vec<Index>;
}

impl Indices for Vec<Index> {
    fn into_indices(self) -> Vec<Index> {
        self
    }
}

impl Indices for &Tensor {
    fn into_indices(self) -> Vec<Index> {
        vec![self.into()]
    }
}

macro_rules! tuples {
    ($(($($entry:ident $place:tt),*))*) => {$(
        impl<$($entry: Into<Index>),*> Indices for ($($entry,)*) {
            fn into_indices(self) -> Vec<Index> {
                vec![$(self.$place.into()),*]
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

impl Tensor {
    /// Python's `x[mask]`, `x[rows, columns]` or `x[:, positions]`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::arange(6).view([2, 3]);
    /// assert_eq!(x.index(&x.greater(3)), Tensor::from([4, 5]));
    /// assert_eq!(x.index((.., &Tensor::from([-1, 0]))), Tensor::from([[2, 0], [5, 3]]));
    /// ```
    #[track_caller]
    pub fn index(&self, indices: impl Indices) -> Tensor {
        let indices = indices.into_indices();
        run_op("index", &[self], || Selection::new(self, indices)?.read(self))
    }

    /// The index of each element that is not 0, as the rows of a matrix.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([[0, 7], [5, 0]]).nonzero(), Tensor::from([[0, 1], [1, 0]]));
    /// ```
    #[track_caller]
    pub fn nonzero(&self) -> Tensor {
        run_op("nonzero", &[self], || {
            check_shape_is_known()?;
            let truths = self.download::<bool>()?;
            let chosen =
                Vec::from_iter((0..).zip(truths).filter_map(|(at, truth)| truth.then_some(at)));
            let (count, shape) = (chosen.len(), self.shape());
            // As in PyTorch, the positions along one axis lie side by side.
            let position = |at: usize| unravel(chosen[at % count], shape)[at / count] as i64;
            Ok(Tensor::generate(self.device(), &[self.rank(), count], position)?.transpose(0, 1))
        })
    }

    /// Python's `x[indices] = source`. Two different values for one element are refused.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::arange(4);
    /// assert_eq!(x.index_put_(&x.greater(1), 0), &Tensor::from([0, 1, 0, 0]));
    /// ```
    #[track_caller]
    pub fn index_put_(&self, indices: impl Indices, source: impl Operand) -> &Tensor {
        let (indices, source) = (indices.into_indices(), &source.promote(self));
        run_op("index_put_", &[self, source], || {
            Selection::new(self, indices)?.write(self, source)
        });
        self
    }
}

/// Some indices, taken apart: first a view by slices, and then positions along some of its axes.
pub struct Selection {
    slices: Vec<Slice>,
    picks: Vec<Pick>,
}

struct Pick {
    /// An axis of the view.
    axis: usize,
    positions: Tensor,
    /// The length that the axis must have, if the positions come from a mask.
    mask_length: Option<usize>,
}

impl Selection {
    /// The selection that `indices` make in tensors of the shape of `x`.
    pub fn new(x: &Tensor, indices: Vec<Index>) -> Result<Selection> {
        let (mut slices, mut picked) = (Vec::new(), Vec::new());
        for index in indices {
            match index.widened()? {
                Index::Slice(slice) => slices.push(slice),
                // A mask with no axes picks from a new one.
                Index::Tensor(mask) if mask.rank() == 0 && mask.dtype() == DType::Bool => {
                    let count = usize::from(mask.download::<bool>()?[0]);
                    picked.push((
                        slices.len(),
                        Tensor::generate(x.device(), &[count], |_| 0_i64)?,
                        None,
                    ));
                    slices.push(Slice::NewAxis);
                }
                Index::Tensor(one) if one.rank() == 0 && one.dtype() == DType::I64 => {
                    slices.push(Slice::At(one.download()?[0]));
                }
                Index::Tensor(tensor) => {
                    for (positions, mask_length) in positions_in(&tensor)? {
                        picked.push((slices.len(), positions, mask_length));
                        slices.push((..).into());
                    }
                }
            }
        }
        let rank = x.layout.slice(&slices)?.rank();
        let axes_in =
            |part: &[Slice]| part.iter().filter(|slice| !matches!(slice, Slice::At(_))).count();
        let pick = |(place, positions, mask_length)| {
            let (before, after) = slices.split_at(place);
            let axis = if before.contains(&Slice::Ellipsis) {
                rank - axes_in(after)
            } else {
                axes_in(before)
            };
            Pick { axis, positions, mask_length }
        };
        let picks = picked.into_iter().map(pick).collect();
        so_far().map(|()| Selection { slices, picks })
    }

    /// Whether it needs a copy.
    pub fn has_positions(&self) -> bool {
        !self.picks.is_empty()
    }

    /// The axes of [`Selection::view`] along which positions pick.
    pub fn axes(&self) -> Vec<usize> {
        self.picks.iter().map(|pick| pick.axis).collect()
    }

    /// The part of `x` that its slices leave.
    pub fn view(&self, x: &Tensor) -> Tensor {
        x.slice(self.slices.clone())
    }

    /// The selected elements.
    pub fn read(&self, x: &Tensor) -> Result<Tensor> {
        if self.has_positions() { self.pick(&self.view(x)) } else { Ok(self.view(x)) }
    }

    /// Overwrites them.
    pub fn write(&self, x: &Tensor, source: &Tensor) -> Result<()> {
        let view = self.view(x);
        if !self.has_positions() {
            view.assign(without_leading_ones(source.clone(), view.rank()));
            return so_far();
        }
        view.try_compute(Reads::SameIndex, &[&view], |old| {
            let places = self.pick(&Tensor::generate(x.device(), view.shape(), |at| at as i64)?)?;
            let mut source = without_leading_ones(source.cast(view.dtype()), places.rank());
            if source.rank() > 0 {
                source = source.expand(places.shape()).flatten(0, -1);
            }
            Ok(old[0]
                .flatten(0, -1)
                .scatter(0, &places.flatten(0, -1), source)
                .reshape(view.shape()))
        })
    }

    /// The axes that have positions are merged into one, from which `index_select` picks.
    pub fn pick(&self, view: &Tensor) -> Result<Tensor> {
        so_far()?;
        let mut shapes = self.picks.iter().map(|pick| pick.positions.shape());
        let shape = shapes
            .try_fold(Vec::new(), |all, own| broadcast_shapes(&all, own).map(|all| all.to_vec()))?;
        let mut merged: Vec<i64> = Tensor::full(&shape[..], 0).download()?;
        for Pick { axis, positions, mask_length } in &self.picks {
            let length = view.shape()[*axis];
            if let Some(wrong) = mask_length.filter(|&masked| masked != length) {
                return Err(Error::shape(format!(
                    "the mask has length {wrong} where the tensor has {length}"
                )));
            }
            let line = Strided::row_major(&[length])?;
            for (total, position) in merged.iter_mut().zip(positions.expand(&shape[..]).download()?)
            {
                *total = *total * length as i64 + line.slice(&[Slice::At(position)])?.start();
            }
        }
        // Neighbouring picks stay in their place. Others go to the front.
        let axes = self.axes();
        let first = if axes[axes.len() - 1] - axes[0] < axes.len() { axes[0] } else { 0 };
        let others = (first..view.rank()).filter(|axis| !axes.contains(axis));
        let gathered =
            view.permute(Vec::from_iter((0..first).chain(axes.iter().copied()).chain(others)));
        so_far()?;
        let end = first + axes.len();
        let whole = [&gathered.shape()[..first], &shape, &gathered.shape()[end..]].concat();
        let count = merged.len();
        let merged = Tensor::upload(view.device(), merged, &[count])?;
        let picked =
            gathered.flatten(first, end - 1).index_select(first, &merged).reshape(&whole[..]);

        // In memory, the other axes keep their order, and the new ones have that of the positions.
        let (before, after) = (&gathered.strides()[..first], &gathered.strides()[end..]);
        let strides =
            [before, &vec![0; shape.len()], after].concat().into_iter().map(i64::saturating_abs);
        let kept = Strided::new(&whole, &Vec::from_iter(strides), 0)?;
        // PyTorch reshapes the positions, so even a result's axis of length 1 has a stride there.
        let padded = [&vec![1; before.len()][..], &shape, &vec![1; after.len()]].concat();
        let positions = self.picks[0].positions.layout.broadcast_to(&shape)?;
        let new = match positions.apply(&ViewOp::Reshape(padded.widen_all().into_vec()), 8)? {
            Outcome::View(new) => new.broadcast_to(&whole)?,
            Outcome::Copy { .. } => Strided::row_major(&padded)?.broadcast_to(&whole)?,
        };
        Ok(picked.in_memory_order(Strided::dense_like([&kept, &new])?))
    }
}

/// A compiled function has one shape for each result, which a mask cannot promise.
pub(super) fn check_shape_is_known() -> Result<()> {
    if !crate::is_tracing() {
        return Ok(());
    }
    Err(Error::shape("the shape of its result depends on values, so it cannot be compiled")
        .note("keep the shape with if_else or masked_fill, or call it outside the function"))
}

fn without_leading_ones(mut source: Tensor, rank: usize) -> Tensor {
    while source.rank() > rank && source.shape()[0] == 1 {
        source = source.squeeze(0);
    }
    source
}

/// The positions for one axis or, from a mask, for each of its axes with that axis's length.
fn positions_in(tensor: &Tensor) -> Result<Vec<(Tensor, Option<usize>)>> {
    let dtype = tensor.dtype();
    // Python's empty list gives floats.
    if dtype.is_float() && !tensor.layout.is_empty() {
        return Err(Error::dtype(format!("positions are integers or a mask, not {dtype}")));
    }
    if dtype != DType::Bool {
        return Ok(vec![(tensor.clone(), None)]);
    }
    check_shape_is_known()?;
    let truths: Vec<bool> = tensor.download()?;
    let count = truths.iter().filter(|&&truth| truth).count();
    let along = |axis: usize| {
        let chosen = (0..).zip(&truths).filter(|(_, truth)| **truth);
        let mut places = chosen.map(|(at, _)| unravel(at, tensor.shape())[axis] as i64);
        (Tensor::from_fn(count, |_| places.next().unwrap_or(0)), Some(tensor.shape()[axis]))
    };
    Ok((0..tensor.rank()).map(along).collect())
}
