//! Layers, losses and optimizers, against formulas and against the patterns they should learn.

use stridewise_nn::data::Pattern;
use stridewise_nn::*;
use stridewise_tensor::{DType, Device, Generator, Tensor, gradcheck, s};

#[test]
fn cross_entropy_is_minus_the_log_of_the_right_probability() {
    let probabilities = Tensor::from([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]);
    let loss = cross_entropy(&(probabilities.log() + 500.0), &Tensor::from([1, 2]));
    assert!((loss.item() + (0.25_f64.ln() + 0.8_f64.ln()) / 2.0).abs() < 1e-4);
}

#[test]
fn a_whole_network_passes_gradcheck() {
    let mut random = Generator::new(3);
    let inputs =
        [random.randn([5, 4]), random.randn([3, 4]), random.randn([3])].map(|x| x.double());
    let loss = |x: &[Tensor]| {
        let model = Sequential::new()
            .then(Relu)
            .then(Linear { weight: x[1].clone(), bias: Some(x[2].clone()) });
        cross_entropy(&model.forward(&x[0]), &Tensor::from([0, 2, 1, 1, 0]))
    };
    gradcheck(loss, &inputs).unwrap();
}

#[test]
fn layers_and_losses_pass_gradcheck_on_awkward_inputs() {
    let mut random = Generator::new(5);
    let inputs =
        [random.randn([6, 3, 4]), random.randn([4, 12]), random.randn([4])].map(|x| x.double());
    let linear = |weight: Tensor| Linear { weight, bias: None };
    type Function<'a> = &'a dyn Fn(&Tensor, &Tensor, &Tensor) -> Tensor;
    let functions: [Function; 7] = [
        &|x, _, b| LayerNorm { weight: b.clone(), bias: b.flip(0), epsilon: 1e-5 }.forward(x),
        &|_, w, _| Embedding { weight: w.clone() }.forward(&Tensor::from([[3, 0], [3, 11]])),
        &|x, w, _| {
            CausalAttention { project: linear(w.clone()), combine: linear(w.slice(..4)), heads: 2 }
                .forward(x)
        },
        &|x, _, _| functional::dropout(x, 0.3, &Generator::new(1).rand(x.shape())),
        &|x, _, b| {
            mse_loss(x, &b.expand(x.shape())) * cross_entropy(x, &Tensor::ones([3, 4]).long())
        },
        &|x, _, b| binary_cross_entropy(&x.sigmoid(), &b.sigmoid().expand(x.shape())),
        &|x, _, b| binary_cross_entropy_with_logits(x, &b.sigmoid().expand(x.shape())),
    ];
    for function in functions {
        gradcheck(|x| function(&x[0].transpose(0, 1).slice(s![:, ::2]), &x[1].t(), &x[2]), &inputs)
            .unwrap();
    }
}

#[test]
fn attention_sees_no_later_token_and_its_cache_changes_nothing() {
    let (layer, x) = (CausalAttention::new(8, 2), Generator::new(1).randn([2, 5, 8]));
    let (whole, mut cache) = (layer.forward(&x), KeyValueCache::default());
    let pieces =
        [0..2, 2..3, 3..5].map(|tokens| layer.continue_from(&mut cache, &x.slice((.., tokens))));
    assert!(Tensor::cat(pieces, 1).allclose(&whole, 1e-5));
}

#[test]
fn a_tree_names_its_parts_and_passes_its_mode_down() {
    let shared = Linear::new(50, 50);
    let inner = Sequential::new().then(Dropout::new(0.5)).then(shared.clone());
    let model = Sequential::new().then(inner).then(shared);
    let names =
        |list: Vec<(String, Tensor)>| Vec::from_iter(list.into_iter().map(|(name, _)| name));
    assert_eq!(names(model.state()), ["0.1.weight", "0.1.bias", "1.weight", "1.bias"]);
    assert_eq!(names(model.named_parameters()), ["0.1.weight", "0.1.bias"]);
    let x = Tensor::ones([50]);
    model.eval();
    assert_eq!(model.forward(&x), model.forward(&x));
    model.train();
    assert_ne!(model.forward(&x), model.forward(&x));
}

#[test]
fn momentum_follows_its_formula() {
    let x = Tensor::from([1.5]).double().requires_grad();
    let (mut optimizer, mut theta, mut velocity) =
        (Sgd::new(vec![x.clone()], 0.1).momentum(0.9), 1.5, 0.0);
    for _ in 0..20 {
        optimizer.zero_grad();
        (&x * &x).sum().backward();
        optimizer.step();
        velocity = 0.9 * velocity + 2.0 * theta;
        theta -= 0.1 * velocity;
        assert!((x.item() - theta).abs() < 1e-12);
    }
}

#[test]
fn adam_and_adamw_follow_their_papers() {
    for (device, dtype, decay) in [
        (Device::cpu(), DType::F32, 0.0),
        (Device::reference(), DType::F64, 0.0),
        (Device::cpu(), DType::F32, 0.3),
    ] {
        let x = Tensor::from([1.5]).cast(dtype).to(&device).requires_grad();
        let mut optimizer: Box<dyn Optimizer> = match decay {
            0.0 => Box::new(Adam::new(vec![x.clone()], 0.1)),
            _ => Box::new(AdamW::new(vec![x.clone()], 0.1).weight_decay(decay)),
        };
        let (mut theta, mut m, mut v) = (1.5_f64, 0.0, 0.0);
        for t in 1..=30 {
            optimizer.zero_grad();
            (&x * &x).sum().backward();
            optimizer.step();
            m = 0.9 * m + 0.1 * 2.0 * theta;
            v = 0.999 * v + 0.001 * 4.0 * theta * theta;
            theta *= 1.0 - 0.1 * decay;
            theta -=
                0.1 * m / (1.0 - 0.9_f64.powi(t)) / ((v / (1.0 - 0.999_f64.powi(t))).sqrt() + 1e-8);
            assert!((x.item() - theta).abs() < 1e-5, "step {t}");
        }
    }
}

#[test]
fn every_pattern_is_balanced_seeded_and_learnable() {
    for &pattern in Pattern::ALL {
        let (train, test) = (pattern.sample(400, 1), pattern.sample(400, 2));
        assert_eq!(train.inputs, pattern.sample(400, 1).inputs);
        assert_ne!(train.inputs, test.inputs);
        assert!((train.labels.float().mean().item() - 0.5).abs() < 0.1, "{pattern:?}");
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
    let mistakes: [fn(); 10] = [
        || drop(mse_loss(&Tensor::zeros([2, 1]), &Tensor::zeros([2]))),
        || drop(binary_cross_entropy(&Tensor::from([1.5]), &Tensor::ones([1]))),
        || drop(LayerNorm::new(4).forward(&Tensor::zeros([4, 2]))),
        || drop(Embedding::new(4, 2).forward(&Tensor::from([4]))),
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
