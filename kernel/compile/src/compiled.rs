//! The value that `compile` gives: a closure, and a program for each set of shapes that it has met.

use std::fmt;
use std::marker::PhantomData;

use stridewise_tensor::tape::Tape;
use stridewise_tensor::{
    DType, Device, Error, OrPanic, Result, Tensor, default_device, is_tracing,
};

use crate::run::Executable;
use crate::trace::{program_of, whereabouts};
use crate::{Example, Options, Outputs, Program, Stage};

/// Each keeps its buffers, so shapes that never come back must not pile up.
const MOST_VERSIONS: usize = 8;

type Function<const INPUTS: usize> = Box<dyn FnMut([&Tensor; INPUTS]) -> Vec<Tensor> + Send>;

/// A function of so many tensors, compiled. It prints as its program.
///
/// ```
/// # use stridewise_compile::{Compiled, compile};
/// # use stridewise_tensor::Tensor;
/// let mut derivative: Compiled<1> = compile(
///     |[x]| {
///         let x = x.requires_grad();
///         (&x * &x).sum().backward();
///         x.grad()
///     },
///     [&[3]],
/// );
/// // Another shape: it is compiled again, and both are kept.
/// assert_eq!(derivative.run([&Tensor::from([1.0, 2.0])]), Tensor::from([2.0, 4.0]));
/// ```
pub struct Compiled<const INPUTS: usize, Out = Tensor> {
    function: Function<INPUTS>,
    options: Options,
    /// The one that was last used comes first.
    versions: Vec<Version>,
    returns: PhantomData<fn() -> Out>,
}

/// The function for inputs of certain types and shapes, on one device.
pub(crate) struct Version {
    pub device: Device,
    inputs: Vec<(DType, Vec<usize>)>,
    pub tape: Tape,
    pub stages: Vec<Stage>,
    /// Its memory is taken at the first run.
    executable: Option<Executable>,
    has_run: bool,
}

impl Version {
    /// Whether its tape is still what the function would do.
    fn is_current(&self) -> bool {
        self.tape.outside.is_current() && !(self.has_run && self.tape.outside.serves_once())
    }
}

/// Runs `function` once, on meta tensors, which have shapes and no values, and makes a
/// program of what it did. A mistake panics, and names the node.
///
/// Tensors that the closure captures are read at each run, and may be changed in place, so a whole
/// training step compiles. The closure is traced again when a learning rate, a dropout's mode or a
/// gradient that it read has changed, and at each run if it changes a rate or draws from a
/// `Generator`. A Rust value of your own is fixed now: pass one that changes as an input.
#[track_caller]
pub fn compile<const INPUTS: usize, Out: Outputs>(
    mut function: impl FnMut([&Tensor; INPUTS]) -> Out + Send + 'static,
    examples: [&dyn Example; INPUTS],
) -> Compiled<INPUTS, Out> {
    let function: Function<INPUTS> = Box::new(move |inputs| function(inputs).into_list());
    let mut compiled =
        Compiled { function, options: Options::new(), versions: Vec::new(), returns: PhantomData };
    compiled.version_for(examples).or_panic();
    compiled
}

impl<const INPUTS: usize, Out: Outputs> Compiled<INPUTS, Out> {
    /// The function's results, which are not tracked. One that you still hold is never overwritten.
    #[track_caller]
    pub fn run(&mut self, inputs: [&Tensor; INPUTS]) -> Out {
        self.replay(inputs).or_panic()
    }

    fn replay(&mut self, inputs: [&Tensor; INPUTS]) -> Result<Out> {
        let Version { device, tape, stages, executable, has_run, .. } =
            self.version_for_tensors(inputs)?;
        *has_run = true;
        let program = &stages[stages.len() - 1].program;
        let executable = match executable {
            Some(executable) => executable,
            None => executable.insert(Executable::new(program, tape, device)?),
        };
        let mut outputs = executable.run((program, tape), &inputs, |_| Ok(()))?;
        tape.outside.store_gradients(&mut outputs);
        Ok(Out::from_list(outputs))
    }
}

