//! Ops whose gradient the user supplies, like PyTorch's `autograd.Function`.

use stridewise_layout::as_caller;

use crate::{Error, OrRaise, Tensor, no_grad};

impl Tensor {
    /// Runs `forward` unrecorded, and records `backward` as its gradient.
    ///
    /// `backward` gets the gradient of the result, the inputs, and the number of one input, and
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
        let saved = inputs.map(Tensor::save);
        let mut result = no_grad(|| forward(inputs)).detach();
        // If anything else can see that storage, a write to it would go unrecorded.
        if std::sync::Arc::strong_count(&result.storage) > 1 || result.layout.overlap() != Ok(None)
        {
            result = result.copy();
        }
        let rule = move |g: &Tensor, input: usize| {
            let values = saved.each_ref().map(|value| value.get());
            let gradient = as_caller(|| backward(g, values, input))?;
            let (given, wanted) = (gradient.shape(), values[input].shape());
            if values[input].layout.broadcast_to(given).is_err() {
                return Err(Error::shape(format!(
                    "input {input} has shape {wanted:?}, but was given a gradient of shape \
                     {given:?}"
                )));
            }
            Ok(gradient.detach())
        };
        result.record(name, inputs, move |g, input| rule(g, input).or_raise())
    }
}
