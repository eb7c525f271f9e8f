//! Keeping one bad batch from throwing the parameters far.

use stridewise_tensor::{Tensor, run_op};

/// Scales all the gradients down, if together they are longer than `max_norm`. It returns the length
/// that they had. Call it between `backward` and `step`.
///
/// ```
/// # use stridewise_nn::clip_grad_norm_;
/// # use stridewise_tensor::Tensor;
/// let x = Tensor::zeros([2]).requires_grad();
/// (&x * Tensor::from([30.0, 40.0])).sum().backward();
/// assert_eq!(clip_grad_norm_(&[x.clone()], 5.0).item(), 50.0);
/// assert!(x.grad().allclose(&Tensor::from([3.0, 4.0]), 1e-6));
/// ```
#[track_caller]
pub fn clip_grad_norm_(parameters: &[Tensor], max_norm: f64) -> Tensor {
    run_op("clip_grad_norm_", &[], || {
        let squares =
            gradients(parameters).map(|it| it.cast(it.dtype().for_arithmetic()).square().sum());
        let norm = squares
            .reduce(|total, square| total + square)
            .unwrap_or_else(|| Tensor::from(0.0))
            .sqrt();
        let factor = (max_norm / (&norm + 1e-6)).clamp_max(1);
        gradients(parameters).for_each(|gradient| _ = gradient.mul_(&factor));
        Ok(norm)
    })
}

/// Clamps each element of each gradient to within ±`limit`.
#[track_caller]
pub fn clip_grad_value_(parameters: &[Tensor], limit: f64) {
    run_op("clip_grad_value_", &[], || {
        gradients(parameters).for_each(|gradient| gradient.assign(gradient.clamp(-limit, limit)));
        Ok(())
    })
}

fn gradients(parameters: &[Tensor]) -> impl Iterator<Item = Tensor> {
    parameters.iter().filter_map(|parameter| parameter.try_grad().ok())
}
