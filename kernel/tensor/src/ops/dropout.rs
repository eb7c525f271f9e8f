//! Dropout. Its mask follows from one key, so the mask is never stored, not even for the gradient.

use crate::backend::philox::four_words;
use crate::backend::{Fused, threshold_and_scale};
use crate::state::default_generator;
use crate::{DType, Error, OrRaise, Result, Tensor, custom_kernel, run_op};

impl Tensor {
    /// Zeroes each element with the chance `rate`, and scales the others up so that the expected value
    /// stays the same. For one seed, every device zeroes the same elements.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let thinned = Tensor::ones([1000]).dropout(0.5);
    /// assert_eq!((thinned.min().item(), thinned.max().item()), (0.0, 2.0));
    /// ```
    #[track_caller]
    pub fn dropout(&self, rate: f64) -> Tensor {
        run_op("dropout", &[self], || {
            let device = self.device().clone();
            let key = Tensor::drawn(DType::I64, &[1], move || {
                Tensor::upload(&device, vec![default_generator().state().cast_signed()], &[1])
            })?;
            Ok(self.dropout_by_key(rate, &key))
        })
    }

    /// The same with the mask of `key`, which is one `i64` on this tensor's device.
    #[doc(hidden)]
    #[track_caller]
    pub fn dropout_by_key(&self, rate: f64, key: &Tensor) -> Tensor {
        run_op("dropout", &[self], || {
            Tensor::check_dropout_rate(rate)?;
            self.cast(self.dtype().for_fractions()).in_full_precision(|x| {
                let (y, key) = (with_key(x, key, rate)?, key.save());
                y.record("dropout", [x], move |g, _| with_key(g, key.get(), rate).or_raise())
                    .ordered_like([x])
            })
        })
    }

    #[doc(hidden)]
    pub fn check_dropout_rate(rate: f64) -> Result<()> {
        if (0.0..=1.0).contains(&rate) {
            return Ok(());
        }
        Err(Error::new(format!("a rate of dropout is from 0 to 1, not {rate}")).without_op_name())
    }
}

fn with_key(x: &Tensor, key: &Tensor, rate: f64) -> Result<Tensor> {
    Fused::Dropout { rate }.apply([x, key], |[x, key]| by_mask(x, key, rate))
}

/// What a backend's own kernel must compute.
fn by_mask(x: &Tensor, key: &Tensor, rate: f64) -> Result<Tensor> {
    let (threshold, scale) = threshold_and_scale(rate);
    let mask = Tensor::full_on(x.device(), DType::Bool, x.shape(), false.into())?;
    custom_kernel("philox", &[&mask], &[key], move |masks, keys| {
        let (mask, key) = (&masks[0], keys[0].to_vec::<i64>()[0]);
        let is_kept = |at: usize| four_words(at as u64 / 4, key)[at % 4] >= threshold;
        mask.assign(Tensor::generate(mask.device(), mask.shape(), is_kept).or_raise());
    });
    Ok(x * (mask.cast(x.dtype()) * scale))
}
