//! Autograd, layers and optimizers work on the GPU unchanged.
//!
//! It is a program of its own, since it seeds the generator that a whole process shares.

use stridewise_gpu::Adapter;
use stridewise_nn::*;
use stridewise_tensor::{Device, Generator, Tensor, attempt, manual_seed};

fn losses<O: Optimizer>(device: &Device, optimizer: fn(Vec<Tensor>) -> O) -> Tensor {
    manual_seed(1);
    let seeing =
        Sequential::new().then(Conv2d::new(1, 4, 3).padding(1)).then(Relu).then(MaxPool2d::new(2));
    let model = seeing
        .then(Flatten)
        .then(LayerNorm::new(64))
        .then(Gelu)
        .then(Linear::new(64, 3))
        .to(device);
    let images = Generator::new(2).randn([24, 1, 8, 8]).to(device);
    let (labels, mut optimizer) =
        ((Tensor::arange(24) % 3).to(device), optimizer(model.parameters()));
    let step = |_| {
        let loss = cross_entropy(&model.forward(&images), &labels);
        optimizer.zero_grad();
        loss.backward();
        optimizer.step();
        loss.detach()
    };
    Tensor::stack(Vec::from_iter((0..20).map(step)), 0).to(&Device::cpu())
}

#[test]
fn a_convolutional_network_follows_the_cpu() {
    let gpu = Adapter::preferred().unwrap().open().unwrap();
    let runs: [fn(&Device) -> Tensor; 2] = [
        |device| losses(device, |parameters| Sgd::new(parameters, 0.1)),
        |device| losses(device, |parameters| Adam::new(parameters, 0.01)),
    ];
    for run in runs {
        let (there, here) = (run(&gpu), run(&Device::cpu()));
        assert!(
            there.allclose(&here, 1e-3) && here.get([-1]) < here.get([0]) / 2.0,
            "{there} {here}"
        );
    }
}

#[test]
fn a_bad_label_is_raised_at_the_next_read() {
    let gpu = Adapter::preferred().unwrap().open().unwrap();
    let loss =
        cross_entropy(&Tensor::zeros([2, 3]).to(&gpu), &Tensor::new(vec![0_i64, 3], [2]).to(&gpu));
    let message = attempt(|| loss.to_vec::<f32>()).unwrap_err().to_string();
    assert!(
        message.contains("position 3 is outside an axis of length 3") && message.contains("label")
    );
}

#[derive(Debug)]
struct Tied {
    first: Linear,
    second: Vec<Linear>,
}

impl Module for Tied {
    parts!(first, second);

    fn forward(&self, x: &Tensor) -> Tensor {
        self.second[0].forward(&self.first.forward(x))
    }
}

#[test]
fn tied_weights_stay_tied_and_a_failed_move_changes_nothing() {
    let (gpu, first) = (Adapter::preferred().unwrap().open().unwrap(), Linear::new(2, 2));
    let bias = Tensor::zeros([2]).cast(stridewise_tensor::DType::F64);
    let second = vec![Linear { weight: first.weight.clone(), bias: Some(bias) }];
    let mut model = Tied { first, second };
    assert!(attempt(|| model.move_to(&gpu)).unwrap_err().to_string().contains("second.0.bias"));
    assert!(model.state().iter().all(|(_, tensor)| *tensor.device() == Device::cpu()));
    model.second[0].bias = None;
    let model = model.to(&gpu);
    assert_eq!(Vec::from_iter(model.parameters().iter().map(|it| it.device() == &gpu)), [true; 2]);
}
