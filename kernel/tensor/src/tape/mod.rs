//! Tracing: ops check their shapes and record their gradients as ever, but their kernels are only
//! written down. Their results are meta tensors, with a layout and no elements.

mod outside;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use stridewise_layout::{so_far, with_panic_note};

use self::outside::Gradients;
pub use self::outside::{Outside, Setting};
use crate::autograd::AutogradState;
use crate::backend::{Kernel, StorageView};
use crate::observe::{Event, Observer, observe, with_observer};
use crate::state::{Finally, IS_TRACING, is_tracing};
use crate::storage::Storage;
use crate::{DType, Device, Error, Operand, OrRaise, Result, Strided, Tensor};

/// Makes new values at each run.
pub type Draw = Arc<dyn Fn() -> Result<Tensor> + Send + Sync>;
/// Looks at values at each run, and may refuse them.
pub type Check = Arc<dyn Fn(&Tensor) -> Result<()> + Send + Sync>;

/// A kernel of the user's, which writes to the first of its tensors and reads the others.
pub type Call = Arc<dyn Fn(&[Tensor]) -> Result<()> + Send + Sync>;

/// What a function would have done.
///
/// ```
/// # use stridewise_tensor::tape::Tape;
/// # use stridewise_tensor::{DType, Device};
/// let tape = Tape::record(&Device::cpu(), &[(DType::F32, &[3])], |x| vec![x[0].exp()], |_| "".into())?;
/// assert_eq!((tape.entries.len(), tape.outputs[0].storage), (1, 1));
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Default)]
#[non_exhaustive]
pub struct Tape {
    /// Each storage that it touched. Those of its inputs come first.
    pub storages: Vec<Traced>,
    /// What it did, in order.
    pub entries: Vec<Entry>,
    /// What it returned, and then the gradients that it left in captured leaves.
    pub outputs: Vec<Place>,
    /// What it read and changed besides tensors.
    pub outside: Outside,
}

/// A storage on a tape.
#[non_exhaustive]
pub struct Traced {
    /// Its dtype.
    pub dtype: DType,
    /// How many elements it has.
    pub length: usize,
    /// All of it, if it has elements.
    pub real: Option<Tensor>,
    /// Whether anybody but the tape still has it.
    pub is_shared: bool,
    weak: Weak<Storage>,
}

/// Some elements of a storage on a tape.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Place {
    pub storage: usize,
    pub layout: Strided,
}

