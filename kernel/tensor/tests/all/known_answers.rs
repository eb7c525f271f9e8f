//! Answers worked out by hand or known from PyTorch, and the wording of errors and printing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use stridewise_tensor::{DType, Device, Generator, Sliding, Tensor, no_grad};

fn matrix() -> Tensor {
    Tensor::arange(6).float().view([2, 3])
}

#[test]
fn elementwise_values() {
    let x = Tensor::from([0.25, 1.0]);
    let cases = [
        (x.exp(), [1.284_025, std::f64::consts::E]),
        (x.log(), [-1.386_294, 0.0]),
        (x.sqrt(), [0.5, 1.0]),
        (x.tanh(), [0.244_919, 0.761_594]),
        (x.sigmoid(), [0.562_177, 0.731_059]),
        (x.softmax(0), [0.320_821, 0.679_179]),
        ((&x - 0.5).relu(), [0.0, 0.5]),
        (1 / &x + 2.0 * -&x, [3.5, -1.0]),
        (x.greater(0.25) + x.less(0.25), [0.0, 1.0]),
    ];
    for (actual, expected) in cases {
        assert!(actual.allclose(&Tensor::from(expected), 1e-6), "{actual} is not {expected:?}");
    }
}

#[test]
fn products_and_reductions() {
    let x = matrix();
    assert_eq!(x.matmul(&x.t()), Tensor::from([[5, 14], [14, 50]]));
    assert_eq!(x.mean_over(0), Tensor::from([1.5, 2.5, 3.5]));
    assert_eq!((-&x - 1).max_over(1), Tensor::from([-1, -4]));
    assert_eq!(Tensor::zeros([0, 2]).sum_over(0), Tensor::zeros([2]));
    assert_eq!(Tensor::zeros([2, 0]).matmul(&Tensor::zeros([0, 2])), Tensor::zeros([2, 2]));
}

#[test]
fn a_long_sum_does_not_stall_at_two_to_the_24th() {
    assert_eq!(Tensor::ones([1]).expand([40_000_000]).sum().item(), 40_000_000.0);
}

#[test]
fn convolution_is_its_definition() {
    let mut random = Generator::new(1);
    let (x, weight, bias) =
        (random.randn([2, 3, 6, 5]), random.randn([4, 3, 3, 2]), random.randn([4]));
    let out = x.conv2d(
        &weight,
        Some(&bias),
        &Sliding::new().stride([2, 1]).padding([1, 0]).dilation([1, 2]),
    );
    assert_eq!(out.shape(), [2, 4, 3, 3]);
    for at in stridewise_layout::indices(out.shape()) {
        let term = |tap: &[usize]| {
            let row = (2 * at[2] + tap[1]).checked_sub(1).filter(|&row| row < 6)?;
            Some(
                x.get([at[0], tap[0], row, at[3] + 2 * tap[2]])
                    * weight.get([at[1], tap[0], tap[1], tap[2]]),
            )
        };
        let total: f64 = stridewise_layout::indices(&[3, 3, 2]).filter_map(|tap| term(&tap)).sum();
        assert!((out.get(&at[..]) - total - bias.get(at[1])).abs() < 1e-4);
    }
}

#[test]
fn integers_divide_as_in_python() {
    let (a, b) = (Tensor::from([7, -7, 7, -7]), Tensor::from([2, 2, -2, -2]));
    for (a, b) in [(a.float(), b.float()), (a, b)] {
        assert_eq!(a.floor_divide(&b), Tensor::from([3, -4, -4, 3]));
        assert_eq!(a % b, Tensor::from([1, 1, -1, -1]));
    }
    assert_eq!(Tensor::from(3).pow(39).to_vec::<i64>(), [3_i64.pow(39)]);
}

#[test]
fn nan_spreads() {
    let x = Tensor::from([1.0, f64::NAN, 7.0]);
    assert!(x.max().item().is_nan() && x.relu().get(1).is_nan() && x.maximum(9).get(1).is_nan());
    assert_eq!(x.argmax(0).item(), 1.0);
}

#[test]
fn types_promote_as_in_pytorch() {
    let (integers, double) = (Tensor::arange(2), Tensor::from(1.0).cast(DType::F64));
    assert_eq!((&integers * 2).dtype(), DType::I64);
    assert_eq!((&integers / 2).dtype(), DType::F32);
    assert_eq!((&integers + &double).dtype(), DType::F64);
    assert_eq!((integers.float() + &double).dtype(), DType::F32);
    assert_eq!(integers.equal(0).sum().dtype(), DType::I64);
    assert_eq!((Tensor::from([1_i64 << 60]) + 1).to_vec::<i64>(), [(1 << 60) + 1]);
}

#[test]
fn an_elementwise_result_keeps_its_inputs_order_in_memory() {
    assert_eq!((matrix().t() + 1.0).strides(), [1, 3]);
    assert_eq!((Tensor::zeros([3, 2]) + matrix().t()).strides(), [2, 1]);
}

