//! Each benchmark's work in candle.

use std::collections::HashMap;

use candle_core::{DType, Device, Result, Tensor, Var};
use candle_nn::{Linear, Module, Optimizer, SGD, loss, ops};

use crate::worker::{Arrays, Work};

const BATCH: usize = 64;
const RATE: f64 = 0.1;

type Tensors = HashMap<String, Tensor>;

pub fn prepare(op: &str, arrays: Arrays, steps: usize) -> Option<Work<Tensor>> {
    let load =
        |(name, (shape, values))| (name, Tensor::from_vec(values, shape, &Device::Cpu).unwrap());
    let inputs: Tensors = arrays.into_iter().map(load).collect();
    let work: fn(&Tensor, &Tensor) -> Result<Tensor> = match op {
        "add" => |a, b| a.broadcast_add(b),
        "add_transposed" => |a, b| a + b.t()?,
        "exp" => |a, _| a.exp(),
        "sum_rows" => |a, _| a.sum(1),
        "sum_columns" => |a, _| a.sum(0),
        "softmax" => |a, _| ops::softmax_last_dim(a),
        "transpose_copy" => |a, _| a.t()?.contiguous(),
        "nchw_to_nhwc" => |a, _| a.permute([0, 2, 3, 1])?.contiguous(),
        "matmul" => |a, b| a.matmul(b),
        "batched_matmul" => |a, b| a.matmul(&b.t()?),
        "conv2d" => |a, b| a.conv2d(b, 1, 1, 1, 1),
        "train" => return Some(Box::new(move || train(&inputs, steps).unwrap())),
        _ => return None,
    };
    let [a, b] = ["a", "b"].map(|name| inputs.get(name).unwrap_or(&inputs["a"]).clone());
    Some(Box::new(move || work(&a, &b).unwrap()))
}

pub fn values(result: Tensor) -> Vec<f32> {
    result.flatten_all().and_then(|flat| flat.to_vec1()).unwrap()
}

fn train(inputs: &Tensors, steps: usize) -> Result<Tensor> {
    let count = inputs.keys().filter(|name| name.starts_with('w')).count();
    let names = (0..count).flat_map(|layer| [format!("w{layer}"), format!("b{layer}")]);
    let parameters =
        names.map(|name| Var::from_tensor(&inputs[&name])).collect::<Result<Vec<_>>>()?;
    let (images, labels) = (&inputs["images"], inputs["labels"].to_dtype(DType::U32)?);
    let order = inputs.get("order").map(|order| order.to_dtype(DType::U32)).transpose()?;
    let mut optimizer = SGD::new(parameters.clone(), RATE)?;
    for step in 0..steps {
        let take = |all: &Tensor| match &order {
            Some(order) => {
                let length = BATCH.min(order.elem_count() - step * BATCH);
                all.index_select(&order.narrow(0, step * BATCH, length)?, 0)
            }
            None => Ok(all.clone()),
        };
        let mut x = take(images)?;
        for (layer, pair) in parameters.chunks(2).enumerate() {
            let (weight, bias) = (pair[0].as_tensor(), pair[1].as_tensor());
            if weight.rank() == 4 {
                let sums =
                    x.conv2d(weight, 1, 1, 1, 1)?.broadcast_add(&bias.reshape(((), 1, 1))?)?;
                x = sums.relu()?.max_pool2d(2)?;
            } else {
                x = Linear::new(weight.clone(), Some(bias.clone())).forward(&x.flatten_from(1)?)?;
                x = if layer + 1 < count { x.relu()? } else { x };
            }
        }
        optimizer.backward_step(&loss::cross_entropy(&x, &take(&labels)?)?)?;
    }
    Ok(parameters[2 * count - 2].as_detached_tensor())
}
