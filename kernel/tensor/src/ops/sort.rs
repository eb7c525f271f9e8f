//! Sorting. Only the positions are sorted. Gathering by them gives the values, and their gradient.

use stridewise_layout::resolve_axis;

use crate::backend::Fused;
use crate::{Error, Integer, Result, Strided, Tensor, run_op};

impl Tensor {
    /// The positions that would sort `axis`. Ties keep their order, and NaN is the largest.
    #[track_caller]
    pub fn argsort(&self, axis: impl Integer, descending: bool) -> Tensor {
        run_op("argsort", &[self], || {
            let line = if self.rank() == 0 { &[1] } else { self.shape() };
            let axis = resolve_axis(axis.widen(), line)?;
            if self.layout.count() <= 1 {
                return Tensor::full_on(self.device(), crate::DType::I64, self.shape(), 0.into());
            }
            let keys = self.detach().cast(self.dtype().for_arithmetic()).movedim(axis, -1);
            let positions = Fused::Argsort { descending }
                .apply([&keys], |[keys]| bitonic_argsort(keys, descending))?
                .movedim(-1, axis);
            Ok(positions.in_memory_order(Strided::dense_like([&self.layout])?))
        })
    }

    /// The values in order along `axis`, and the position from which each came.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let (values, positions) = Tensor::from([3, 1, 2]).sort(0, false);
    /// assert_eq!((values, positions), (Tensor::from([1, 2, 3]), Tensor::from([1, 2, 0])));
    /// ```
    #[track_caller]
    pub fn sort(&self, axis: impl Integer, descending: bool) -> (Tensor, Tensor) {
        run_op("sort", &[self], || {
            let positions = self.argsort(axis, descending);
            Ok((self.gather(axis, &positions).ordered_like([self])?, positions))
        })
    }

    /// The `count` largest values along `axis`, the largest first, and their positions.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::from([3, 9, 5]).topk(2, 0).1, Tensor::from([1, 2]));
    /// ```
    #[track_caller]
    pub fn topk(&self, count: usize, axis: impl Integer) -> (Tensor, Tensor) {
        self.first_in_order(count, axis.widen(), true)
    }

    /// The same for the smallest: PyTorch's `topk(largest=False)`.
    #[track_caller]
    pub fn bottomk(&self, count: usize, axis: impl Integer) -> (Tensor, Tensor) {
        self.first_in_order(count, axis.widen(), false)
    }

    #[track_caller]
    fn first_in_order(&self, count: usize, axis: i64, descending: bool) -> (Tensor, Tensor) {
        run_op("topk", &[self], || {
            let length = self.shape()[resolve_axis(axis, self.shape())?];
            if count > length {
                return Err(Error::shape(format!(
                    "axis {axis} has {length} elements, so not {count} to pick"
                )));
            }
            let positions = self.argsort(axis, descending).narrow(axis, 0, count);
            let positions = positions.row_major_copy(positions.dtype())?;
            Ok((self.gather(axis, &positions), positions))
        })
    }
}

/// A sorting network (Batcher, 1968). Which elements are compared never depends on their values, so
/// each round is a few elementwise ops, and any device can run it.
fn bitonic_argsort(x: &Tensor, descending: bool) -> Result<Tensor> {
    let (length, device) = (x.shape()[x.rank() - 1], x.device());
    let places = Tensor::generate(device, &[length], |at| at as i64)?;
    let (mut keys, mut order) = (x.clone(), places.expand(x.shape()));
    for level in 1..=length.next_power_of_two().ilog2() {
        // Two sorted runs are merged: first each meets the other's mirror image, then ever nearer halves.
        let flips = (0..level - 1).rev().map(|bit| 1 << bit);
        for flip in [(1 << level) - 1].into_iter().chain(flips) {
            let partner = |at: usize| if at ^ flip < length { at ^ flip } else { at } as i64;
            let partners = Tensor::generate(device, &[length], partner)?;
            let [rival_keys, rival_order] =
                [&keys, &order].map(|it| it.index_select(-1, &partners));
            let [a, b] = if descending { [&rival_keys, &keys] } else { [&keys, &rival_keys] };
            let is_less = |a: &Tensor, b: &Tensor| a.less(b) | (!a.isnan() & b.isnan());
            let goes_first = is_less(a, b) | (!is_less(b, a) & order.less(&rival_order));
            let stays = goes_first.equal(places.less(&partners));
            (keys, order) = (stays.if_else(keys, rival_keys), stays.if_else(order, rival_order));
        }
    }
    Ok(order.contiguous())
}
