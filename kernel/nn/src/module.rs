//! A network is a tree: each module has named parts, which are tensors or further modules.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use stridewise_tensor::{Device, Error, OrPanic, Result, Tensor, attempt, no_grad};

use crate::files::{about, read_safetensors, write_safetensors};
use crate::{audit, moving};

/// A layer, or a whole network.
///
/// ```
/// # use stridewise_nn::{Linear, Module, parts};
/// # use stridewise_tensor::Tensor;
/// #[derive(Debug)]
/// struct Residual {
///     inner: Linear,
///     gain: Tensor,
/// }
///
/// impl Module for Residual {
///     parts!(inner, gain);
///
///     fn forward(&self, x: &Tensor) -> Tensor {
///         x + self.inner.forward(x) * &self.gain
///     }
/// }
///
/// let block = Residual { inner: Linear::new(4, 4), gain: Tensor::zeros([4]).requires_grad() };
/// let names = Vec::from_iter(block.named_parameters().into_iter().map(|(name, _)| name));
/// assert_eq!(names, ["inner.weight", "inner.bias", "gain"]);
/// ```
pub trait Module: fmt::Debug + Send + Sync {
    /// The output for a batch of inputs.
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor;

    /// The tensors and modules that this one holds, by name. [`parts!`](crate::parts) writes it.
    fn parts(&self) -> Vec<(String, Part<'_>)> {
        Vec::new()
    }

    /// Shows `visit` the place of each tensor in the tree. [`parts!`](crate::parts) writes it too.
    fn for_each_place(&mut self, _visit: &mut dyn FnMut(&mut Tensor)) {}

    /// The same module on `device`. Make its optimizer afterwards: these are new tensors.
    ///
    /// ```
    /// # use stridewise_nn::{Linear, Module};
    /// # use stridewise_tensor::Device;
    /// let layer = Linear::new(4, 2).to(&Device::reference());
    /// assert_eq!(layer.parameters()[1].device().name(), "reference");
    /// ```
    #[must_use]
    #[track_caller]
    fn to(mut self, device: &Device) -> Self
    where
        Self: Sized,
    {
        self.move_to(device);
        self
    }

    /// Like [`Module::to`], but in place. If it fails, no tensor has moved.
    #[track_caller]
    fn move_to(&mut self, device: &Device) {
        moving::move_to(self, device).or_panic();
    }

    /// Every tensor in the tree, tracked or not, under a name such as `0.weight`, as in PyTorch.
    ///
    /// It panics if the module holds a parameter that `parts` leaves out.
    #[track_caller]
    fn state(&self) -> Vec<(String, Tensor)> {
        audit::check_parts(self).or_panic();
        tensors_of(self.parts())
    }

    /// The tracked tensors of [`Module::state`]. One that two layers share is listed once.
    #[track_caller]
    fn named_parameters(&self) -> Vec<(String, Tensor)> {
        let state = self.state();
        audit::check_leaves(&state).or_panic();
        let mut listed: Vec<(String, Tensor)> = Vec::new();
        for (name, tensor) in state {
            let is_it = |(_, other): &(_, Tensor)| are_tied(other, &tensor);
            if tensor.is_leaf() && !listed.iter().any(is_it) {
                listed.push((name, tensor));
            }
        }
        listed
    }

    /// The tensors that an optimizer should adjust. They share storage with the module's own.
    #[track_caller]
    fn parameters(&self) -> Vec<Tensor> {
        self.named_parameters().into_iter().map(|(_, tensor)| tensor).collect()
    }

    /// Tells the whole tree whether it is training. A layer that cares overrides this.
    fn set_training(&self, is_training: bool) {
        self.parts().iter().for_each(|(_, part)| part.set_training(is_training));
    }

    /// Turns dropout on, as it is in a new module.
    fn train(&self) {
        self.set_training(true);
    }

    /// Turns dropout off. To stop recording as well, use `no_grad`.
    fn eval(&self) {
        self.set_training(false);
    }

    /// Writes [`Module::state`] as a safetensors file.
    fn save(&self, path: impl AsRef<Path>) -> Result<()>
    where
        Self: Sized,
    {
        write_safetensors(path, attempt(|| self.state())?)
    }

    /// Reads a safetensors file into the module's tensors. On any mismatch, none has changed.
    fn load(&self, path: impl AsRef<Path>) -> Result<()>
    where
        Self: Sized,
    {
        self.load_state(&read_safetensors(&path)?).map_err(|error| about(path.as_ref(), error))
    }

