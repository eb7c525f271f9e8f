//! Kernels of your own: a storage as a plain slice, and a way to run such code in a compiled function.

use std::sync::Arc;

use stridewise_layout::as_caller;

use crate::backend::{Buffer, launch};
use crate::observe::{Event, notify};
use crate::state::{Finally, LENT, is_tracing};
use crate::{Element, Error, OrPanic, Result, Tensor, no_grad, run_op, tape};

impl Tensor {
    /// Lends the whole storage to `work`, without a copy. [`Tensor::layout`] says where in it this
    /// tensor's elements are. `T` is the tensor's dtype, and its device is a CPU.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::arange(6).view([2, 3]).t();
    /// assert_eq!(x.with_storage(|all: &[i64]| all[x.layout().offset_of(&[2, 0]) as usize]), 2);
    /// ```
    #[track_caller]
    pub fn with_storage<T: Element, R>(&self, work: impl FnOnce(&[T]) -> R) -> R {
        let _lent = self.note_lent();
        launch([], [self], |[], [x]| self.check_lendable::<T>(x.buffer).map(|()| work(x.typed().0)))
            .or_panic()
    }

    /// The same for writing. Autograd cannot follow that, so the tensor is untracked, or this is
    /// called within `no_grad`.
    #[track_caller]
    pub fn with_storage_mut<T: Element, R>(&self, work: impl FnOnce(&mut [T]) -> R) -> R {
        self.check_untracked().or_panic();
        let _lent = self.note_lent();
        launch([self], [], |[x], []| self.check_lendable::<T>(x.buffer).map(|()| work(x.typed().0)))
            .or_panic()
    }

    /// Like [`Tensor::with_storage`], with just the elements of a contiguous tensor.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::arange(5).slice(3..).with_slice(|x: &[i64]| x.to_vec()), [3, 4]);
    /// ```
    #[track_caller]
    pub fn with_slice<T: Element, R>(&self, work: impl FnOnce(&[T]) -> R) -> R {
        let own = self.extent().or_panic();
        self.with_storage(|all| work(&all[own]))
    }

    /// The same for writing.
    #[track_caller]
    pub fn with_slice_mut<T: Element, R>(&self, work: impl FnOnce(&mut [T]) -> R) -> R {
        let own = self.extent().or_panic();
        self.with_storage_mut(|all| work(&mut all[own]))
    }

    fn extent(&self) -> Result<std::ops::Range<usize>> {
        if !self.is_contiguous() {
            return Err(Error::needs_copy(format!("{} is no slice", self.layout))
                .note("borrow its contiguous(), or use with_storage and follow the strides"));
        }
        let start = if self.layout.is_empty() { 0 } else { self.storage_offset() as usize };
        Ok(start..start + self.numel())
    }

    fn note_lent(&self) -> Finally<impl FnMut() + use<>> {
        LENT.with_borrow_mut(|lent| lent.push(self.storage_id()));
        Finally(|| _ = LENT.with_borrow_mut(Vec::pop))
    }

    fn check_lendable<T: Element>(&self, buffer: &Buffer) -> Result<()> {
        if T::DTYPE != self.dtype() {
            return Err(Error::dtype(format!(
                "this tensor is {}, so it is no slice of {}",
                self.dtype(),
                T::DTYPE
            )));
        }
        if buffer.dtype().is_none() {
            return Err(Error::device(format!("memory on {:?} is no slice", self.device()))
                .note("move the tensor with to(&Device::cpu()), or write a Shader"));
        }
        Ok(())
    }

    fn check_untracked(&self) -> Result<()> {
        if !self.needs_node(&[self]) {
            return Ok(());
        }
        Err(Error::gradient("backward cannot follow a write of your own to a tracked tensor")
            .note("write within no_grad, or give the op a gradient with Tensor::custom_function"))
    }
}

/// Runs `kernel`, which reads `inputs` and writes `outputs` in any way: through slices, with
/// `to_vec`, or with a shader. A compiled function calls it at each run, on row-major tensors.
///
/// ```
/// # use stridewise_tensor::{Tensor, custom_kernel};
/// let (x, y) = (Tensor::from([1.0, 4.0]), Tensor::zeros([2]));
/// custom_kernel("halve", &[&y], &[&x], |outputs, inputs| {
///     inputs[0].with_slice(|x: &[f32]| {
///         outputs[0].with_slice_mut(|y: &mut [f32]| y.iter_mut().zip(x).for_each(|(y, x)| *y = x / 2.0))
///     })
/// });
/// assert_eq!(y, Tensor::from([0.5, 2.0]));
/// ```
#[track_caller]
pub fn custom_kernel(
    name: &'static str,
    outputs: &[&Tensor],
    inputs: &[&Tensor],
    kernel: impl Fn(&[Tensor], &[Tensor]) + Send + Sync + 'static,
) {
    let (all, count) = ([outputs, inputs].concat(), outputs.len());
    run_op(name, &all, || {
        outputs.iter().try_for_each(|output| output.check_untracked())?;
        let call =
            move |all: &[Tensor]| no_grad(|| as_caller(|| kernel(&all[..count], &all[count..])));
        if is_tracing() {
            let results = tape::call_later(name, &all, count, Arc::new(call))?;
            outputs.iter().zip(results).for_each(|(output, result)| output.assign(result));
            return Ok(());
        }
        call(&Vec::from_iter(all.iter().map(|it| it.detach())))?;
        let bytes = all.iter().map(|it| it.layout.count() * it.dtype().bytes() as u64).sum();
        notify(Event::OtherWork { operands: &all, bytes, flops: 0 })
    })
}