impl<const INPUTS: usize, Out> Compiled<INPUTS, Out> {
    /// What runs, for the shapes that were last used.
    pub fn program(&self) -> &Program {
        &self.stages()[self.stages().len() - 1].program
    }

    /// That program as it was traced, and after each pass.
    pub fn stages(&self) -> &[Stage] {
        &self.versions[0].stages
    }

    /// The passes that are off, and the pins.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Compiles it again, with these passes and pins. If it fails, nothing has changed.
    #[track_caller]
    pub fn set_options(&mut self, options: Options) {
        self.versions[0].stages = self.stages()[0].program.stages(&options).or_panic();
        (self.options, self.versions[0].executable) = (options, None);
        self.versions.truncate(1);
    }

    pub(crate) fn version_for_tensors(
        &mut self,
        inputs: [&Tensor; INPUTS],
    ) -> Result<&mut Version> {
        if is_tracing() {
            return Err(Error::new("a compiled function cannot be run while another is traced")
                .note("call its closure instead, and the two are compiled as one"));
        }
        if let Some(number) = inputs.iter().position(|input| input.is_tracked()) {
            return Err(Error::new(format!(
                "input {number} is tracked, but no gradient passes through a compiled function"
            ))
            .note("call backward() inside the function, and return the gradient or step there")
            .note("if you need no gradient, pass its detach()"));
        }
        self.version_for(inputs.map(|input| input as &dyn Example))
    }

    fn version_for(&mut self, examples: [&dyn Example; INPUTS]) -> Result<&mut Version> {
        let examples = examples.map(Example::describe);
        let mut devices = examples.iter().filter_map(|example| example.2);
        let device = devices.next().cloned().unwrap_or_else(default_device);
        if let Some(other) = devices.find(|other| **other != device) {
            return Err(Error::device(format!(
                "the inputs are on two devices, {} and {}",
                device.name(),
                other.name()
            ))
            .note("move one to the other with a.to(b.device())"));
        }
        let wanted = examples.map(|(dtype, shape, _)| (dtype, shape));
        let fits = |version: &Version| {
            version.device == device && version.inputs.iter().map(|it| (it.0, &it.1[..])).eq(wanted)
        };
        let place = self.versions.iter().position(fits);
        if let Some(place) = place.filter(|&place| self.versions[place].is_current()) {
            self.versions[..=place].rotate_right(1);
            return Ok(&mut self.versions[0]);
        }
        self.check_no_trace_is_wasted()?;
        let call = |inputs: &[Tensor]| (self.function)(std::array::from_fn(|n| &inputs[n]));
        let tape = Tape::record(&device, &wanted, call, whereabouts)?;
        let inputs = Vec::from(wanted.map(|(dtype, shape)| (dtype, shape.to_vec())));
        let program = program_of(&tape, &inputs)?;
        // Another learning rate gives the same program, which needs no second trip through the passes.
        let stages = match place.map(|place| &mut self.versions[place].stages) {
            Some(stages) if stages[0].program == program => std::mem::take(stages),
            _ => program.stages(&self.options)?,
        };
        if let Some(place) = place {
            self.versions.remove(place);
        }
        let version = Version { device, inputs, tape, stages, executable: None, has_run: false };
        self.versions.insert(0, version);
        self.versions.truncate(MOST_VERSIONS);
        Ok(&mut self.versions[0])
    }

    /// A trace that changed a setting must be followed by its run, or the setting changes too often.
    fn check_no_trace_is_wasted(&self) -> Result<()> {
        let mut unused = self.versions.iter().filter(|version| !version.has_run);
        match unused.find_map(|version| version.tape.outside.changed_setting) {
            None => Ok(()),
            Some(name) => Err(Error::new(format!(
                "the function changes {name}, and did so when it was compiled for a run that never came"
            ))
            .note("compile it for the inputs and the settings of its first run")),
        }
    }
}

impl<const INPUTS: usize, Out> fmt::Display for Compiled<INPUTS, Out> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.program().fmt(f)
    }
}

impl<const INPUTS: usize, Out> fmt::Debug for Compiled<INPUTS, Out> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.program().fmt(f)
    }
}
