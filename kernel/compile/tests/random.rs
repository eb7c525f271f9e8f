//! Seeded random functions give what eager mode gives, whatever the passes and the layouts.
//!
//! It is a program of its own, since it seeds the generator that a whole process shares.

use stridewise_compile::{Options, Pass, Program, Stage, compile};
use stridewise_gpu::Adapter;
use stridewise_tensor::{
    Device, Generator, Mask, Sliding, Step, Tensor, keepdim, manual_seed, no_grad, s,
    scaled_dot_product_attention,
};

fn below(random: &mut Generator, limit: usize) -> usize {
    random.below(limit as u64) as usize
}

fn order(random: &mut Generator, rank: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..rank);
    (1..rank).for_each(|last| order.swap(last, below(random, last + 1)));
    order
}

/// Some value so far, cut, turned or stretched to `shape`.
fn shaped(random: &mut Generator, values: &[Tensor], shape: &[usize]) -> Tensor {
    let x = &values[below(random, values.len())];
    let (turn, count) = (order(random, shape.len()), shape.iter().product::<usize>());
    match x.numel() >= count {
        _ if x.shape() == shape => x.clone(),
        true => {
            let turned = Vec::from_iter(turn.iter().map(|&axis| shape[axis]));
            let back = Vec::from_iter(
                (0..shape.len()).map(|axis| turn.iter().position(|&it| it == axis).unwrap()),
            );
            x.reshape([-1]).slice(x.numel() - count..).reshape(turned).permute(back)
        }
        false => x.mean().expand(shape),
    }
}

/// One more op on the values so far. Those that could overflow are tamed.
fn next(random: &mut Generator, values: &[Tensor]) -> Tensor {
    let x = &values[values.len() - 1 - below(random, values.len().min(3))];
    let x = &if x.rank() < 2 || x.rank() > 4 { x.reshape([1, -1]) } else { x.clone() };
    let (shape, axis) = (x.shape().to_vec(), below(random, x.rank()));
    let (y, last) = (shaped(random, values, &shape), shape[shape.len() - 1]);
    match below(random, 28) {
        0 | 1 => x + y,
        2 => (x * y).tanh(),
        3 => (x - 0.5) / (y.abs() + 2),
        4 => x.relu() + x.sigmoid() * x,
        5 | 6 => x.permute(order(random, shape.len())),
        7 => x.reshape([shape[0], x.numel() / shape[0]]),
        8 => x.slice(s![.., (..).step(-1)]),
        9 => x.slice(s![shape[0] / 2.., (..).step(2)]),
        10 => x.contiguous(),
        11 => x.sum_over(keepdim(axis)) * 0.3,
        12 => x - x.max_over(keepdim(axis)),
        13 => x.matmul(&shaped(random, values, &[last, 3])).tanh(),
        14 => x.softmax(axis),
        15 => x.less(0.123).if_else(y, x * 2),
        16 if x.numel() < 200 => Tensor::cat([x, &y], axis),
        17 => x.index_select(axis, &Tensor::from([0, shape[axis] - 1, 0]).to(x.device())),
        18 => {
            let out = x * 1.5;
            out.slice(s![..1]).mul_(y.slice(s![..1]));
            out.slice(s![.., (..).step(-1)]).add_(0.25);
            out
        }
        19 => {
            let (images, weight) =
                (x.reshape([1, 1, x.numel() / last, last]), shaped(random, values, &[2, 1, 3, 3]));
            let sliding = Sliding::new().padding(1);
            images.conv2d(&weight, None, &sliding).tanh().max_pool2d(3, &sliding.stride(2))
        }
        20 => x * Tensor::rand(&shape[..]).to(x.device()),
        21 => x + x.argmax(keepdim(axis)).float() * 0.0,
        22 => x.unfold(axis, shape[axis].min(2), 1).sum_over(-1),
        23 => {
            let centred = x - x.mean_over(keepdim(-1));
            centred.clone() * ((&centred * &centred).mean_over(keepdim(-1)) + 1).rsqrt() * y
        }
        24 => ((x * y).sum_over(-1) * 0.2).tanh(),
        25 => x
            .contiguous()
            .linear(&shaped(random, values, &[4, last]), &shaped(random, values, &[4]))
            .gelu()
            .tanh(),
        26 => scaled_dot_product_attention(x, &y, x, Mask::Causal).dropout(0.2),
        _ => x + shaped(random, values, &[last]),
    }
}

