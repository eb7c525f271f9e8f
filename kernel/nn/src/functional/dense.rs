//! Products with a weight, and rows of one. A quantized weight is `u8`, `[rows, blocks, bytes]`.

use stridewise_tensor::backend::threshold_and_scale;
use stridewise_tensor::{BlockFormat, DType, Error, Tensor, run_op};

/// `input · weightᵀ + bias`.
#[track_caller]
pub fn linear(input: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Tensor {
    run_op("linear", &[input, weight], || {
        let (shape, Some([_, features])) = (input.shape(), weight_shape(weight)) else {
            return Err(Error::shape(format!(
                "a weight is [outputs, inputs], not {:?}",
                weight.shape()
            )));
        };
        if shape.last() != Some(&features) {
            let error = Error::shape(format!("the input has shape {shape:?}"))
                .note(format!("the last axis must have length {features}"));
            let fits_flat = shape.len() > 2 && shape[1..].iter().product::<usize>() == features;
            return Err(if fits_flat {
                error.note("flatten each example first, with flatten(1, -1)")
            } else {
                error
            });
        }
        Ok(match (format_of(weight), bias) {
            (None, Some(bias)) => input.linear(weight, bias),
            (None, None) => input.matmul(&weight.t()),
            (Some(format), _) => {
                let product = input.linear_quantized(&weight.flatten(1, 2), format);
                bias.into_iter().fold(product, |product, bias| product + bias)
            }
        })
    })
}

/// The row of `table` for each of `positions`, along a new last axis. Quantized rows become `f32`.
#[track_caller]
pub fn embedding(positions: &Tensor, table: &Tensor) -> Tensor {
    run_op("embedding", &[positions, table], || {
        let Some([_, width]) = weight_shape(table) else {
            return Err(Error::shape(format!(
                "a table is [entries, width], not {:?}",
                table.shape()
            )));
        };
        let rows = table.index_select(0, &positions.flatten(0, -1));
        let rows = format_of(table).map_or(rows.clone(), |format| rows.dequantize(format));
        Ok(rows.reshape([positions.shape(), &[width]].concat()))
    })
}

/// Zeroes each element whose number in `uniform` is below `rate`, and scales the others up so that
/// the expected value stays the same. [`Tensor::dropout`] draws the numbers itself.
#[track_caller]
pub fn dropout(input: &Tensor, rate: f64, uniform: &Tensor) -> Tensor {
    run_op("dropout", &[input], || {
        Tensor::check_dropout_rate(rate)?;
        let (_, scale) = threshold_and_scale(rate);
        Ok(input * uniform.to(input.device()).greater_equal(rate) * scale)
    })
}

/// The length of a block tells the formats apart, so a layer need keep nothing but its tensor.
fn format_of(weight: &Tensor) -> Option<BlockFormat> {
    let (&[_, _, bytes], DType::U8) = (weight.shape(), weight.dtype()) else { return None };
    [BlockFormat::Q8_0, BlockFormat::Q4_0].into_iter().find(|format| format.bytes() == bytes)
}

#[track_caller]
pub fn quantized(weight: &Tensor, format: BlockFormat) -> Tensor {
    weight.quantize(format).unflatten(-1, [-1, format.bytes() as i64])
}

/// The rows and the columns of the matrix that a weight stands for.
pub fn weight_shape(weight: &Tensor) -> Option<[usize; 2]> {
    match format_of(weight) {
        Some(_) => Some([weight.shape()[0], weight.shape()[1] * BlockFormat::WEIGHTS]),
        None => weight.shape().try_into().ok(),
    }
}
