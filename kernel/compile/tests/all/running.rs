//! What a compiled function promises its caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use stridewise_compile::{Compiled, Cost, Options, Pass, compile};
use stridewise_gpu::Adapter;
use stridewise_nn::{Adam, AdamW, Linear, Module, Optimizer, Relu, Sequential, Sgd, cross_entropy};
use stridewise_tensor::{DType, Device, Generator, Result, Tensor, allocations, no_grad, s};

type AnyOptimizer = Box<dyn Optimizer + Send>;

fn devices() -> [Device; 2] {
    [Device::cpu(), Adapter::preferred().unwrap().open().unwrap()]
}

fn model(device: &Device) -> Sequential {
    let model = Sequential::new().then(Linear::new(6, 16)).then(Relu).then(Linear::new(16, 3));
    let random = &mut Generator::new(1);
    no_grad(|| model.parameters().iter().for_each(|it| it.assign(random.randn(it.shape()) * 0.3)));
    model.to(device)
}

fn step(
    model: Sequential,
    mut optimizer: AnyOptimizer,
) -> impl FnMut([&Tensor; 2]) -> Tensor + Send {
    move |[x, labels]| {
        let loss = cross_entropy(&model.forward(x), labels);
        optimizer.zero_grad();
        loss.backward();
        optimizer.step();
        loss
    }
}

fn batch(count: usize, device: &Device) -> [Tensor; 2] {
    [
        Generator::new(count as u64).randn([count, 6]).to(device),
        (Tensor::arange(count) % 3).to(device),
    ]
}

#[test]
fn a_training_step_follows_eager_mode_through_a_short_last_batch() {
    let optimizers: [fn(Vec<Tensor>) -> AnyOptimizer; 4] = [
        |parameters| Box::new(Sgd::new(parameters, 0.1)),
        |parameters| Box::new(Sgd::new(parameters, 0.05).momentum(0.9)),
        |parameters| Box::new(Adam::new(parameters, 0.01)),
        |parameters| Box::new(AdamW::new(parameters, 0.01).weight_decay(0.5)),
    ];
    for (device, optimizer) in devices().iter().flat_map(|device| optimizers.map(|it| (device, it)))
    {
        let [(mut eager, ours), (traced, theirs)] = [model(device), model(device)].map(|model| {
            let parameters = model.parameters();
            (step(model, optimizer(parameters.clone())), parameters)
        });
        let batches = [8, 8, 5, 8, 8, 5, 1, 8].map(|count| batch(count, device));
        let mut compiled = compile(traced, [&batches[0][0], &batches[0][1]]);
        for inputs in &batches {
            assert!(compiled.run(inputs.each_ref()).allclose(&eager(inputs.each_ref()), 1e-4));
        }
        assert!(ours.iter().zip(&theirs).all(|(ours, theirs)| ours.allclose(theirs, 1e-3)));
        let stores = compiled.program().nodes().iter().filter(|node| node.kind() == "store");
        let copies = stores.map(|node| compiled.program().cost_of(node).kernels).max();
        assert_eq!(copies, Some(0), "parameters are updated in place\n{compiled}");
    }
}

#[test]
fn after_the_first_run_no_storage_is_allocated() {
    for device in &devices() {
        let (model, [x, labels]) = (model(device), batch(8, device));
        let optimizer = Box::new(Adam::new(model.parameters(), 0.01));
        let mut train = compile(step(model, optimizer), [&x, &labels]);
        let mut turn = compile(|[x]| x.t().matmul(x).tanh(), [&x.slice(..6)]);
        let (mut losses, mut square) = ([train.run([&x, &labels])], turn.run([&x.slice(..6)]));
        let before = allocations();
        for _ in 0..10 {
            (losses[0], square) = (train.run([&x, &labels]), turn.run([&square]));
        }
        assert_eq!(allocations(), before);
    }
}

#[test]
fn an_output_that_is_still_held_is_never_overwritten() {
    for device in &devices() {
        let mut f = compile(|[x]| [x + 1, (x * 2).t()], [&Tensor::zeros([2, 2]).to(device)]);
        let input = |number: usize| Tensor::full([2, 2], number as f32).to(device);
        // A view is enough to hold one.
        let held =
            Vec::from_iter((0..6).map(|number| f.run([&input(number)]).map(|it| it.slice(0))));
        for (number, [next, double]) in held.iter().enumerate() {
            assert_eq!(
                [next.to_vec::<f64>(), double.to_vec()],
                [[number as f64 + 1.0; 2], [number as f64 * 2.0; 2]]
            );
        }
    }
}

#[test]
fn outputs_share_nothing_and_have_the_strides_of_eager_mode() {
    let (x, weight) = (Tensor::arange(6).float().view([2, 3]), Tensor::ones([3]));
    let captured = weight.clone();
    let function = move |[x]: [&Tensor; 1]| {
        let y = x.t().exp();
        [x.clone(), captured.clone(), y.clone(), y.clone(), y.contiguous(), Tensor::arange(2)]
    };
    let (expected, found) = (function([&x]), compile(function, [&x]).run([&x]));
    for (place, (expected, one)) in expected.iter().zip(&found).enumerate() {
        assert_eq!((one, one.strides()), (expected, expected.strides()));
        assert!(![&x, &weight].into_iter().chain(&found[..place]).any(|it| it.shares_storage(one)));
    }
}

