//! Running a program: the same kernels as in eager mode, in buffers that stay from run to run.

use std::borrow::Cow;
use std::collections::HashMap;

use stridewise_tensor::backend::{Kernel, StorageView};
use stridewise_tensor::tape::{Entry, Tape};
use stridewise_tensor::{DType, Device, Error, Result, Strided, Tensor, attempt};

use crate::lower::{Operand, Step, steps_for};
use crate::{Op, Program};

/// A program with its memory.
pub struct Executable {
    device: Device,
    sources: Vec<Source>,
    /// Each with the place of its node.
    steps: Vec<(usize, Step)>,
    outputs: Vec<Operand>,
    /// The captured tensors that a run changes.
    pub written: Vec<Tensor>,
}

/// Where a run gets one of its buffers.
enum Source {
    Kept(Tensor),
    /// The argument of this number, which is copied to the spare if it is not in this layout.
    Input(usize, Strided, Option<Tensor>),
    Draw(usize),
    /// One of these two that the caller does not hold. Two serve `x = f.run([&x])` for ever.
    Output([Tensor; 2]),
}

impl Executable {
    pub fn new(program: &Program, tape: &Tape, device: &Device) -> Result<Executable> {
        let real =
            |storage: usize| tape.storages[storage].real.clone().expect("it is from outside");
        let count =
            program.nodes.iter().filter_map(|node| node.buffer).max().map_or(0, |last| last + 1);
        // A buffer that no node gives a source is our own, and as large as its largest node.
        let mut sources = Vec::from_iter((0..count).map(|_| None));
        let mut sizes = vec![(DType::F32, 0); count];
        let (mut steps, mut outputs, mut written) = (Vec::new(), Vec::new(), Vec::new());
        for (place, node) in program.nodes.iter().enumerate() {
            steps.extend(steps_for(program, node)?.into_iter().map(|step| (place, step)));
            let (Some(buffer), length) = (node.buffer, node.count() as usize) else { continue };
            sizes[buffer] = (node.dtype, length.max(sizes[buffer].1));
            sources[buffer] = Some(match node.op {
                Op::Input(number) => Source::Input(number, node.layout(), None),
                Op::Captured(storage) | Op::Constant(storage, _) => Source::Kept(real(storage)),
                Op::Draw(entry) => Source::Draw(entry),
                Op::Store(storage) => {
                    written.push(real(storage));
                    Source::Kept(real(storage))
                }
                Op::Output => {
                    outputs.push((buffer, node.layout()));
                    let blank = || Tensor::empty(device, node.dtype, &[length]);
                    Source::Output([blank(), blank()])
                }
                Op::View
                | Op::Relayout
                | Op::Kernel(_)
                | Op::Update(..)
                | Op::Call(..)
                | Op::Check(_) => continue,
            });
        }
        let sources = sources.into_iter().zip(sizes).map(|(source, (dtype, length))| {
            source.unwrap_or_else(|| Source::Kept(Tensor::empty(device, dtype, &[length])))
        });
        Ok(Executable {
            device: device.clone(),
            sources: sources.collect(),
            steps,
            outputs,
            written,
        })
    }

    /// `after` is called with `None` once the buffers are ready, and then with the place of each
    /// step's node when that step has been started.
    pub fn run(
        &mut self,
        (program, tape): (&Program, &Tape),
        inputs: &[&Tensor],
        mut after: impl FnMut(Option<usize>) -> Result<()>,
    ) -> Result<Vec<Tensor>> {
        let is_written = |input: &&Tensor| self.written.iter().any(|it| it.shares_storage(input));
        if let Some(number) = inputs.iter().position(is_written) {
            return Err(Error::new(format!(
                "input {number} shares storage with a tensor that the function changes"
            ))
            .note("pass a copy of it"));
        }
        let buffers = self.sources.iter_mut().map(|source| source.take(tape, &self.device, inputs));
        let buffers: Vec<(Tensor, i64)> = buffers.collect::<Result<_>>()?;
        after(None)?;
        let mut results = HashMap::new();
        for (place, step) in &self.steps {
            let name =
                || format!("this is {} in the compiled function", program.nodes[*place].label());
            take_step(step, tape, &buffers, &mut results).map_err(|error| error.note(name()))?;
            after(Some(*place))?;
        }
        let output = |(buffer, view): &Operand| buffers[*buffer].0.detach().as_layout(view.clone());
        Ok(self.outputs.iter().map(output).collect())
    }
}