/// Values, gradients, and a change to the tensors in `state`.
fn function(seed: u64, inputs: [&Tensor; 2], [weight, total]: &[Tensor; 2]) -> Vec<Tensor> {
    let random = &mut Generator::new(seed);
    let leaves = [inputs[0].requires_grad(), inputs[1].requires_grad(), weight.clone()];
    let mut values = leaves.to_vec();
    for _ in 0..1 + below(random, 9) {
        values.push(next(random, &values));
    }
    let (last, other) = (&values[values.len() - 1], &values[below(random, values.len())]);
    weight.zero_grad();
    (last.sin().sum() + other.mean()).backward();
    let mut results = vec![last.detach().copy(), other.detach().copy().reshape([-1])];
    results.extend(leaves.iter().filter_map(|leaf| leaf.try_grad().ok()));
    no_grad(|| {
        let before = weight.copy();
        match below(random, 4) {
            0 => _ = weight.add_scaled_(&shaped(random, &results, &[4, 4]), -0.1),
            1 => _ = weight.mul_(0.9).sub_(total.t()),
            2 => weight.assign(total),
            _ => weight.slice(s![1..3]).assign(shaped(random, &results, &[2, 4])),
        }
        match below(random, 3) {
            0 => total.assign(&before),
            1 => results.push(total.add_(before.t()).copy()),
            _ => results.push(before),
        }
    });
    results
}

fn options(passes: u64, traced: &Program, random: &mut Generator) -> Options {
    let off = (0..).zip(Pass::ALL).filter(|(bit, _)| passes >> bit & 1 == 1);
    let mut options = off.fold(Options::new(), |options, (_, &pass)| options.without(pass));
    let rarity = [1, 3, 10, usize::MAX][below(random, 4)];
    for node in traced.nodes().iter().filter(|node| node.can_be_pinned()) {
        if below(random, rarity) == 0 {
            options = options.pin(&node.name, order(random, node.shape.len()));
        }
    }
    options
}

fn agrees_with_eager(device: &Device, seed: u64, combinations: impl Iterator<Item = u64>) {
    let random = &mut Generator::new(seed + 1000);
    let inputs =
        [0, 1].map(|_| [random.randn([2, 3, 4]), random.randn([5, 6])].map(|it| it.to(device)));
    let initial = [0, 1].map(|_| random.randn([4, 4]).to(device));
    let fresh = || [initial[0].copy().requires_grad(), initial[1].copy()];
    // The default generator is shared with the other test, so they take turns.
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let twice = |state: &[Tensor; 2], run: &mut dyn FnMut([&Tensor; 2]) -> Vec<Tensor>| {
        let _turn = TURN.lock();
        manual_seed(seed);
        let results = inputs.iter().flat_map(|it| run(it.each_ref())).collect::<Vec<_>>();
        [results, state.iter().map(|it| it.detach().copy()).collect()].concat()
    };
    let state = fresh();
    let expected = twice(&state, &mut |inputs| function(seed, inputs, &state));

    let (state, [a, b]) = (fresh(), &inputs[0]);
    let captured = state.clone();
    let mut compiled = compile(move |inputs| function(seed, inputs, &captured), [a, b]);
    for passes in combinations {
        no_grad(|| state.iter().zip(&initial).for_each(|(tensor, values)| tensor.assign(values)));
        compiled.set_options(options(passes, &compiled.stages()[0].program, random));
        let found = twice(&state, &mut |inputs| compiled.run(inputs));
        assert_eq!(found.len(), expected.len());
        for (number, (found, expected)) in found.iter().zip(&expected).enumerate() {
            let context =
                || format!("seed {seed}, result {number}, {:?}\n{compiled}", compiled.options());
            assert!(found.allclose(expected, 2e-4), "{}\n{found}\n{expected}", context());
        }
    }
    for Stage { program, .. } in compiled.stages() {
        let back: Program = serde_json::from_str(&serde_json::to_string(program).unwrap()).unwrap();
        assert_eq!(back.nodes().len(), program.nodes().len());
    }
}

#[test]
fn on_the_cpu() {
    (0..120).for_each(|seed| agrees_with_eager(&Device::cpu(), seed, 0..32));
}

#[test]
fn on_the_reference_backend() {
    (200..210).for_each(|seed| agrees_with_eager(&Device::reference(), seed, 0..32));
}

#[test]
fn on_the_gpu() {
    let gpu = Adapter::preferred().unwrap().open().unwrap();
    (300..316).for_each(|seed| agrees_with_eager(&gpu, seed, 0..32));
}
