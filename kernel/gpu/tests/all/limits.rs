//! Sizes at which a GPU's limits bite, and what is said when something cannot be done.

use stridewise_gpu::Adapter;
use stridewise_tensor::{DType, Device, Step, Tensor, attempt};
use stridewise_wgsl::Shader;

fn open() -> Device {
    Adapter::preferred().unwrap().open().unwrap()
}

/// Each element is its own position, in a float's bits so that all stay different.
fn numbered(shape: &[usize]) -> Tensor {
    Tensor::from_fn(shape, |position| f32::from_bits(0x3000_0000 + position as u32))
}

#[test]
fn a_permute_of_twenty_million_elements_comes_back_whole() {
    let x = numbered(&[271, 273, 275]);
    assert!(x.numel() > 20_000_000 && x.numel() % 2 == 1);
    let there = x.to(&open());
    // One goes through tiles, and the other has more than 65,535 workgroups.
    for order in [[2, 0, 1], [1, 0, 2]] {
        assert!(
            there.permute(order).contiguous().to_vec::<f32>() == x.permute(order).to_vec::<f32>()
        );
    }
}

/// Mesa's software GPU binds 128 MiB, which is 2²⁵ floats.
#[test]
fn a_tensor_larger_than_one_binding() {
    let (gpu, rows) = (open(), 8195);
    let x = (Tensor::arange(rows).unsqueeze(1) % 7 + Tensor::arange(4099) % 3).float();
    let there = x.to(&gpu);
    let picks = Tensor::new(vec![0_i64, 8194, 4097, 4096], [4]);
    let ops: [fn(&Tensor, &Tensor) -> Tensor; 5] = [
        |x, _| (x + 1).slice((..).step(-1000)),
        |x, _| x.sum_over(0),
        |x, _| x.max_over(1),
        |x, picks| x.index_select(0, picks),
        |x, _| x.t().slice((..).step(512)).matmul(&x.slice((.., ..9))),
    ];
    for op in ops {
        assert!(op(&there, &picks.to(&gpu)) == op(&x, &picks));
    }
}

#[test]
fn long_folds_are_not_cut_short() {
    let one = Tensor::ones([1, 1]).to(&open());
    assert_eq!(one.expand([1, 1 << 26]).sum().item(), f64::from(1 << 26));
    let product = one.expand([9, 300_000]).matmul(&one.expand([300_000, 9]));
    assert_eq!(product, Tensor::full([9, 9], 300_000.0));
    let deep = one.expand([130, 8, 16_384]).matmul(&one.expand([16_384, 8]));
    assert_eq!(deep.min().item(), 16_384.0);
    assert_eq!(one.expand([1, 1 << 20]).softmax(1).sum().item(), 1.0);
}

#[test]
fn empty_tensors_and_one_tensor_twice() {
    let gpu = open();
    let empty = Tensor::zeros([0, 3]).to(&gpu);
    assert!((&empty + &empty).to_vec::<f32>().is_empty());
    assert_eq!(empty.t().matmul(&empty), Tensor::zeros([3, 3]));
    let mut x = Tensor::arange(6).float().to(&gpu);
    x += &x.clone() * &x;
    x.slice(..3).assign(x.slice(3..));
    x.slice(..3).add_(x.slice(3..));
    assert_eq!(x.to_vec::<f32>(), [24.0, 40.0, 60.0, 12.0, 20.0, 30.0]);
}

#[test]
fn a_reused_buffer_is_not_overwritten_early() {
    let gpu = open();
    for length in [10, 100_000] {
        let doubled =
            Vec::from_iter((0..200).map(|n| Tensor::full([length], f64::from(n)).to(&gpu) * 2));
        for (n, tensor) in doubled.iter().enumerate() {
            assert_eq!(tensor.get([-1]), 2.0 * n as f64);
        }
    }
}

#[test]
fn threads_share_a_device() {
    let gpu = &open();
    std::thread::scope(|scope| {
        for own in 1..=4 {
            scope.spawn(move || {
                let x = Tensor::full([50], f64::from(own)).to(gpu);
                (0..100).for_each(|n| assert_eq!((&x + n).sum().item(), f64::from(50 * (own + n))));
            });
        }
    });
}

#[test]
fn refusals_say_what_to_do_and_spoil_nothing() {
    let gpu = open();
    let x = Tensor::ones([4]).to(&gpu);
    let pending = &x * 3;
    let shader = |top: &str, size: u32| {
        let buffers = "@group(0) @binding(0) var<storage, read_write> out: array<f32>;";
        Shader::new(&format!(
            "{buffers} {top} @compute @workgroup_size({size}) fn main() {{ out[0] = 1; }}"
        ))
    };
    let (plain, two) =
        (shader("", 1), shader("@group(0) @binding(1) var<storage> x: array<f32>;", 1));
    let refusals = [
        (attempt(|| x.double()).map(drop), "convert with float()"),
        (attempt(|| Tensor::ones([1]).cast(DType::F64).to(&gpu)).map(drop), "no f64"),
        (attempt(|| &x + Tensor::ones([4])).map(drop), "a.to(b.device())"),
        (attempt(|| &x + Tensor::ones([4]).to(&open())).map(drop), "two devices"),
        (attempt(|| x.expand([1_i64 << 40, 4]).copy()).map(drop), "use smaller batches"),
        (attempt(|| plain.on([&x]).workgroups([70_000]).run()), "spread them over x and y"),
        (attempt(|| plain.on([&Tensor::ones([1])]).run()), "call step()"),
        (attempt(|| plain.on([&x, &x]).run()), "a tensor for each of [out], not 2"),
        (attempt(|| plain.on([&x.long()]).run()), "`out` holds f32, but its tensor is i64"),
        (attempt(|| plain.on([&x.copy().requires_grad()]).run()), "custom_op"),
        (attempt(|| plain.on([&x]).with("rows", 1).run()), "no uniform called \"rows\""),
        (attempt(|| plain.on([&Tensor::ones([0]).to(&gpu)]).run()), "at least 1"),
        (attempt(|| two.on([&x, &x.slice(2..)]).run()), "bound only once"),
        (attempt(|| two.on([&x, &Tensor::ones([1])]).run()), "`x` is on cpu"),
        (attempt(|| shader("", 4096).on([&x]).run()), "this GPU cannot do that"),
        (
            attempt(|| {
                shader("@group(99) @binding(0) var<uniform> n: u32;", 1).on([&x]).with("n", 1).run()
            }),
            "cannot do that",
        ),
    ];
    for (outcome, advice) in refusals {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
    assert_eq!(pending.to_vec::<f32>(), [3.0; 4]);
}
