//! A network is a tree: each module has named parts, which are tensors or further modules.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use stridewise_tensor::observe::{ModuleScope, module_scope};
use stridewise_tensor::{DType, Device, OrPanic, Result, Tensor, attempt};

use crate::files::{about, read_safetensors_as_stored, write_safetensors};
use crate::saving::{check_match, copy_into};
use crate::{Part, audit, moving};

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
    fn forward(&self, input: &Tensor) -> Tensor;

    /// `forward` through a `dyn Module`, where a layer still learns its caller's line. `forward` itself
    /// cannot promise that, or the ops in a module of your own would lose their own lines.
    #[doc(hidden)]
    #[track_caller]
    fn forward_for_caller(&self, input: &Tensor) -> Tensor {
        self.forward(input)
    }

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
        moving::replace(self, |old| old.to(device)).or_panic();
    }

    /// The same module with its floats in `dtype`. As with [`Module::to`], these are new tensors.
    #[must_use]
    #[track_caller]
    fn cast(mut self, dtype: DType) -> Self
    where
        Self: Sized,
    {
        moving::replace(&mut self, |old| {
            if old.dtype().is_float() { old.cast(dtype) } else { old.clone() }
        })
        .or_panic();
        self
    }

    /// Until the result is dropped, a profile counts all work as this module's. The layers call it
    /// themselves. Call it in a `forward` of your own to have its other ops counted too.
    fn scope(&self) -> ModuleScope {
        let (address, type_name) = self.identity();
        module_scope(address, type_name)
    }

    /// Its address and its type. A struct and its first field share the one, but not the other.
    #[doc(hidden)]
    fn identity(&self) -> (usize, &'static str) {
        (std::ptr::from_ref(self).addr(), std::any::type_name::<Self>())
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

    /// Turns dropout and batch statistics on, as they are in a new module.
    fn train(&self) {
        self.set_training(true);
    }

    /// Turns those off. To stop recording as well, use `no_grad`.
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
        self.load_state(&read_safetensors_as_stored(&path)?)
            .map_err(|error| about(path.as_ref(), error))
    }

    /// Copies `state` into the module's tensors. Its names and shapes must be exactly theirs.
    fn load_state(&self, state: &BTreeMap<String, Tensor>) -> Result<()> {
        let own = attempt(|| self.state())?;
        check_match(&own, state, "the model")?;
        copy_into(&own, state)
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

impl<M: Module + ?Sized> Module for Box<M> {
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        (**self).forward_for_caller(input)
    }

    fn parts(&self) -> Vec<(String, Part<'_>)> {
        (**self).parts()
    }

    fn for_each_place(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        (**self).for_each_place(visit);
    }

    fn set_training(&self, is_training: bool) {
        (**self).set_training(is_training);
    }

    fn identity(&self) -> (usize, &'static str) {
        (**self).identity()
    }
}
