//! What the layers compute, as functions of their weights.

mod dense;
mod norm;

pub use dense::{dropout, embedding, linear};
pub(crate) use dense::{quantized, weight_shape};
pub use norm::{Statistics, batch_norm, layer_norm, rms_norm};
pub use stridewise_tensor::{Mask, rotary, scaled_dot_product_attention};
