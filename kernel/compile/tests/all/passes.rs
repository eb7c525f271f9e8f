//! What each pass does, and that the search finds the cheapest layouts.

use std::sync::Arc;

use stridewise_compile::{Compiled, Options, Pass, Prices, Program, compile};
use stridewise_layout::indices;
use stridewise_tensor::{Generator, Sliding, Tensor, keepdim};

fn listing(stages: &[impl ToString]) -> String {
    Vec::from_iter(stages.iter().map(ToString::to_string)).join("\n\n")
}

fn last(traced: &Program, options: &Options) -> Program {
    traced.stages(options).unwrap().pop().unwrap().program
}

#[test]
fn each_pass_shows_its_work() {
    let f = compile(
        |[x, weight]| {
            let _unused = x.sum();
            let hidden = (x.matmul(&weight.t()) * 0.5 + 1.0).relu();
            (hidden.t().exp().contiguous().matmul(x) * weight).tanh()
        },
        [&[64, 32], &[48, 32]],
    );
    insta::assert_snapshot!(listing(f.stages()));
}

#[test]
fn copies_appear_where_producer_and_consumer_disagree() {
    let mut f = convolution();
    f.set_options(Options::new().pin("mul.0", [1, 3, 2, 0]).pin("relu.5", [0, 1, 2, 3]));
    insta::assert_snapshot!(f.to_string());
}

#[test]
fn a_mask_and_a_long_chain_each_need_few_kernels() {
    let masked = compile(|[x]| x * x.less(0.5), [&[8]]);
    assert_eq!(masked.program().cost().kernels, 1);
    // Each step is two terms, and a formula holds 64.
    let chain = compile(|[x]| (0..100).fold(x.clone(), |x, step| x + step), [&[8]]);
    assert_eq!((chain.program().cost().kernels, chain.program().memory()), (4, 32));
    // Fused, the exponential would be taken once for each row.
    assert_eq!(compile(|[x, row]| x * row.exp(), [&[8, 8], &[8]]).program().cost().kernels, 2);
}

#[test]
fn a_norm_that_is_written_out_is_one_kernel_and_so_is_a_layer() {
    let mean = |x: &Tensor| x.mean_over(keepdim(-1));
    let rms = move |[x, w]: [&Tensor; 2]| x * (mean(&(x * x)) + 1e-5).rsqrt() * w;
    let standard = move |[x, w]: [&Tensor; 2]| {
        let centred = x - mean(x);
        &centred / (mean(&centred.square()) + 1e-5).sqrt() * w
    };
    let length = |[x, w]: [&Tensor; 2]| (x - w).square().sum_over(-1).sqrt();
    let layer = |[x, w]: [&Tensor; 2]| x + (x.matmul(&w.expand([8, 8])) + w).gelu();
    type Function = Arc<dyn Fn([&Tensor; 2]) -> Tensor + Send + Sync>;
    let functions: [Function; 4] =
        [Arc::new(rms), Arc::new(standard), Arc::new(length), Arc::new(layer)];
    let (x, w) = (Generator::new(1).randn([2, 3, 8]), Generator::new(2).randn([8]));
    let listings = functions.map(|function| {
        let expected = function([&x, &w]);
        let mut f = compile(move |inputs| function(inputs), [&x, &w]);
        assert!(
            f.run([&x, &w]).allclose(&expected, 1e-5) && f.program().cost().kernels == 1,
            "{f}"
        );
        f.to_string()
    });
    insta::assert_snapshot!(listing(&listings));
}

#[test]
fn prices_are_found_again_from_the_times_that_they_give() {
    let prices = Prices { kernel: 700_000, byte: 30, line: 900, operation: 5 };
    let costs = [
        compile(|[x]| x.exp(), [&[2]]).program().cost(),
        compile(|[x]| x.exp(), [&[500, 500]]).program().cost(),
        compile(|[x]| x + x.t(), [&[500, 500]]).program().cost(),
        compile(|[x]| x.matmul(x), [&[500, 500]]).program().cost(),
    ];
    assert_eq!(Prices::fitted_to(&costs.map(|cost| (cost, prices.seconds(cost)))), prices);
}

/// Channels-last images are scaled, convolved, flattened and multiplied.
fn convolution() -> Compiled<3> {
    compile(
        |[images, filters, weight]| {
            let planes = (images.permute([0, 3, 1, 2]) * 0.5).contiguous();
            let features = planes.conv2d(filters, None, &Sliding::new().padding(1)).copy().relu();
            features.reshape([8, -1]).matmul(weight)
        },
        [&[8, 16, 16, 4], &[4, 4, 3, 3], &[1024, 10]],
    )
}

#[test]
fn the_search_matches_an_exhaustive_one() {
    let mut f = convolution();
    f.set_options(Options::new().without(Pass::Fusion));
    let (traced, options) = (&f.stages()[0].program, f.options());
    let orders = |rank: usize| {
        let lists = indices(&vec![rank; rank]).map(|list| list.to_vec());
        Vec::from_iter(lists.filter(|list| (0..rank).all(|axis| list.contains(&axis))))
    };
    let free = f.stages()[3].program.nodes().iter().filter(|node| node.is_computed());
    let free = Vec::from_iter(free.map(|node| (&node.name, orders(node.shape.len()))));
    let counts = Vec::from_iter(free.iter().map(|(_, orders)| orders.len()));
    assert_eq!(counts, [24, 24, 24, 2]);
    let costs = indices(&counts).map(|chosen| {
        let pins = free.iter().zip(chosen);
        let pinned = pins.fold(options.clone(), |options, ((name, orders), it)| {
            options.pin(name, orders[it].clone())
        });
        last(traced, &pinned.without(Pass::Layouts)).cost().seconds()
    });
    let (best, worst) =
        costs.fold((f64::MAX, 0.0), |(best, worst), it| (it.min(best), it.max(worst)));
    let as_traced = last(traced, &options.clone().without(Pass::Layouts)).cost().seconds();
    assert_eq!(f.program().cost().seconds(), best);
    assert!(best < as_traced && 2.0 * best < worst, "{best} {as_traced} {worst}");
}

#[test]
fn a_program_from_a_link_is_checked() {
    let f = compile(|[x]| (x.t() + 1).sum_over(0).matmul(&Tensor::ones([2, 2])), [&[2, 3]]);
    let json = serde_json::to_string(&f.stages()[0].program).unwrap();
    let mut refused = 0;
    for (at, _) in json.match_indices(|it: char| it.is_ascii_digit()) {
        for number in ["0", "1", "2", "7", "4000000000"] {
            match serde_json::from_str::<Program>(&[&json[..at], number, &json[at + 1..]].concat())
            {
                Ok(program) => {
                    assert!(listing(&program.stages(&Options::new()).unwrap()).contains("buffers"))
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 200, "{refused}");
}