#[test]
fn opposite_writes_on_two_threads_do_not_deadlock() {
    let (a, b) = (Tensor::ones([64]), Tensor::ones([64]));
    std::thread::scope(|scope| {
        scope.spawn(|| (0..5000).for_each(|_| a.assign(&b)));
        scope.spawn(|| (0..5000).for_each(|_| b.assign(&a)));
    });
    assert_eq!((a + b).sum().item(), 128.0);
}

#[test]
fn random_numbers_have_the_right_moments() {
    let mut random = Generator::new(4);
    for (sample, mean, square) in
        [(random.rand([100_000]), 0.5, 1.0 / 3.0), (random.randn([100_000]), 0.0, 1.0)]
    {
        assert!((sample.mean().item() - mean).abs() < 0.015);
        assert!(((&sample * &sample).mean().item() - square).abs() < 0.015);
    }
    let mut shuffled: Vec<i64> = random.randperm(50).to_vec();
    assert!(!shuffled.is_sorted());
    shuffled.sort();
    assert_eq!(shuffled, (0..50).collect::<Vec<_>>());
}

#[test]
fn printing() {
    let tensors = [
        Tensor::from(0.5).requires_grad().exp(),
        matrix().t(),
        Tensor::arange(8).view([2, 2, 2]) - 3,
        Tensor::from([1e-5, f64::NAN]),
        Tensor::arange(2).equal(1),
        Tensor::zeros([0, 3]),
        Tensor::arange(10_000).view([100, 100]).t(),
    ];
    insta::assert_snapshot!(tensors.map(|tensor| format!("{tensor:?}\n")).join("\n"));
}

#[test]
fn mistakes_are_explained() {
    let (x, tracked) = (matrix(), matrix().requires_grad());
    let mistakes: [&dyn Fn(); 36] = [
        &|| drop(x.t().view([6])),
        &|| drop(&x + Tensor::ones([2])),
        &|| drop(x.matmul(&x)),
        &|| drop(x.sum_over(2)),
        &|| drop(&x + x.to(&Device::reference())),
        &|| drop(x.index_select(0, &Tensor::from([2]))),
        &|| drop(x.as_strided([4], [2], 0)),
        &|| drop(Tensor::new(vec![1_i64, 2], [3])),
        &|| drop(Tensor::zeros([1 << 30, 1 << 30])),
        &|| drop(Tensor::arange(2).requires_grad()),
        &|| drop(tracked.exp().grad()),
        &|| _ = x.item(),
        &|| _ = x.get([0, 3]),
        &|| x.sum().backward(),
        &|| tracked.backward(),
        &|| tracked.assign(0),
        &|| x.slice(0).expand([2, 3]).assign(0),
        &|| x.slice(0).assign(&x),
        &|| _ = x.view([6]).slice(1..).add_(x.view([6]).slice(..5)),
        &|| x.slice((.., ..2)).matmul_into(&Tensor::eye(2), &x.slice((.., 1..))),
        &|| _ = no_grad(|| tracked.exp().requires_grad().slice(0)).add_(tracked.sum()),
        &|| drop(x.matmul(&x.t().double())),
        &|| drop(Tensor::arange(2).mean()),
        &|| drop(1 - x.equal(0)),
        &|| drop(&x & &x),
        &|| drop(Tensor::arange(2) % 0),
        &|| drop(x.narrow(1, 1, 3)),
        &|| drop(Tensor::cat([&x, &x.t()], 0)),
        &|| drop(Tensor::stack([&x, &x.t()], 0)),
        &|| drop(x.scatter(1, &Tensor::from([[0, 0]]), &x)),
        &|| drop(x.conv1d(&Tensor::zeros([1, 3, 2]), None, &Sliding::new())),
        &|| drop(x.conv1d(&Tensor::zeros([1, 2, 4]), None, &Sliding::new())),
        &|| drop(x.conv2d(&Tensor::zeros([1, 1, 2, 2]), None, &Sliding::new())),
        &|| drop(x.max_pool1d(2, &Sliding::new().stride(0))),
        &|| drop(x.max_pool1d(2, &Sliding::new().padding(2))),
        &|| std::ops::DivAssign::div_assign(&mut Tensor::arange(2), 2),
    ];
    let message = |mistake| {
        let payload = catch_unwind(AssertUnwindSafe(mistake)).expect_err("it should be refused");
        format!("{}\n", payload.downcast::<String>().unwrap())
    };
    insta::assert_snapshot!(mistakes.map(message).join("\n"));
    assert_eq!(x, matrix(), "a refused write changes nothing");
}

/// The first two of the answers that Philox's authors publish with Random123.
#[test]
fn philox_gives_its_published_words() {
    use stridewise_tensor::backend::philox;
    assert_eq!(philox([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    assert_eq!(
        philox([u32::MAX; 4], [u32::MAX; 2]),
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]
    );
}
