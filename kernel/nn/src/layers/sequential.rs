//! The commonest network needs no struct of its own: each layer feeds the next.

use stridewise_tensor::Tensor;

use crate::part::numbered;
use crate::{Module, Part};

/// Layers that run one after another.
///
/// ```
/// # use stridewise_nn::{Linear, Module, Relu, Sequential};
/// let model = Sequential::new().then(Linear::new(4, 8)).then(Relu).then(Linear::new(8, 2));
/// assert_eq!(model.parameters().len(), 4);
/// ```
#[derive(Debug, Default)]
pub struct Sequential(Vec<Box<dyn Module>>);

impl Sequential {
    /// No layers yet.
    pub fn new() -> Sequential {
        Sequential::default()
    }

    /// Adds a layer at the end.
    #[must_use]
    pub fn then(mut self, layer: impl Module + 'static) -> Sequential {
        self.0.push(Box::new(layer));
        self
    }
}

impl Module for Sequential {
    #[inline]
    #[track_caller]
    fn forward(&self, input: &Tensor) -> Tensor {
        let _scope = self.scope();
        // A loop rather than a fold: through a closure, a panic would lose the caller's line.
        let mut activations = input.clone();
        for layer in &self.0 {
            activations = layer.forward_for_caller(&activations);
        }
        activations
    }

    fn parts(&self) -> Vec<(String, Part<'_>)> {
        numbered(self.0.iter().map(|layer| Part::Module(&**layer)))
    }

    fn for_each_place(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.0.iter_mut().for_each(|layer| layer.for_each_place(visit));
    }
}
