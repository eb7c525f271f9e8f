//! Compiled functions beside the same ones run eagerly, and the layout search beside a clock.

use std::time::Instant;

use stridewise::Result;
use stridewise::layout::indices;
use stridewise::prelude::*;

use crate::{BATCH, RATE};

const ROUNDS: usize = 9;

pub fn report() -> Result<()> {
    let rows = [("Eight elementwise ops", chain(), 2.5), ("`mlp_epoch`", epoch()?, 1.0)];
    println!("| Work | Eager | Compiled | Ratio | Goal |\n|---|---|---|---|---|");
    for (name, [eager, compiled], goal) in rows {
        println!("| {name} | {eager:.2} | {compiled:.2} | {:.2} | {goal} |", eager / compiled);
    }
    println!(
        "\n| Layouts | Kernels | Default prices | Measured prices | Measured |\n|---|---|---|---|---|"
    );
    layouts()?;
    println!("\nTimes are in ms.");
    Ok(())
}

/// Checks that the racers agree, lets them take turns, and gives each one's median in ms.
fn race<const N: usize>(repeats: u32, mut racers: [&mut dyn FnMut() -> Tensor; N]) -> [f64; N] {
    let results = racers.each_mut().map(|racer| racer());
    assert!(results.iter().all(|result| result.allclose(&results[0], 1e-2)), "the results differ");
    drop(results);
    let rounds = [(); ROUNDS].map(|()| {
        racers.each_mut().map(|racer| {
            let start = Instant::now();
            (0..repeats).for_each(|_| drop(racer()));
            start.elapsed().as_secs_f64() * 1e3 / f64::from(repeats)
        })
    });
    std::array::from_fn(|racer| {
        let mut times = rounds.map(|round| round[racer]);
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}

fn chain() -> [f64; 2] {
    let eight_ops = |[a, b]: [&Tensor; 2]| -(((a * b + 1.0).abs() - b).relu() * 0.5 + a);
    let (a, b) = (Tensor::randn([2048, 2048]), Tensor::randn([2048, 2048]));
    let mut compiled = compile(eight_ops, [&a, &b]);
    race(10, [&mut || eight_ops([&a, &b]), &mut || compiled.run([&a, &b])])
}

/// Each compiled epoch pays for compiling, and again for its short last batch.
fn epoch() -> Result<[f64; 2]> {
    let train = FashionMnist::load()?.train;
    let run = |is_compiled: bool| {
        manual_seed(0);
        let layers = Sequential::new().then(Flatten).then(Linear::new(784, 128)).then(Relu);
        let model = layers.then(Linear::new(128, 10));
        let weights = model.parameters()[2].detach();
        let mut optimizer = Sgd::new(model.parameters(), RATE);
        let mut step = move |[images, labels]: [&Tensor; 2]| {
            optimizer.zero_grad();
            cross_entropy(&model.forward(images), labels).backward();
            optimizer.step();
        };
        let mut batches = train.batches(BATCH).peekable();
        match batches.peek() {
            Some((images, labels)) if is_compiled => {
                let mut step = compile(step, [images, labels]);
                batches.for_each(|(images, labels)| step.run([&images, &labels]));
            }
            _ => batches.for_each(|(images, labels)| step([&images, &labels])),
        }
        weights
    };
    Ok(race(1, [&mut || run(false), &mut || run(true)]))
}

/// Channels-last images are scaled, convolved, flattened and multiplied.
fn classify([images, filters, weight]: [&Tensor; 3]) -> Tensor {
    let planes = images.permute([0, 3, 1, 2]) * 0.5;
    let features = planes.conv2d(filters, None, &Sliding::new().padding(1)).relu();
    features.reshape([32, -1]).matmul(weight)
}

fn layouts() -> Result<()> {
    let inputs = [&[32, 64, 64, 4][..], &[8, 4, 3, 3], &[8 * 64 * 64, 10]].map(Tensor::randn);
    let [images, filters, weight] = &inputs;
    let with = |options: Options| {
        let mut function = compile(classify, [images, filters, weight]);
        function.set_options(options);
        function
    };
    let [best, worst] = extremes(&with(Options::new()))?;
    let mut all = [Options::new(), best, Options::new().without(Pass::Layouts), worst].map(with);
    let costs = all.each_ref().map(|function| function.program().cost());
    let mut racers = all.each_mut().map(|function| || function.run(inputs.each_ref()));
    let times = race(10, racers.each_mut().map(|racer| racer as _));
    let names = ["Searched", "The best of every assignment", "As traced", "The worst"];
    let prices = Prices::measure(&Device::cpu())?;
    for ((name, cost), time) in names.iter().zip(costs).zip(times) {
        let [usual, fitted] = [Prices::default(), prices].map(|it| it.seconds(cost) * 1e3);
        println!("| {name} | {} | {usual:.2} | {fitted:.2} | {time:.2} |", cost.kernels);
    }
    println!("\nIn picoseconds: {prices:?}");
    Ok(())
}

/// The cheapest and the dearest pins under the cost model, found by trying them all.
fn extremes(function: &Compiled<3>) -> Result<[Options; 2]> {
    let orders = |rank: usize| {
        let lists = indices(&vec![rank; rank]).map(|list| list.to_vec());
        Vec::from_iter(lists.filter(|list| (0..rank).all(|axis| list.contains(&axis))))
    };
    let [traced, _, _, fused, ..] = function.stages() else { unreachable!("each pass has one") };
    let free = fused.program.nodes().iter().filter(|node| node.is_computed());
    let free = Vec::from_iter(free.map(|node| (&node.name, orders(node.shape.len()))));
    let mut tried = Vec::new();
    for chosen in indices(&Vec::from_iter(free.iter().map(|(_, orders)| orders.len()))) {
        let mut options = Options::new().without(Pass::Layouts);
        for ((name, orders), number) in free.iter().zip(chosen) {
            options = options.pin(name, orders[number].clone());
        }
        let stages = traced.program.stages(&options)?;
        tried.push((stages[Pass::ALL.len()].program.cost().seconds(), options));
    }
    tried.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok([0, tried.len() - 1].map(|place| tried[place].1.clone()))
}
