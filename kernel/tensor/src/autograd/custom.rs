//! Ops whose gradient the user supplies, like PyTorch's `autograd.Function`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use stridewise_layout::as_caller;

use super::Node;
use crate::observe::{Event, notify};
use crate::state::is_grad_enabled;
use crate::{Error, OrRaise, Result, Strided, Tensor, no_grad, run_op};

impl Tensor {
    /// Runs `forward` unrecorded, and records `backward` as its gradient.
    ///
    /// `backward` gets the gradient of the result, the inputs, and the position of one input, and
    /// returns the gradient of that input. It is called only for the inputs that are tracked.
    ///
    /// ```
    /// # use stridewise_tensor::{Tensor, gradcheck};
    /// let cube = |x: &Tensor| {
    ///     Tensor::custom_op("cube", [x], |[x]| x * x * x, |gradient, [x], _| gradient * x * x * 3)
    /// };
    /// assert!(gradcheck(|x| cube(&x[0]), &[Tensor::from([0.5, -2.0])]).is_ok());
    /// ```
    #[track_caller]
    pub fn custom_op<const N: usize>(
        name: &'static str,
        inputs: [&Tensor; N],
        forward: impl FnOnce([&Tensor; N]) -> Tensor,
        backward: impl Fn(&Tensor, [&Tensor; N], usize) -> Tensor + Send + Sync + 'static,
    ) -> Tensor {
        run_op(name, &inputs, || {
            let saved = inputs.map(Tensor::save);
            let result = as_caller(|| no_grad(|| forward(inputs)))?.into_own_storage();
            let rule = move |g: &Tensor, input: usize| {
                let values = saved.each_ref().map(|value| value.get());
                checked(as_caller(|| backward(g, values, input))?, input, values[input].layout())
            };
            Ok(result.record(name, inputs, move |g, input| rule(g, input).or_raise()))
        })
    }

    /// The same for an op that chooses what to save, and works out all its gradients at once.
    ///
    /// `forward` returns its result and the tensors to save. `backward` gets the gradient of the result
    /// and those tensors, and returns the gradient of each input, or `None` where that is zero.
    ///
    /// ```
    /// # use stridewise_tensor::{Tensor, gradcheck};
    /// let quotient = |x: &[Tensor]| {
    ///     Tensor::custom_function(
    ///         "quotient",
    ///         [&x[0], &x[1]],
    ///         |[a, b]| (a / b, [a / b, b.clone()]),
    ///         |g, [y, b]| [Some(g / b), Some(-(g / b) * y)],
    ///     )
    /// };
    /// assert!(gradcheck(quotient, &[Tensor::from([0.5, 3.0]), Tensor::from([-2.0])]).is_ok());
    /// ```
    #[track_caller]
    pub fn custom_function<const N: usize, const SAVED: usize>(
        name: &'static str,
        inputs: [&Tensor; N],
        forward: impl FnOnce([&Tensor; N]) -> (Tensor, [Tensor; SAVED]),
        backward: impl Fn(&Tensor, [&Tensor; SAVED]) -> [Option<Tensor>; N] + Send + Sync + 'static,
    ) -> Tensor {
        run_op(name, &inputs, || {
            let (result, kept) = as_caller(|| no_grad(|| forward(inputs)))?;
            // The op may save its own result. That needs no copy, since a write to it would be noticed.
            let is_result = kept.each_ref().map(|it| it.is_same_view(&result));
            let others = Vec::from_iter(
                kept.into_iter()
                    .zip(is_result)
                    .map(|(it, is_result)| (!is_result).then(|| it.save())),
            );
            let result = result.into_own_storage();
            let saved =
                Vec::from_iter(others.into_iter().map(|it| it.unwrap_or_else(|| result.save())));
            let layouts = inputs.map(|input| input.layout.clone());
            let rule = move |g: &Tensor| {
                let values = std::array::from_fn(|number| saved[number].get());
                let gradients = as_caller(|| backward(g, values))?.into_iter().enumerate();
                let check = |(input, it): (usize, Option<Tensor>)| {
                    it.map(|it| checked(it, input, &layouts[input])).transpose()
                };
                gradients.map(check).collect()
            };
            Ok(result.record_jointly(name, &inputs, Vec::new(), rule))
        })
    }

    /// If anything else could see the storage of an op's result, a write to it would go unrecorded.
    pub(super) fn into_own_storage(self) -> Tensor {
        let is_own = self.is_sole_owner() && self.layout.overlap() == Ok(None);
        if is_own { self.detach() } else { self.detach().copy() }
    }

    /// Like `record`, with one `rule` for all of `inputs` and then `leaves`.
    pub(crate) fn record_jointly(
        self,
        op: &'static str,
        inputs: &[&Tensor],
        leaves: Vec<Arc<Node>>,
        rule: impl Fn(&Tensor) -> Result<Vec<Option<Tensor>>> + Send + Sync + 'static,
    ) -> Tensor {
        let nodes =
            Vec::from_iter(inputs.iter().map(|it| it.node()).chain(leaves.into_iter().map(Some)));
        let first = nodes.iter().position(Option::is_some);
        if first.is_none() || !is_grad_enabled() || !self.dtype().is_float() {
            return self;
        }
        let shapes =
            Vec::from_iter(nodes.iter().map(|node| node.as_ref().map(|it| it.shape.clone())));
        // `backward` asks for the inputs in turn. The first asks the rule, and the others wait here.
        let waiting = Mutex::<HashMap<ThreadId, Vec<Option<Tensor>>>>::default();
        let share_out = move |g: &Tensor, input: usize| {
            let mut fresh = if Some(input) == first { Some(rule(g)?) } else { None };
            fresh
                .iter_mut()
                .flatten()
                .zip(&shapes)
                .filter(|(_, shape)| shape.is_none())
                .for_each(|(unwanted, _)| *unwanted = None);
            let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
            let own = waiting.entry(thread::current().id()).or_default();
            *own = fresh.unwrap_or_else(|| std::mem::take(own));
            Ok(own[input]
                .take()
                .unwrap_or_else(|| g.new_zeros(shapes[input].as_deref().unwrap_or_default())))
        };
        let node =
            Node::new(op, &self, nodes, move |g, input| Result::<_>::or_raise(share_out(g, input)));
        let result = self.made_by(node);
        notify(Event::Recorded { result: &result, inputs }).or_raise();
        result
    }
}

fn checked(gradient: Tensor, input: usize, layout: &Strided) -> Result<Tensor> {
    let (given, wanted) = (gradient.shape(), layout.shape());
    if layout.broadcast_to(given).is_err() {
        return Err(Error::shape(format!(
            "input {input} has shape {wanted:?}, but was given a gradient of shape {given:?}"
        )));
    }
    Ok(gradient.detach())
}