impl Source {
    /// The buffer for this run, and the offset at which it begins.
    fn take(&mut self, tape: &Tape, device: &Device, inputs: &[&Tensor]) -> Result<(Tensor, i64)> {
        let buffer = match self {
            Source::Kept(buffer) => buffer,
            Source::Input(number, layout, spare) => {
                let input = inputs[*number];
                if layout.moving_axes().all(|axis| layout.strides()[axis] == input.strides()[axis])
                {
                    return Ok((input.clone(), input.storage_offset()));
                }
                let spare = match spare {
                    Some(spare) => spare,
                    None => spare.insert(Tensor::empty(device, input.dtype(), input.shape())),
                };
                Kernel::Copy.write(StorageView(spare, layout), &[input.into()])?;
                spare
            }
            Source::Draw(entry) => match &tape.entries[*entry] {
                Entry::Draw(draw, _) => return Ok((draw()?.to(device), 0)),
                _ => unreachable!("the node was made from this entry"),
            },
            Source::Output(pair) => {
                if !pair[0].is_sole_owner() {
                    pair.swap(0, 1);
                }
                if !pair[0].is_sole_owner() {
                    pair[0] = Tensor::empty(device, pair[0].dtype(), pair[0].shape());
                }
                &mut pair[0]
            }
        };
        Ok((buffer.clone(), 0))
    }
}

/// `results` has what each kernel of the user's has written, by its entry.
fn take_step(
    step: &Step,
    tape: &Tape,
    buffers: &[(Tensor, i64)],
    results: &mut HashMap<usize, Vec<Tensor>>,
) -> Result<()> {
    fn shifted<'a>(
        (buffer, view): &'a Operand,
        buffers: &[(Tensor, i64)],
    ) -> Result<Cow<'a, Strided>> {
        match buffers[*buffer].1 {
            0 => Ok(Cow::Borrowed(view)),
            shift => {
                Strided::new(view.shape(), view.strides(), view.start() + shift).map(Cow::Owned)
            }
        }
    }
    let tensor = |seen: &Operand| {
        shifted(seen, buffers).map(|view| buffers[seen.0].0.detach().as_layout(view.into_owned()))
    };
    match step {
        Step::Call(entry, operands) => {
            let Entry::Call { call, results: written, .. } = &tape.entries[*entry] else {
                unreachable!("the node was made from this entry")
            };
            let mut operands = operands.iter().map(tensor).collect::<Result<Vec<_>>>()?;
            for (number, operand) in operands.iter_mut().enumerate() {
                // No node changes, so the kernel writes to copies.
                let must_copy = number < written.len() && operand.is_contiguous();
                *operand =
                    attempt(|| if must_copy { operand.copy() } else { operand.contiguous() })?;
            }
            call(&operands)?;
            operands.truncate(written.len());
            results.insert(*entry, operands);
            Ok(())
        }
        Step::Collect { entry, result, out } => Kernel::Copy
            .write(StorageView(&buffers[out.0].0, &out.1), &[(&results[entry][*result]).into()]),
        Step::Kernel(kernel, out, inputs) => {
            let views: Vec<_> =
                inputs.iter().map(|it| shifted(it, buffers)).collect::<Result<_>>()?;
            let seen = inputs
                .iter()
                .zip(&views)
                .map(|(input, view)| StorageView(&buffers[input.0].0, view));
            kernel.write(StorageView(&buffers[out.0].0, &out.1), &Vec::from_iter(seen))
        }
        Step::Check(entry, seen) => match &tape.entries[*entry] {
            Entry::Check(check, _) => check(&tensor(seen)?),
            _ => unreachable!("the node was made from this entry"),
        },
    }
}