/// One thing that a function did.
pub enum Entry {
    /// A kernel, its output and its inputs.
    Kernel(Kernel, Place, Vec<Place>),
    /// Random numbers were put in a new tensor.
    Draw(Draw, Place),
    /// An op looked at its operand's values.
    Check(Check, Place),
    /// A kernel of the user's was given copies of `operands`, and the first of those became `results`.
    #[expect(missing_docs, reason = "the names say it all")]
    Call { name: &'static str, call: Call, operands: Vec<Place>, results: Vec<Place> },
}

pub(crate) struct Recording {
    tape: Tape,
    pub device: Device,
    numbers: HashMap<*const Storage, usize>,
    gradients: Gradients,
    /// Holding these makes them captured tensors, and so keeps their values out of the program.
    variables: Vec<Tensor>,
}

impl Tape {
    /// Calls `function` on meta tensors of these dtypes and shapes. If an op refuses, `whereabouts`
    /// says from the tape so far where that was.
    pub fn record(
        device: &Device,
        inputs: &[(DType, &[usize])],
        function: impl FnOnce(&[Tensor]) -> Vec<Tensor>,
        whereabouts: fn(&Tape) -> String,
    ) -> Result<Tape> {
        if is_tracing() {
            return Err(Error::new("a function cannot be compiled or run while another is traced")
                .note("call its closure instead, and the two are compiled as one"));
        }
        let (tape, numbers, gradients, variables) = Default::default();
        let mut recording =
            Recording { tape, device: device.clone(), numbers, gradients, variables };
        let meta = |&(dtype, shape): &(_, &[usize])| {
            Ok(Tensor::meta(device, dtype, Strided::row_major(shape)?))
        };
        let inputs = inputs.iter().map(meta).collect::<Result<Vec<_>>>()?;
        inputs.iter().try_for_each(|it| recording.place(it.into()).map(drop))?;

        let (outputs, mut recording) = observe(recording, || {
            IS_TRACING.set(true);
            let _stop = Finally(|| IS_TRACING.set(false));
            let note = move || with_recording(|recording| whereabouts(&recording.tape));
            let outputs = with_panic_note(note, || function(&inputs));
            so_far().map(|()| outputs).map_err(|error| error.note(note()))
        });
        let mut outputs = outputs?;
        outputs.extend(recording.tape.outside.finish(std::mem::take(&mut recording.gradients)));
        let places = outputs.iter().map(|it| recording.place(it.into())).collect::<Result<_>>()?;
        drop((inputs, outputs));
        let mut tape = Tape { outputs: places, ..recording.tape };
        for traced in &mut tape.storages {
            traced.is_shared = traced.weak.strong_count() > usize::from(traced.real.is_some());
            traced.weak = Weak::new();
            if traced.is_shared && traced.real.is_none() {
                return Err(Error::new(
                    "the function keeps a tensor that it has made, but that has no values",
                )
                .note("return it, or make it before compiling and change it in place"));
            }
        }
        Ok(tape)
    }
}

impl Recording {
    /// A weak pointer keeps a storage's address from being used again.
    fn place(&mut self, StorageView(tensor, layout): StorageView) -> Result<Place> {
        let (storages, storage) = (&mut self.tape.storages, &tensor.storage);
        let number = *self.numbers.entry(Arc::as_ptr(storage)).or_insert(storages.len());
        if number == storages.len() {
            let real = (!storage.is_meta()).then(|| tensor.storage());
            let (dtype, length, weak) =
                (tensor.dtype, tensor.storage_length(), Arc::downgrade(storage));
            storages.push(Traced { dtype, length, real, is_shared: false, weak });
        }
        if storages[number].dtype != tensor.dtype {
            return Err(Error::unsupported("a compiled function sees each storage as one dtype")
                .note("give it a copy() of the other view"));
        }
        if storage.device != self.device {
            let (its, ours) = (&storage.device, &self.device);
            return Err(Error::device(format!(
                "the function uses a tensor on {its:?}, but is compiled for {ours:?}"
            ))
            .note("give it inputs on the device that its other tensors are on"));
        }
        Ok(Place { storage: number, layout: layout.clone() })
    }
}

pub(crate) fn with_recording<T>(work: impl FnOnce(&mut Recording) -> T) -> T {
    with_observer(work)
}

impl Observer for Recording {
    fn notice(&mut self, event: &Event) -> Result<()> {
        let Event::Kernel { kernel, out, inputs } = *event else { return Ok(()) };
        crate::interrupt::check();
        let inputs = inputs.iter().map(|&input| self.place(input)).collect::<Result<_>>()?;
        let out = self.place(out)?;
        self.tape.entries.push(Entry::Kernel(kernel.clone(), out, inputs));
        Ok(())
    }
}

/// `number` as an operand beside `like`, for one that changes often, such as a learning rate. A
/// trace with another value gives the same program, which then need not be compiled again.
pub fn variable(number: f64, like: &Tensor) -> Tensor {
    let tensor = number.promote(like);
    if is_tracing() {
        with_recording(|recording| recording.variables.push(tensor.clone()));
    }
    tensor
}

/// Puts `call` on the tape, and gives a meta tensor for each of the first `written` operands.
pub(crate) fn call_later(
    name: &'static str,
    operands: &[&Tensor],
    written: usize,
    call: Call,
) -> Result<Vec<Tensor>> {
    let like =
        |it: &&Tensor| Ok(Tensor::meta(it.device(), it.dtype(), Strided::row_major(it.shape())?));
    let tensors = operands[..written].iter().map(like).collect::<Result<Vec<_>>>()?;
    with_recording(|recording| {
        let operands =
            operands.iter().map(|&it| recording.place(it.into())).collect::<Result<_>>()?;
        let results = tensors.iter().map(|it| recording.place(it.into())).collect::<Result<_>>()?;
        recording.tape.entries.push(Entry::Call { name, call, operands, results });
        Ok(tensors)
    })
}

/// Notes that random numbers were drawn that no replay would draw.
#[inline]
pub(crate) fn note_generator() {
    if is_tracing() {
        with_recording(|recording| recording.tape.outside.uses_a_generator = true);
    }
}

/// The refusal of anything that needs a tensor's elements.
pub(crate) fn has_no_values() -> Error {
    match is_tracing() {
        true => Error::new("a tensor has no values while its function is being compiled")
            .note("the closure runs once, on shapes alone, and what it does is replayed for every input")
            .note("so a number read here, and any `if` on it, would be fixed for good")
            .note("choose with if_else, or return the tensor and look at it between runs")
            .note("code of your own that needs the elements goes in custom_kernel"),
        false if crate::limit::may_lack_values() => {
            Error::limit("this needs a tensor's values, and that tensor is past the limit of what is held")
                .note("it has only a shape and strides, as has all that is computed from it")
        }
        false => Error::new("this tensor was made while a function was being compiled, and has no values")
            .note("return it from the function instead"),
    }
}

impl Tensor {
    pub(crate) fn meta(device: &Device, dtype: DType, layout: Strided) -> Tensor {
        let storage = Storage::meta(device, dtype, layout.count() as usize);
        Tensor { storage, dtype, layout, autograd: AutogradState::new() }
    }

    /// What `draw` gives: now, or in a compiled function at each run.
    pub(crate) fn drawn(
        dtype: DType,
        shape: &[usize],
        draw: impl Fn() -> Result<Tensor> + Send + Sync + 'static,
    ) -> Result<Tensor> {
        if !is_tracing() {
            return draw();
        }
        with_recording(|recording| {
            let out = Tensor::meta(&recording.device, dtype, Strided::row_major(shape)?);
            let place = recording.place((&out).into())?;
            recording.tape.entries.push(Entry::Draw(Arc::new(draw), place));
            Ok(out)
        })
    }

    /// Lets `check` look at the values and refuse them: now, or in a compiled function at each run.
    ///
    /// ```
    /// # use stridewise_tensor::{Error, Tensor, attempt};
    /// let is_short = |x: &Tensor| if x.sum().item() < 3.0 { Ok(()) } else { Err(Error::new("too much")) };
    /// assert!(attempt(|| Tensor::ones([4]).check_values(is_short)).is_err());
    /// ```
    #[track_caller]
    pub fn check_values(&self, check: impl Fn(&Tensor) -> Result<()> + Send + Sync + 'static) {
        if !is_tracing() {
            return so_far()
                .and_then(|()| if self.has_values() { check(self) } else { Ok(()) })
                .or_raise();
        }
        let note = |recording: &mut Recording| {
            let place = recording.place(self.into())?;
            recording.tape.entries.push(Entry::Check(Arc::new(check), place));
            Ok(())
        };
        with_recording(note).or_raise()
    }
}
