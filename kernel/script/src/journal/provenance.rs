//! Where each element came from. This observer follows elements through the kernels that only
//! move them, by those kernels' layouts.

use stridewise_layout::{PerAxis, indices};
use stridewise_tensor::backend::{Kernel, StorageView};
use stridewise_tensor::observe::{Event, Observer};
use stridewise_tensor::{Element, Result, Strided, Tensor, ZipOp, attempt};

/// The longest storage whose elements are followed.
const MOST_FOLLOWED: u64 = 1 << 18;

/// What a slot holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The element that was at this offset, in the known storage of this number.
    Element(usize, i64),
    /// The zero that a mask has left.
    MaskedOut,
    /// A constant, or the result of arithmetic.
    Other,
}

/// The sources of the slots that kernels have written during one call.
pub struct Provenance {
    known: Vec<usize>,
    /// Holding a storage keeps its id from being used again.
    written: Vec<(Tensor, Vec<Source>)>,
}

impl Provenance {
    /// Follows the elements of the storages with these ids.
    pub fn new(known: Vec<usize>) -> Provenance {
        Provenance { known, written: Vec::new() }
    }

    /// The source of each slot in the storage of `tensor`, if a kernel has moved elements there.
    pub fn of_storage(&self, tensor: &Tensor) -> Option<&[Source]> {
        let (_, sources) = self.written.iter().find(|(own, _)| own.shares_storage(tensor))?;
        Some(sources)
    }

    fn source(&self, tensor: &Tensor, offset: i64) -> Source {
        let known = || self.known.iter().position(|&id| id == tensor.storage_id());
        match self.of_storage(tensor) {
            Some(sources) => sources[offset as usize],
            None => known().map_or(Source::Other, |number| Source::Element(number, offset)),
        }
    }

    /// Each offset that `kernel` has written, with its source, unless it does arithmetic.
    fn moves(
        &self,
        kernel: &Kernel,
        out: StorageView,
        inputs: &[StorageView],
    ) -> Option<Vec<(i64, Source)>> {
        let read = |StorageView(x, layout): StorageView, index: &[usize]| {
            self.source(x, layout.offset_of(index))
        };
        let all = |number: usize| {
            indices(inputs[number].1.shape()).map(move |index| read(inputs[number], &index))
        };
        // Each index of the second input, with that input's element in its place along `axis`.
        let redirected = |axis: usize| {
            let positions = values::<i64>(inputs[1])?;
            Some(indices(inputs[1].1.shape()).zip(positions).map(move |(mut index, position)| {
                index[axis] = position as usize;
                index
            }))
        };
        let sources: Vec<Source> = match *kernel {
            Kernel::Copy => all(0).collect(),
            Kernel::Gather(axis) => {
                redirected(axis)?.map(|index| read(inputs[0], &index)).collect()
            }
            // `if_else` masks each side, and adds the two.
            Kernel::Zip(ZipOp::Keep) => {
                let keep = |(source, is_kept)| if is_kept { source } else { Source::MaskedOut };
                all(0).zip(values(inputs[1])?).map(keep).collect()
            }
            Kernel::Zip(ZipOp::Add) => {
                let add = |pair| match pair {
                    (source, Source::MaskedOut) | (Source::MaskedOut, source) => source,
                    _ => Source::Other,
                };
                all(0).zip(all(1)).map(add).collect()
            }
            // `scatter` adds each element to a zero.
            Kernel::ScatterAdd(axis) => {
                let place = |(index, source): (PerAxis<usize>, _)| {
                    let is_blank = read(out, &index) == Source::Other;
                    (out.1.offset_of(&index), if is_blank { source } else { Source::Other })
                };
                return Some(redirected(axis)?.zip(all(0)).map(place).collect());
            }
            _ => return None,
        };
        Some(out.1.offsets().zip(sources).collect())
    }
}

fn values<T: Element>(StorageView(tensor, layout): StorageView) -> Option<Vec<T>> {
    attempt(|| tensor.detach().as_layout(layout.clone()).to_vec()).ok()
}

impl Observer for Provenance {
    fn notice(&mut self, event: &Event) -> Result<()> {
        let Event::Kernel { kernel, out, inputs } = *event else { return Ok(()) };
        let storage = out.0.storage();
        let is_long = |layout: &Strided| layout.count() > MOST_FOLLOWED;
        if !storage.has_values()
            || is_long(storage.layout())
            || inputs.iter().any(|input| is_long(input.1))
        {
            return Ok(());
        }
        let Some(moves) = self.moves(kernel, out, inputs) else { return Ok(()) };
        let mut sources =
            Vec::from_iter(storage.layout().offsets().map(|at| self.source(&storage, at)));
        moves.into_iter().for_each(|(offset, source)| sources[offset as usize] = source);
        self.written.retain(|(own, _)| !own.shares_storage(&storage));
        self.written.push((storage, sources));
        Ok(())
    }
}