#[test]
fn a_tracked_write_to_an_output_is_forgotten_by_the_next_run() {
    let (x, mut f) = (Tensor::ones([2]), compile(|[x]| x * 2, [&[2]]));
    f.run([&x]).add_(x.requires_grad());
    assert!(!f.run([&x]).is_tracked());
}

#[test]
fn inputs_may_have_any_strides_and_may_be_empty() {
    let function = |[a, b]: [&Tensor; 2]| (a * b + 1).sum_over(0);
    let (mut f, all) = (compile(function, [&[3, 3], &[3, 3]]), Generator::new(1).randn([7, 3]));
    let square =
        [all.slice(2..5), all.slice(..3).t(), all.slice(4).expand([3, 3]), all.flip(0).slice(..3)];
    for (a, b) in square.iter().flat_map(|a| square.iter().map(move |b| (a, b))) {
        assert!(f.run([a, b]).allclose(&function([a, b]), 1e-6));
    }
    assert_eq!(f.run([&all.slice(..0), &all.slice(s![..1, ..])]), Tensor::zeros([3]));
}

#[test]
fn each_signature_is_traced_once() {
    let traces = Arc::new(AtomicUsize::new(0));
    let counter = traces.clone();
    let mut f: Compiled<1> = compile(
        move |[x]| {
            counter.fetch_add(1, Ordering::Relaxed);
            x * 2
        },
        [&[4]],
    );
    let inputs = [
        Tensor::ones([4]),
        Tensor::ones([3]),
        Tensor::arange(4),
        Tensor::ones([4]).to(&Device::reference()),
    ];
    for x in inputs.iter().chain(&inputs) {
        let y = f.run([x]);
        assert_eq!((y.dtype(), y.device(), &y), (x.dtype(), x.device(), &(x * 2)));
    }
    assert_eq!(traces.load(Ordering::Relaxed), 4);
}

#[test]
fn timing_leaves_the_model_as_it_was_and_saves_as_tpu_graphs() -> Result<()> {
    let (model, [x, labels]) = (model(&Device::cpu()), batch(8, &Device::cpu()));
    let (parameters, folder) = (model.parameters(), tempfile::tempdir().unwrap());
    let before = Vec::from_iter(parameters.iter().map(Tensor::copy));
    let mut train =
        compile(step(model, Box::new(Sgd::new(parameters.clone(), 0.1))), [&x, &labels]);
    let profile = train.profile([&x, &labels])?;
    assert_eq!(profile.nodes.iter().map(|row| row.1).sum::<Cost>(), train.program().cost());
    assert!(profile.nodes.iter().all(|row| row.2 > 0.0));
    let timed = train.time_layouts([&x, &labels], 3)?;
    assert_eq!(parameters, before);
    assert_ne!(timed.configurations[&1], timed.configurations[&2]);
    assert!(timed.edge_index.iter().all(|[consumer, producer]| consumer > producer));
    timed.save(folder.path().join("step.npz"))?;
    assert_eq!(stridewise_xla::TpuGraph::open(folder.path().join("step.npz"), 0..3)?, timed);
    Ok(())
}

fn refusal<T>(work: impl FnOnce() -> T) -> String {
    stridewise_tensor::attempt(work).map(drop).unwrap_err().to_string()
}

#[test]
fn mistakes_are_explained() {
    let (x, state) = (Tensor::ones([2, 3]), Tensor::zeros([2, 3]));
    let (captured, elsewhere) = (state.clone(), x.to(&Device::reference()));
    let mut add = compile(|[a, b]| (a + b).exp(), [&x, &x]);
    let mut kept = Vec::new();
    let panic = std::panic::catch_unwind(|| compile(|[x]| x.exp().t() + x, [&[2, 3]]));
    let errors = [
        *panic.unwrap_err().downcast::<String>().unwrap(),
        refusal(|| compile(|[a, b]| a.exp().matmul(b), [&[2, 3], &[2, 3]])),
        refusal(|| compile(|[x]| _ = x.sum().to_vec::<f32>(), [&x])),
        refusal(|| compile(|[x]| _ = x.add_(1), [&x])),
        refusal(|| compile(move |[x]| kept.push(x.copy()), [&x])),
        refusal(|| compile(|[x]| _ = compile(|[y]| y.exp(), [x]), [&x])),
        refusal(|| add.run([&x.requires_grad(), &x])),
        refusal(|| add.run([&x, &elsewhere])),
        refusal(|| compile(move |[x]| x + &elsewhere, [&x])),
        refusal(|| add.set_options(Options::new().pin("exp.7", [0, 1]))),
        refusal(|| add.set_options(Options::new().without(Pass::Fusion).pin("exp.1", [0, 0]))),
        refusal(|| compile(move |[x]| _ = captured.add_(x), [&x]).run([&state])),
        refusal(|| {
            compile(|[x, at]| x.index_select(0, at), [&x, &(DType::I64, [1])])
                .run([&x, &Tensor::from([2])])
        }),
        refusal(|| compile(|[n]| n % (n - 1), [&(DType::I64, [1])]).run([&Tensor::from([1])])),
    ];
    insta::assert_snapshot!(errors.join("\n\n"));
    assert_eq!(add.run([&x, &x]), (&x * 2).exp());
}
