//! What the layers compute, as functions of their weights.

mod attention;
mod dense;
mod norm;

pub use attention::{Mask, rotary, scaled_dot_product_attention};
pub use dense::{dropout, embedding, linear};
pub(crate) use dense::{quantized, weight_shape};
pub use norm::{Statistics, batch_norm, layer_norm, rms_norm};
