//! Each benchmark's work, through the public API alone.

mod compiled;
mod gpt;
mod gpu;
mod limits;
#[path = "../../worker.rs"]
mod worker;

use std::collections::HashMap;

use stridewise::nn::functional::layer_norm;
use stridewise::prelude::*;

use crate::worker::{Arrays, Work};

const BATCH: usize = 64;
const RATE: f64 = 0.1;

type Tensors = HashMap<String, Tensor>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = match std::env::args().nth(1).as_deref() {
        Some("locate-data") => {
            println!("{}", FashionMnist::locate()?.display());
            return Ok(());
        }
        Some("compiled") => return Ok(compiled::report()?),
        Some("describe-gpu") => return Ok(gpu::describe()?),
        Some("ladder-costs") => return Ok(gpu::ladder_costs()?),
        Some("gpu") => Device::try_gpu()?,
        _ => Device::cpu(),
    };
    set_default_device(&device);
    let wait = || device.synchronize().expect("the device works");
    worker::serve(prepare, |result: Tensor| result.to_vec(), wait)
}

fn prepare(op: &str, arrays: Arrays, steps: usize) -> Option<Work<Tensor>> {
    let load = |(name, (shape, values))| (name, Tensor::new::<f32>(values, shape).copy());
    let inputs: Tensors = arrays.into_iter().map(load).collect();
    let work: fn(&Tensor, &Tensor) -> Tensor = match op {
        "add" => |a, b| a + b,
        "add_transposed" => |a, b| a + b.t(),
        "exp" => |a, _| a.exp(),
        "sum" => |a, _| a.sum(),
        "sum_rows" => |a, _| a.sum_over(1),
        "sum_columns" => |a, _| a.sum_over(0),
        "softmax" => |a, _| a.softmax(1),
        "transpose_copy" => |a, _| a.t().contiguous(),
        "nchw_to_nhwc" => |a, _| a.permute([0, 2, 3, 1]).contiguous(),
        "matmul" => |a, b| a.matmul(b),
        "batched_matmul" => |a, b| a.matmul(&b.transpose(1, 2)),
        "conv2d" => |a, b| a.conv2d(b, None, &Sliding::new().padding(1)),
        "dropout" => |a, _| a.dropout(0.1),
        "gelu_tanh" => |a, _| a.gelu_tanh(),
        "layer_norm" => |a, b| layer_norm(a, b.shape(), [Some(b); 2], 1e-5),
        "attention" => |a, b| scaled_dot_product_attention(a, &b.slice(0), &b.slice(1), Mask::None),
        "causal_attention" => {
            |a, b| scaled_dot_product_attention(a, &b.slice(0), &b.slice(1), Mask::Causal)
        }
        "half_matmul" => {
            let [a, b] = ["a", "b"].map(|name| inputs[name].half());
            return Some(Box::new(move || a.matmul(&b)));
        }
        "gpt" => return Some(Box::new(move || gpt::train(&inputs, steps))),
        "train" => return Some(Box::new(move || train(&inputs, steps))),
        _ => return limits::prepare(op),
    };
    let [a, b] = ["a", "b"].map(|name| inputs.get(name).unwrap_or(&inputs["a"]).clone());
    Some(Box::new(move || work(&a, &b)))
}

/// Plain gradient descent from the given weights. Returns the last layer's.
fn train(inputs: &Tensors, steps: usize) -> Tensor {
    let (mut model, layers) =
        (Sequential::new(), inputs.keys().filter(|name| name.starts_with('w')).count());
    for layer in 0..layers {
        let [weight, bias] =
            ["w", "b"].map(|kind| inputs[&format!("{kind}{layer}")].copy().requires_grad());
        if let &[filters, channels, side, _] = weight.shape() {
            let mut convolution = Conv2d::new(channels, filters, side).padding(1);
            (convolution.weight, convolution.bias) = (weight, Some(bias));
            model = model.then(convolution).then(Relu).then(MaxPool2d::new(2));
            continue;
        }
        if layer + 1 == layers && inputs["images"].rank() == 4 {
            model = model.then(Flatten);
        }
        model = model.then(Linear { weight, bias: Some(bias) });
        if layer + 1 < layers {
            model = model.then(Relu);
        }
    }

    let (images, labels) = (&inputs["images"], inputs["labels"].long());
    let order = inputs.get("order").map(Tensor::long);
    let mut optimizer = Sgd::new(model.parameters(), RATE);
    for step in 0..steps {
        let chosen = order.as_ref().map(|order| order.slice(step * BATCH..(step + 1) * BATCH));
        let take = |all: &Tensor| chosen.as_ref().map_or(all.clone(), |at| all.index_select(0, at));
        let loss = cross_entropy(&model.forward(&take(images)), &take(&labels));
        optimizer.zero_grad();
        loss.backward();
        optimizer.step();
    }
    model.parameters()[2 * layers - 2].detach()
}
