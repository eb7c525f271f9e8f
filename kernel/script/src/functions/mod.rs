//! Every PyTorch name that is supported, as one entry each: where it is found, its signature, and
//! the call on our library that it comes to.

mod containers;
mod copy;
mod create;
mod einops;
mod elementwise;
mod images;
mod inspect;
mod network;
mod order;
mod python;
mod rearrange;
mod reduce;

pub use containers::{no_key, position};
pub use create::{check_fits, from_data, from_leaves, leaves_of};
pub use rearrange::unbind;
use stridewise_tensor::{Error, MapOp, Result, Tensor, ViewOp, ZipOp};

use crate::call::Call;
use crate::machine::Machine;
use crate::value::Value;

/// Where a name is found, as bits.
pub type Places = u16;
pub const TORCH: Places = 1;
pub const METHOD: Places = 2;
pub const F: Places = 4;
pub const PYTHON: Places = 8;
pub const MATH: Places = 16;
pub const EINOPS: Places = 64;
pub const NUMPY: Places = 128;
/// The methods of an array, a list, a dict and a string.
pub const ARRAY: Places = 256;
pub const LIST: Places = 512;
pub const DICT: Places = 1024;
pub const TEXT: Places = 2048;
const NN: Places = 4096;
/// It also has a method whose name ends in `_`. Every elementwise method has.
const IN_PLACE: Places = 32;
const BOTH: Places = TORCH | METHOD;

pub struct Function {
    places: Places,
    /// One or more, with spaces between.
    names: &'static str,
    /// As Python writes it.
    pub signature: &'static str,
    pub body: Body,
}

#[derive(Clone, Copy)]
pub enum Body {
    Map(MapOp),
    Zip(ZipOp),
    /// Any other elementwise op.
    Each(fn(&Call) -> Result<Tensor>),
    Compute(fn(&Call) -> Result<Tensor>),
    /// Moves or converts elements, and computes nothing.
    Copy(fn(&Call) -> Result<Tensor>),
    Rearrange(fn(&Call) -> Result<ViewOp>),
    /// Also takes `device` and `requires_grad`.
    Create(fn(&mut Machine, &Call) -> Result<Tensor>),
    Any(fn(&mut Machine, &Call) -> Result<Value>),
}

pub const fn define(
    places: Places,
    names: &'static str,
    signature: &'static str,
    body: Body,
) -> Function {
    Function { places, names, signature, body }
}

fn all_in(place: Places) -> impl Iterator<Item = &'static Function> {
    let tables = [
        create::ALL,
        elementwise::ALL,
        einops::ALL,
        images::ALL,
        order::ALL,
        inspect::ALL,
        network::ALL,
        python::ALL,
        rearrange::ALL,
        copy::ALL,
        reduce::ALL,
        containers::ALL,
        crate::numpy::ALL,
    ];
    tables.into_iter().flatten().filter(move |function| function.places & place != 0)
}

pub fn place_of(module: &str) -> Option<Places> {
    match module {
        "torch" => Some(TORCH),
        "torch.nn" | "torch.nn.parameter" => Some(NN),
        "torch.nn.functional" => Some(F),
        "numpy" | "numpy.lib.stride_tricks" => Some(NUMPY),
        "builtins" => Some(PYTHON),
        "einops" => Some(EINOPS),
        "math" => Some(MATH),
        _ => None,
    }
}

pub fn names_in(place: Places) -> impl Iterator<Item = String> {
    all_in(place).flat_map(move |function| {
        let endings =
            if function.has_in_place() && place & BOTH != 0 { &["", "_"][..] } else { &[""] };
        function
            .names
            .split(' ')
            .flat_map(move |name| endings.iter().map(move |ending| format!("{name}{ending}")))
    })
}

/// The function, and whether `name` is its in-place form.
pub fn find(place: Places, name: &str) -> Option<(&'static Function, bool)> {
    let called = |name: &str| {
        all_in(place).find(|function| {
            function.names.as_bytes().split(|&it| it == b' ').any(|known| known == name.as_bytes())
        })
    };
    let has_it = |function: &&Function| function.has_in_place() && place & BOTH != 0;
    let in_place = || called(name.strip_suffix('_')?).filter(has_it);
    called(name).map(|function| (function, false)).or_else(|| Some((in_place()?, true)))
}

impl Function {
    pub fn has_in_place(&self) -> bool {
        self.places & IN_PLACE != 0
            || matches!(self.body, Body::Map(_) | Body::Zip(_) | Body::Each(_))
    }

    pub fn has_out(&self) -> bool {
        !matches!(self.body, Body::Rearrange(_) | Body::Create(_) | Body::Any(_))
    }

    /// The result of a function that has an `out`.
    pub fn compute(&self, call: &Call) -> Result<Tensor> {
        match self.body {
            Body::Map(op) => Ok(call.input()?.map(op)),
            Body::Zip(op) => call.zip_operands(op).map(|(op, a, b)| a.zip(op, b)),
            Body::Each(body) | Body::Compute(body) | Body::Copy(body) => body(call),
            Body::Rearrange(_) | Body::Create(_) | Body::Any(_) => {
                Err(Error::new("this has no output to write"))
            }
        }
    }
}
