//! Runs straight-line PyTorch on our own tensors, and says what each line did to memory.
//!
//! Text becomes tokens (`syntax/`), then statements, which `machine.rs` runs. Each PyTorch name is
//! one entry in `functions/`. No input makes it panic, since in a browser a panic is the end.
//!
//! ```
//! use stridewise_script::{Origin, run};
//! use stridewise_tensor::Device;
//!
//! let done = run("x = torch.zeros(2, 3)\ny = x.T.reshape(-1)", &Device::cpu());
//! assert_eq!(done.lines[1].results[0].origin, Origin::Copy);
//! assert_eq!(done.tensors["y"].shape(), [6]);
//! ```

mod attributes;
mod call;
mod functions;
mod index;
mod machine;
mod operators;
mod report;
mod syntax;
mod value;

use std::collections::BTreeMap;

pub use report::{Line, Origin, Report};
use stridewise_tensor::{Device, Error, MemoryLimit, Tensor};

use crate::functions::{F, MATH, METHOD, PYTHON, TORCH, names_in};
use crate::machine::Machine;

/// The most text that is read as one script.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// The most that a script's tensors may hold at one time.
const MAX_TENSOR_BYTES: u64 = 1 << 30;

/// What a script did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// Each statement that ran to its end.
    pub lines: Vec<Line>,
    /// The variables that hold a tensor, after the last of those.
    pub tensors: BTreeMap<String, Tensor>,
    /// Why it stopped early, with the line.
    pub error: Option<Error>,
}

/// Every function and method that is supported, such as `torch.cat`, `F.relu` and `Tensor.view`.
pub fn supported_names() -> Vec<String> {
    let places = [("torch.", TORCH), ("F.", F), ("Tensor.", METHOD), ("math.", MATH), ("", PYTHON)];
    places
        .into_iter()
        .flat_map(|(prefix, place)| names_in(place).map(move |name| format!("{prefix}{name}")))
        .collect()
}

/// Runs `source`, with every tensor on `device`. `torch` and `F` need no import.
pub fn run(source: &str, device: &Device) -> Run {
    let statements = match syntax::parse(source) {
        Ok(statements) => statements,
        Err(error) => return Run { error: Some(error), ..Run::default() },
    };
    let (mut machine, mut lines) = (Machine::new(device), Vec::new());
    let outcome = MemoryLimit::new(MAX_TENSOR_BYTES).enforce(|| {
        statements
            .iter()
            .try_for_each(|statement| machine.run(statement).map(|line| lines.push(line)))
    });
    let tensors = machine.tensors().map(|(name, tensor)| (name.to_owned(), tensor)).collect();
    Run { lines, tensors, error: outcome.err() }
}
