//! A kernel as data. Every op comes down to some of these, so a compiler need only write them down.

use serde::{Deserialize, Serialize};
use stridewise_layout::so_far;

use super::{Backend, Formula, Fused, Input, MapOp, Output, ReduceOp, ZipOp};
use crate::limit::{check_room, check_work, goes_on_after};
use crate::locks::Locks;
use crate::observe::{Event, notify};
use crate::state::is_tracing;
use crate::{DType, Error, Result, Strided, Tensor, interrupt, tape};

/// One call of a [`Backend`]. Each variant is the method of that name.
///
/// ```
/// # use stridewise_tensor::{Tensor, ZipOp, backend::Kernel};
/// let (x, out) = (Tensor::ones([2]), Tensor::zeros([2]));
/// Kernel::Zip(ZipOp::Add).write((&out).into(), &[(&x).into(), (&x).into()])?;
/// assert_eq!(out, &x * 2);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the methods say it all")]
pub enum Kernel {
    Copy,
    Map(MapOp),
    Zip(ZipOp),
    ZipAssign(ZipOp),
    AddScaled(f64),
    Formula(Formula),
    Rows(Formula),
    Reduce(ReduceOp),
    Matmul,
    MatmulThen(Formula),
    Gather(usize),
    ScatterAdd(usize),
    Fused(Fused),
}

/// A tensor's storage, seen through a layout that fits in it.
#[derive(Clone, Copy)]
pub struct StorageView<'a>(pub &'a Tensor, pub &'a Strided);

impl<'a> From<&'a Tensor> for StorageView<'a> {
    #[inline]
    fn from(tensor: &'a Tensor) -> StorageView<'a> {
        StorageView(tensor, &tensor.layout)
    }
}

impl Kernel {
    /// Runs it on operands that keep the backend's rules, which nothing here checks. While a
    /// function is being traced, the observers are told and no more.
    #[inline]
    pub fn write(&self, out: StorageView, inputs: &[StorageView]) -> Result<()> {
        if is_tracing() {
            out.0.storage.count_write();
        } else {
            match *inputs {
                [] => self.write_locked(out, [], 0),
                [x] => self.write_locked(out, [x], 1),
                [a, b] => self.write_locked(out, [a, b], 2),
                [first, ..] => {
                    let padded = std::array::from_fn(|place| *inputs.get(place).unwrap_or(&first));
                    self.write_locked::<{ Formula::MAX_INPUTS }>(out, padded, inputs.len())
                }
            }
            .or_else(|refusal| {
                goes_on_after(&refusal).then(|| out.0.storage.forget_values()).ok_or(refusal)
            })?;
        }
        notify(Event::Kernel { kernel: self, out, inputs })
    }

    #[inline]
    fn write_locked<const N: usize>(
        &self,
        out: StorageView,
        inputs: [StorageView; N],
        count: usize,
    ) -> Result<()> {
        launch([out.0], inputs.map(|input| input.0), |[locked], all| {
            let output = Output { layout: out.1, ..locked };
            self.call(&**out.0.device(), output, &relaid(all, inputs)[..count])
        })
    }

    /// A new tensor in `layout`, which has no gaps. Nobody else can see it yet, so it needs no lock.
    #[inline]
    pub(crate) fn compute<const N: usize>(
        &self,
        layout: Strided,
        dtype: DType,
        inputs: [StorageView; N],
    ) -> Result<Tensor> {
        let (device, tensors) = (inputs[0].0.device(), inputs.map(|input| input.0));
        let out = if is_tracing() {
            Tensor::meta(device, dtype, layout)
        } else if let Err(refusal) =
            check_room(layout.count(), dtype).and_then(|()| check_ready(&[], &tensors))
        {
            if !goes_on_after(&refusal) {
                return Err(refusal);
            }
            Tensor::without_values(device, dtype, layout)?
        } else {
            let mut buffer = device.allocate(dtype, layout.count())?;
            let mut locks = Locks::take([], tensors)?;
            let out = Output { buffer: &mut buffer, layout: &layout, dtype };
            self.call(&**device, out, &relaid(locks.operands().1, inputs))?;
            Tensor::of_buffer(device, dtype, layout, buffer)
        };
        notify(Event::Kernel { kernel: self, out: (&out).into(), inputs: &inputs })?;
        Ok(out)
    }

    #[inline(always)]
    fn call(&self, on: &dyn Backend, out: Output, inputs: &[Input]) -> Result<()> {
        match *self {
            Kernel::Copy => on.copy(out, inputs[0]),
            Kernel::Map(op) => on.map(op, out, inputs[0]),
            Kernel::Zip(op) => on.zip(op, out, inputs[0], inputs[1]),
            Kernel::ZipAssign(op) => on.zip_assign(op, out, inputs[0]),
            Kernel::AddScaled(factor) => on.add_scaled(out, factor, inputs[0]),
            Kernel::Formula(ref formula) => on.formula(formula, out, inputs),
            Kernel::Rows(ref formula) => on.rows(formula, out, inputs),
            Kernel::MatmulThen(ref formula) => on.matmul_then(formula, out, inputs),
            Kernel::Reduce(op) => on.reduce(op, out, inputs[0]),
            Kernel::Matmul => on.matmul(out, inputs[0], inputs[1]),
            Kernel::Gather(axis) => on.gather(out, inputs[0], axis, inputs[1]),
            Kernel::ScatterAdd(axis) => on.scatter_add(out, inputs[0], axis, inputs[1]),
            Kernel::Fused(ref op) => on.fused(op, out, inputs),
        }
    }
}

/// Locks up to seven tensors, and lends their buffers to `kernel`.
#[inline]
pub fn launch<const WRITES: usize, const READS: usize, Answer>(
    writes: [&Tensor; WRITES],
    reads: [&Tensor; READS],
    kernel: impl FnOnce([Output; WRITES], [Input; READS]) -> Result<Answer>,
) -> Result<Answer> {
    check_ready(&writes, &reads)?;
    let mut locks = Locks::take(writes, reads)?;
    let (outputs, inputs) = locks.operands();
    kernel(outputs, inputs)
}

/// All that can keep a kernel from starting.
#[inline]
fn check_ready(writes: &[&Tensor], reads: &[&Tensor]) -> Result<()> {
    interrupt::check();
    so_far()?;
    check_work(reads)?;
    let mut all = writes.iter().chain(reads);
    if is_tracing() || all.clone().any(|tensor| tensor.storage.is_meta()) {
        return Err(tape::has_no_values());
    }
    all.next().map_or(Ok(()), |first| all.try_for_each(|other| check_devices(first, other)))
}

#[inline]
fn check_devices(first: &Tensor, second: &Tensor) -> Result<()> {
    if first.device() == second.device() {
        return Ok(());
    }
    let [one, other] = [first, second].map(|tensor| tensor.device().name());
    let (one, other) = (one.min(other), one.max(other));
    Err(Error::device(format!("the tensors are on two devices, {one} and {other}"))
        .note("move one to the other with a.to(b.device())"))
}

#[inline(always)]
fn relaid<'a, const N: usize>(
    locked: [Input<'a>; N],
    views: [StorageView<'a>; N],
) -> [Input<'a>; N] {
    std::array::from_fn(|place| Input { layout: views[place].1, ..locked[place] })
}
