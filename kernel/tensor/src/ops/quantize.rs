//! Weights in blocks of small integers. They are a plain tensor of bytes, whose last axis holds the
//! blocks of one row. `backend/blocks.rs` has the formats.

use stridewise_layout::Slice;

use crate::backend::{BlockFormat, Fused};
use crate::{DType, Error, OrRaise, Result, Tensor, run_op};

impl Tensor {
    /// The bytes of these floats in `format`. The length of the last axis is a multiple of 32.
    ///
    /// ```
    /// # use stridewise_tensor::{BlockFormat::Q8_0, Tensor};
    /// let weight = Tensor::rand([4, 64]);
    /// assert_eq!(weight.quantize(Q8_0).shape(), [4, 68]);
    /// assert!(weight.quantize(Q8_0).dequantize(Q8_0).allclose(&weight, 0.005));
    /// ```
    #[track_caller]
    pub fn quantize(&self, format: BlockFormat) -> Tensor {
        run_op("quantize", &[self], || {
            self.check_float()?;
            let shape = self.with_blocks_of(BlockFormat::WEIGHTS, format.bytes())?;
            let (flat, mut bytes) =
                (self.detach().flatten(0, -1), Vec::with_capacity(shape.iter().product()));
            // A part at a time, so that the weights are never all in memory as `f32`.
            for part in flat.split(1 << 18, 0) {
                for weights in part.download::<f32>()?.as_chunks().0 {
                    let start = bytes.len();
                    bytes.resize(start + format.bytes(), 0_u8);
                    format.encode(weights, &mut bytes[start..]);
                    let scale = half::f16::from_le_bytes([bytes[start], bytes[start + 1]]);
                    if !scale.is_finite() || weights.iter().any(|weight| weight.is_nan()) {
                        return Err(Error::new("a weight is NaN, or too large for a scale of f16"));
                    }
                }
            }
            Tensor::upload(self.device(), bytes, &shape)
        })
    }

    /// The `f32` weights that these bytes stand for.
    #[track_caller]
    pub fn dequantize(&self, format: BlockFormat) -> Tensor {
        run_op("dequantize", &[self], || {
            let shape = self.dequantized_shape(format)?;
            match self.layout.is_empty() {
                true => Tensor::full_on(self.device(), DType::F32, &shape, 0.into()),
                false => {
                    Fused::Dequantize(format).apply([self], |[bytes]| Ok(decode(bytes, format)))
                }
            }
        })
    }

    /// `self · weightᵀ`, for a quantized weight with a row for each output. The sums are in `f32`.
    #[track_caller]
    pub fn linear_quantized(&self, blocks: &Tensor, format: BlockFormat) -> Tensor {
        run_op("linear_quantized", &[self, blocks], || {
            let [outputs, inputs] = blocks.dequantized_shape(format)?[..] else {
                return Err(Error::shape(format!(
                    "a weight has two axes, not shape {:?}",
                    blocks.shape()
                )));
            };
            let band = |rows| blocks.slice(rows).dequantize(format).t();
            self.in_full_precision(|x| {
                Ok(x.times_narrow(blocks, Some(format))
                    .unwrap_or_else(|| x.times_bands([inputs, outputs], band)))
            })
        })
    }

    /// The shape that [`Tensor::dequantize`] would give.
    pub fn dequantized_shape(&self, format: BlockFormat) -> Result<Vec<usize>> {
        if self.dtype() != DType::U8 {
            return Err(Error::dtype(format!("blocks are u8, not {}", self.dtype())));
        }
        self.with_blocks_of(format.bytes(), BlockFormat::WEIGHTS)
    }

    fn with_blocks_of(&self, old: usize, new: usize) -> Result<Vec<usize>> {
        match self.shape() {
            [rows @ .., length] if length.is_multiple_of(old) => {
                Ok([rows, &[length / old * new]].concat())
            }
            shape => Err(Error::shape(format!(
                "the last axis of {shape:?} is not whole blocks of {old}"
            ))),
        }
    }
}

/// What a backend's own kernel must compute.
fn decode(bytes: &Tensor, format: BlockFormat) -> Tensor {
    let blocks = bytes.unflatten(-1, [-1, format.bytes() as i64]);
    let part = |range: Slice| blocks.slice(vec![Slice::Ellipsis, range]);
    let scales = f16_of(&part((0..1).into()), &part((1..2).into()));
    let packed = part((2..).into());
    let integers = match format {
        BlockFormat::Q8_0 => packed.cast(DType::I8).float(),
        BlockFormat::Q4_0 => {
            let high = (packed.float() / 16.0).floor();
            Tensor::cat([packed.float() - &high * 16.0, high], -1) - 8.0
        }
    };
    (integers * scales).flatten(-2, -1)
}

/// The value of an `f16`'s two bytes. It takes no `view_dtype`, so it can be compiled. The top six
/// bits say what the other ten count from, and in what steps.
fn f16_of(low: &Tensor, high: &Tensor) -> Tensor {
    let value = |top: usize, rest: usize| half::f16::from_bits((top << 10 | rest) as u16).to_f32();
    let top = high.long().floor_divide(4);
    let look_up = |entry: &dyn Fn(usize) -> f32| {
        Tensor::generate(low.device(), &[64], entry)
            .or_raise()
            .index_select(0, &top.flatten(0, -1))
            .view(low.shape())
    };
    let rest = (high - &top * 4) * 256 + low;
    look_up(&|top| value(top, 0)) + look_up(&|top| value(top, 1) - value(top, 0)) * rest
}