    /// Copies `state` into the module's tensors. Its names and shapes must be exactly theirs.
    fn load_state(&self, state: &BTreeMap<String, Tensor>) -> Result<()> {
        let own = attempt(|| self.state())?;
        let mut flaws =
            Vec::from_iter(own.iter().filter_map(|(name, tensor)| match state.get(name) {
                None => Some(format!("{name} is missing")),
                Some(given) if given.shape() != tensor.shape() => Some(format!(
                    "{name} has shape {:?}, where the model has {:?}",
                    given.shape(),
                    tensor.shape()
                )),
                Some(_) => None,
            }));
        let strangers = state.keys().filter(|&name| own.iter().all(|(known, _)| known != name));
        flaws.extend(strangers.map(|name| format!("{name} is no part of the model")));
        if !flaws.is_empty() {
            let more = (flaws.len() > LISTED).then(|| format!("and {} more", flaws.len() - LISTED));
            let notes = flaws.into_iter().take(LISTED).chain(more);
            return Err(notes.fold(Error::new("the tensors do not match the model"), Error::note));
        }
        let copy = |(name, tensor): &(String, Tensor)| {
            attempt(|| tensor.assign(state[name].to(tensor.device())))
        };
        no_grad(|| own.iter().try_for_each(copy))
    }
}

/// The tensors in these branches, by their full names.
pub(crate) fn tensors_of(parts: Vec<(String, Part)>) -> Vec<(String, Tensor)> {
    let mut found = Vec::new();
    parts.into_iter().for_each(|(name, part)| part.collect(name, &mut found));
    found
}

pub(crate) fn are_tied(one: &Tensor, other: &Tensor) -> bool {
    one.shares_storage(other) && one.layout() == other.layout()
}

/// How many mismatches an error lists.
const LISTED: usize = 8;

/// Writes [`Module::parts`] and [`Module::for_each_place`] from the names of a struct's fields.
#[macro_export]
macro_rules! parts {
    ($($field:ident),* $(,)?) => {
        fn parts(&self) -> Vec<(String, $crate::Part<'_>)> {
            vec![$((stringify!($field).to_owned(), $crate::AsPart::as_part(&self.$field))),*]
        }

        fn for_each_place(&mut self, _visit: &mut dyn FnMut(&mut $crate::Tensor)) {
            $($crate::AsPart::visit_places(&mut self.$field, _visit);)*
        }
    };
}

/// A branch of a module's tree.
#[derive(Clone)]
pub enum Part<'a> {
    /// A parameter, or a tensor that is saved but not trained.
    Tensor(&'a Tensor),
    /// Another module.
    Module(&'a dyn Module),
    /// Parts that are named by their numbers.
    List(Vec<Part<'a>>),
}

impl Part<'_> {
    fn collect(self, name: String, found: &mut Vec<(String, Tensor)>) {
        let children = match self {
            Part::Tensor(tensor) => return found.push((name, tensor.clone())),
            Part::Module(module) => module.parts(),
            Part::List(parts) => numbered(parts),
        };
        children
            .into_iter()
            .for_each(|(child, part)| part.collect(format!("{name}.{child}"), found));
    }

    fn set_training(&self, is_training: bool) {
        match self {
            Part::Tensor(_) => {}
            Part::Module(module) => module.set_training(is_training),
            Part::List(parts) => parts.iter().for_each(|part| part.set_training(is_training)),
        }
    }
}

pub(crate) fn numbered<'a>(parts: impl IntoIterator<Item = Part<'a>>) -> Vec<(String, Part<'a>)> {
    parts.into_iter().enumerate().map(|(number, part)| (number.to_string(), part)).collect()
}

/// What a field must be for [`parts!`](crate::parts) to list it.
#[diagnostic::on_unimplemented(
    message = "a part is a tensor, a module, or a Vec or an Option of those, not `{Self}`"
)]
pub trait AsPart {
    /// The field, as a branch.
    fn as_part(&self) -> Part<'_>;

    /// Shows `visit` the place of each tensor in it.
    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor));
}

impl AsPart for Tensor {
    fn as_part(&self) -> Part<'_> {
        Part::Tensor(self)
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        visit(self);
    }
}

impl<M: Module> AsPart for M {
    fn as_part(&self) -> Part<'_> {
        Part::Module(self)
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.for_each_place(visit);
    }
}

impl<P: AsPart> AsPart for Vec<P> {
    fn as_part(&self) -> Part<'_> {
        Part::List(self.iter().map(P::as_part).collect())
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.iter_mut().for_each(|part| part.visit_places(visit));
    }
}

impl<P: AsPart> AsPart for Option<P> {
    fn as_part(&self) -> Part<'_> {
        self.as_ref().map_or(Part::List(Vec::new()), P::as_part)
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.iter_mut().for_each(|part| part.visit_places(visit));
    }
}
