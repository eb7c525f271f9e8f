//! Layers, losses and optimizers, against formulas and against the patterns they should learn.

use stridewise_nn::data::Pattern;
use stridewise_nn::*;
use stridewise_tensor::{DType, Device, Generator, Tensor, gradcheck};

#[test]
fn cross_entropy_is_minus_the_log_of_the_right_probability() {
    let probabilities = Tensor::from([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]);
    let loss = cross_entropy(&(probabilities.log() + 500.0), &Tensor::from([1, 2]));
    assert!((loss.item() + (0.25_f64.ln() + 0.8_f64.ln()) / 2.0).abs() < 1e-4);
}

#[test]
fn a_whole_network_passes_gradcheck() {
    let mut random = Generator::new(3);
    let inputs = [random.randn([5, 4]), random.randn([3, 4]), random.randn([3])];
    let loss = |x: &[Tensor]| {
        let model =
            Sequential::new().then(Relu).then(Linear { weight: x[1].clone(), bias: x[2].clone() });
        cross_entropy(&model.forward(&x[0]), &Tensor::from([0, 2, 1, 1, 0]))
    };
    gradcheck(loss, &inputs).unwrap();
}

#[test]
fn adam_follows_its_paper() {
    for (device, dtype) in [(Device::cpu(), DType::F32), (Device::reference(), DType::F64)] {
        let x = Tensor::from([1.5]).cast(dtype).to(&device).requires_grad();
        let mut optimizer = Adam::new(vec![x.clone()], 0.1);
        let (mut theta, mut m, mut v) = (1.5_f64, 0.0, 0.0);
        for t in 1..=30 {
            optimizer.zero_grad();
            (&x * &x).sum().backward();
            optimizer.step();
            m = 0.9 * m + 0.1 * 2.0 * theta;
            v = 0.999 * v + 0.001 * 4.0 * theta * theta;
            theta -=
                0.1 * m / (1.0 - 0.9_f64.powi(t)) / ((v / (1.0 - 0.999_f64.powi(t))).sqrt() + 1e-8);
            assert!((x.item() - theta).abs() < 1e-5, "step {t}");
        }
    }
}

#[test]
fn every_pattern_is_balanced_seeded_and_learnable() {
    for pattern in Pattern::ALL {
        let (train, test) = (pattern.sample(400, 1), pattern.sample(400, 2));
        assert_eq!(train.inputs, pattern.sample(400, 1).inputs);
        assert_ne!(train.inputs, test.inputs);
        assert!((train.labels.mean().item() - 0.5).abs() < 0.1, "{pattern:?}");
        assert!((&train.inputs * &train.inputs).max().item() <= 1.0, "{pattern:?}");

        let hidden =
            Sequential::new().then(Linear::new(2, 32)).then(Relu).then(Linear::new(32, 32));
        let model = hidden.then(Relu).then(Linear::new(32, 2));
        let mut optimizer = Adam::new(model.parameters(), 0.02);
        for _ in 0..300 {
            optimizer.zero_grad();
            cross_entropy(&model.forward(&train.inputs), &train.labels).backward();
            optimizer.step();
        }
        assert!(accuracy(&model.forward(&test.inputs), &test.labels) > 0.93, "{pattern:?}");
    }
}

#[test]
fn batches_keep_each_example_with_its_label() {
    let examples = data::Dataset { inputs: Tensor::arange(50) * 10, labels: Tensor::arange(50) };
    let mut seen: Vec<i64> = Vec::new();
    for (inputs, labels) in examples.batches(8) {
        assert_eq!(inputs, &labels * 10);
        seen.extend(labels.to_vec::<i64>());
    }
    assert!(!seen.is_sorted());
    seen.sort();
    assert_eq!(seen, (0..50).collect::<Vec<_>>());
}

#[test]
fn mistakes_are_explained() {
    let mistakes: [fn(); 6] = [
        || drop(Linear::new(784, 10).forward(&Tensor::zeros([64, 28, 28]))),
        || drop(cross_entropy(&Tensor::zeros([2, 3]), &Tensor::from([[0], [1]]))),
        || drop(cross_entropy(&Tensor::zeros([2, 3]), &Tensor::from([0.0, 1.0]))),
        || drop(cross_entropy(&Tensor::zeros([2, 3]), &Tensor::from([1, 3]))),
        || drop(Pattern::Xor.sample(4, 0).batches(0)),
        || Sgd::new(Linear::new(1, 1).parameters(), 0.1).step(),
    ];
    let message = |mistake: fn()| {
        format!(
            "{}\n",
            std::panic::catch_unwind(mistake).unwrap_err().downcast::<String>().unwrap()
        )
    };
    insta::assert_snapshot!(mistakes.map(message).join("\n"));
}
