//! Every gradient against finite differences, and the traps that autograd engines fall into.

use stridewise_tensor::*;

/// Checks `function` on both backends, with its inputs as they are, permuted and sliced, and
/// broadcast. `gradcheck` makes the upstream gradient uneven.
#[track_caller]
fn check(shapes: &[&[usize]], function: impl Fn(&[Tensor]) -> Tensor) {
    let mut random = Generator::new(2);
    for device in [Device::reference(), Device::cpu()] {
        let mut draw = |shape: &[usize]| random.randn(shape).double().to(&device);
        let plain: Vec<_> = shapes.iter().map(|shape| draw(shape)).collect();
        gradcheck(&function, &plain).unwrap();

        let reversed = |shape: &[usize]| shape.iter().rev().copied().chain([2]).collect::<Vec<_>>();
        let stored: Vec<_> = shapes.iter().map(|shape| draw(&reversed(shape))).collect();
        let awkward = |x: &Tensor| x.permute((0..x.rank()).rev().collect::<Vec<_>>()).slice(1);
        gradcheck(|x| function(&x.iter().map(awkward).collect::<Vec<_>>()), &stored).unwrap();

        let narrowed =
            |shape: &[usize]| [&[1][..shape.len().min(1)], shape.get(1..).unwrap_or(&[])].concat();
        let narrow: Vec<_> = shapes.iter().map(|shape| draw(&narrowed(shape))).collect();
        let widened =
            |x: &[Tensor]| Vec::from_iter(x.iter().zip(shapes).map(|(x, shape)| x.expand(*shape)));
        gradcheck(|x| function(&widened(x)), &narrow).unwrap();
    }
}

#[test]
fn maps() {
    for &op in MapOp::ALL {
        let needs_positive = matches!(op, MapOp::Log | MapOp::Log1p | MapOp::Sqrt);
        check(&[&[2, 3]], |x| if needs_positive { x[0].exp() } else { x[0].clone() }.map(op));
    }
    let composed = [
        Tensor::copy,
        Tensor::reciprocal,
        Tensor::sign,
        Tensor::gelu,
        Tensor::gelu_tanh,
        Tensor::silu,
        Tensor::softplus,
    ];
    for function in composed {
        check(&[&[2, 3]], |x| function(&x[0]));
    }
    check(&[&[2, 3]], |x| x[0].leaky_relu(0.2) + x[0].clamp(-0.5, 0.5) + x[0].pow(3));
}

#[test]
fn zips_with_broadcasting() {
    let pairs: [[&[usize]; 2]; 4] =
        [[&[2, 3], &[2, 3]], [&[2, 1, 3], &[4, 1]], [&[], &[3]], [&[3], &[]]];
    for shapes in pairs {
        for &op in ZipOp::ALL {
            let base = |x: &Tensor| if op == ZipOp::Pow { x.exp() } else { x.clone() };
            check(&shapes, |x| base(&x[0]).zip(op, &x[1]) * &x[0]);
        }
        check(&shapes, |x| x[0].greater(&x[1]).if_else(&x[0], x[1].sin()));
    }
    check(&[&[3]], |x| 1.0 - 2 / (&x[0] * 3.0));
}

#[test]
fn views() {
    let shape: &[&[usize]] = &[&[2, 3, 4]];
    check(shape, |x| x[0].permute([1, -1, 0]));
    check(shape, |x| x[0].transpose(0, -1).contiguous());
    check(shape, |x| x[0].slice((1, (..).step(-2), 1..3)));
    check(shape, |x| x[0].unsqueeze(1).expand([2, 2, 3, -1, -1]));
    check(shape, |x| x[0].slice((.., ..1)).squeeze(1));
    check(shape, |x| x[0].view([2, 3, 2, 2]));
    check(shape, |x| x[0].movedim(0, -1).narrow(1, 1, 2).flatten(0, 1));
    check(shape, |x| x[0].diagonal(-1, 2, 1).slice(s![None, ..., ::-1]));
    check(shape, |x| x[0].copy().as_strided([3, 3], [1, 2], 1));
    check(shape, |x| x[0].split(3, -1).pop().unwrap() * &x[0].chunk::<2>(-1)[0]);
    check(shape, |x| x[0].unfold(-1, 3, 1).unfold(1, 1, 2));
    check(shape, |x| x[0].windows([2, 2]).iter().fold(x[0].sum(), |total, window| total * window));
    check(shape, |x| x[0].transpose(0, 1).reshape([-1, 6]));
    check(shape, |x| x[0].to(&Device::reference()).to(&Device::cpu()));
}

#[test]
fn reductions() {
    let shape: &[&[usize]] = &[&[2, 3, 4]];
    for function in [
        Tensor::sum,
        Tensor::mean,
        Tensor::max,
        Tensor::min,
        Tensor::prod,
        Tensor::var,
        Tensor::std,
        Tensor::norm,
    ] {
        check(shape, |x| function(&x[0]));
    }
    check(shape, |x| x[0].sum_over([0, 2]));
    check(shape, |x| x[0].mean_over(keepdim(1)));
    check(shape, |x| x[0].max_over(-1));
    check(shape, |x| x[0].min_over([1, 2]) + x[0].prod_over([-1, 1]));
    check(shape, |x| x[0].var_over(1, 0.0) * x[0].std_over(keepdim([1, 2]), 1.0).squeeze(1));
    check(shape, |x| x[0].cumsum(1).logsumexp([0, 2]));
    check(shape, |x| x[0].softmax(1));
    check(shape, |x| x[0].log_softmax(-1));
}

#[test]
fn matmuls() {
    let pairs: [[&[usize]; 2]; 6] = [
        [&[2, 3], &[3, 4]],
        [&[3], &[3, 4]],
        [&[2, 3], &[3]],
        [&[3], &[3]],
        [&[3], &[2, 3, 4]],
        [&[2, 1, 2, 3], &[3, 3, 2]],
    ];
    for shapes in pairs {
        check(&shapes, |x| x[0].matmul(&x[1]));
    }
    check(&[&[2, 3], &[4, 3]], |x| x[0].matmul(&x[1].t()));
}

#[test]
fn picks_with_repeats() {
    let on = |x: &Tensor, index: Tensor| index.to(x.device());
    check(&[&[2, 3]], |x| x[0].gather(1, &on(&x[0], Tensor::from([[2, 2], [0, 1]]))));
    check(&[&[3, 2]], |x| x[0].index_select(0, &on(&x[0], Tensor::from([2, 0, 2]))));
}

#[test]
fn placements() {
    let shapes: &[&[usize]] = &[&[2, 3], &[2, 3]];
    let index = |x: &Tensor, index: [[i64; 2]; 2]| Tensor::from(index).to(x.device());
    check(shapes, |x| x[0].scatter_add(1, &index(&x[0], [[2, 2], [0, 1]]), &x[1]));
    check(shapes, |x| x[0].scatter(1, &index(&x[0], [[2, 0], [0, 1]]), &x[1]));
    check(shapes, |x| Tensor::cat([&x[0], &x[1], &x[0]], -1));
    check(shapes, |x| Tensor::stack(x, 1).pad([2, -1, 0, 1], 5));
    check(shapes, |x| x[0].flip([0, 1]).repeat([2, 1, 1]) * x[1].repeat([1, 1]));
    check(shapes, |x| x[0].tril(1) * x[1].triu(0) + x[0].masked_fill(&x[1].less(0), 2));
}

#[test]
fn convolution_and_pooling() {
    for sliding in [Sliding::new(), Sliding::new().stride(2).padding(1), Sliding::new().dilation(2)]
    {
        check(&[&[2, 2, 5], &[3, 2, 2], &[3]], |x| x[0].conv1d(&x[1], Some(&x[2]), &sliding));
        check(&[&[2, 2, 5, 4], &[2, 2, 3, 2]], |x| x[0].conv2d(&x[1], None, &sliding));
        check(&[&[2, 5]], |x| x[0].max_pool1d(2, &sliding) * x[0].avg_pool1d(2, &sliding));
        check(&[&[2, 1, 5, 4]], |x| x[0].max_pool2d([3, 2], &sliding));
        check(&[&[2, 1, 5, 4]], |x| x[0].avg_pool2d([3, 2], &sliding));
    }
}

#[test]
fn writes() {
    let shapes: &[&[usize]] = &[&[3, 3], &[3]];
    let with = |write: fn(&Tensor, &Tensor)| {
        check(shapes, |x| {
            let y = &x[0] * 2;
            let (alias, earlier_view) = (y.clone(), y.slice(s![1:]).t());
            write(&y, &x[1]);
            alias * earlier_view.sum_over(1)
        })
    };
    with(|y, b| _ = y.add_(b).relu_().mul_(b).div_(3));
    with(|y, _| _ = y.mul_(y));
    with(|y, b| _ = y.slice(s![:, 0]).mul_(b));
    with(|y, _| _ = y.slice(s![:, 0]).sub_(y.slice(s![:, 2])));
    with(|y, b| y.diagonal(0, 0, 1).assign(b.sin()));
    with(|y, _| _ = y.t().slice(s![::2]).fill_(7));
    with(|y, b| y.slice(s![:2]).matmul_into(b, &y.slice(s![2, 1:])));
    with(|y, b| b.map_into(MapOp::Exp, &y.slice(-1)));
    check(shapes, |x| {
        let untracked = x[0].zeros_like();
        let column = untracked.slice(s![:, 1]);
        untracked.slice(0).assign(&x[1]);
        untracked.slice(s![1:]).add_(x[0].slice(s![:2]));
        untracked * column
    });
}

#[test]
fn a_product_with_zeros_has_a_gradient() {
    gradcheck(|x| x[0].prod_over(1), &[Tensor::from([[2.0, 0.0, 3.0], [0.0, 0.0, 5.0]]).double()])
        .unwrap();
}

#[test]
fn a_custom_op_is_trusted_and_so_can_be_caught() {
    let hypotenuse = |x: &[Tensor], factor: f64| {
        let length = |[a, b]: [&Tensor; 2]| (a * a + b * b).sqrt();
        Tensor::custom_op("hypot", [&x[0], &x[1]], length, move |gradient, sides, input| {
            gradient * sides[input] / length(sides) * factor
        })
    };
    check(&[&[2, 3], &[3]], |x| hypotenuse(x, 1.0));
    assert!(gradcheck(|x| hypotenuse(x, 2.0), &[Tensor::from(3.0), Tensor::from(4.0)]).is_err());
}

#[test]
fn a_scalar_value_agrees_with_finite_differences() {
    let function = |a: &Value, b: &Value| {
        let shared = (a * b - 0.5).tanh() / (2.0 + b.exp());
        (-&shared).sigmoid().log() * shared.pow(3.0) + (a - b).relu()
    };
    let (a, b) = (Value::new(0.7), Value::new(-1.3));
    let result = function(&a, &b);
    result.backward();
    result.backward();
    let at = |a, b| function(&Value::new(a), &Value::new(b)).data();
    let derivatives =
        [at(0.7 + 1e-6, -1.3) - at(0.7 - 1e-6, -1.3), at(0.7, -1.3 + 1e-6) - at(0.7, -1.3 - 1e-6)];
    for (value, derivative) in [a, b].iter().zip(derivatives) {
        assert!((value.grad() - 2.0 * derivative / 2e-6).abs() < 1e-7);
    }
}

#[test]
fn a_gradient_takes_its_leafs_type() {
    let narrow = Tensor::from([1.0, 2.0]).requires_grad();
    (narrow.cast(DType::F64) * Tensor::new(vec![3.0_f64, 5.0], [2])).sum().backward();
    assert_eq!((narrow.grad().dtype(), narrow.grad()), (DType::F32, Tensor::from([3.0, 5.0])));
}

#[test]
fn ties_share_the_gradient() {
    let x = Tensor::from([3.0, 3.0]).requires_grad();
    x.max().backward();
    assert_eq!(x.grad(), Tensor::from([0.5, 0.5]));
    x.zero_grad();
    x.maximum(3.0).sum().backward();
    assert_eq!(x.grad(), Tensor::from([0.5, 0.5]));
}

#[test]
fn two_leaves_never_share_one_gradient() {
    let [a, b] = [0, 1].map(|_| Tensor::zeros([2]).requires_grad());
    ((&a + &b) * 3.0).sum().backward();
    a.grad().assign(0);
    assert_eq!(b.grad(), Tensor::from([3.0, 3.0]));
}

#[test]
fn a_changed_input_stops_backward_and_leaves_no_partial_gradient() {
    let [mut x, bystander] = [0, 1].map(|_| Tensor::ones([2]).requires_grad());
    let total = (&x * &x + &bystander).sum();
    no_grad(|| x += 1.0);
    let error = total.try_backward(&Tensor::from(1.0)).unwrap_err();
    assert!(
        error.to_string().starts_with("backward through mul: a tensor of shape [2] was changed")
    );
    assert!(bystander.try_grad().is_err());
}

#[test]
fn a_chain_of_a_million_ops_needs_no_deep_stack() {
    let start = Tensor::from(0.0).requires_grad();
    let end = (0..500_000).fold(start.clone(), |total, _| (total + 1.0).mul_(1).clone());
    end.backward();
    assert_eq!((end.item(), start.grad().item()), (500_000.0, 1.0));

    let start = Value::new(0.0);
    let end = (0..1_000_000).fold(start.clone(), |total, _| total + 1.0);
    end.backward();
    assert_eq!((end.data(), start.grad()), (1e6, 1.0));
}

#[test]
fn recording_resumes_after_a_panic_inside_no_grad() {
    assert!(std::panic::catch_unwind(|| no_grad(|| Tensor::zeros([2]).view([3]))).is_err());
    assert!((Tensor::zeros([2]).requires_grad() * 2.0).is_tracked());
}

#[test]
fn threads_lose_no_gradient() {
    let [a, b] = [(); 2].map(|()| Tensor::ones([1]).requires_grad());
    std::thread::scope(|scope| {
        for [first, second] in [[&a, &b], [&b, &a], [&a, &b], [&b, &a]] {
            scope.spawn(move || (0..3000).for_each(|_| (first * 1.0 + second).sum().backward()));
        }
    });
    assert_eq!([a.grad().item(), b.grad().item()], [12_000.0; 2]);
}

#[test]
fn gradcheck_in_f32_passes_what_is_right_and_finds_what_is_wrong() {
    let weight = Generator::new(1).randn([8, 5]);
    let right: [&dyn Fn(&Tensor) -> Tensor; 7] = [
        &|x| x.matmul(&weight).relu(),
        &|x| x.double().float().exp(),
        &|x| (x * 20).sin(),
        &|x| (x + 100).pow(2).sum(),
        &|x| x.matmul(&weight).log_softmax(1).mean(),
        &|x| (x.abs() + 0.01).log(),
        &|x| x.max_over(1),
    ];
    for seed in 0..20 {
        let x = [Generator::new(seed).randn([6, 8])];
        for (number, function) in right.iter().enumerate() {
            gradcheck(|x| function(&x[0]), &x).unwrap_or_else(|error| panic!("{number}: {error}"));
            let too_steep = |x: &[Tensor]| {
                let y = function(&x[0]) * 100;
                &y + (&y - y.detach()) * 0.02
            };
            assert!(gradcheck(too_steep, &x).is_err(), "{number}, seed {seed}");
        }
    }
    gradcheck(|x| x[0].sqrt(), &[Tensor::from([1e-3, 1e7])]).unwrap();
}

#[test]
fn the_fused_ops_of_a_transformer() {
    check(&[&[2, 3, 4], &[4], &[4]], |x| {
        x[0].normalize_rows(true, [Some(&x[1]), Some(&x[2])], 0.01)
    });
    check(&[&[3, 4], &[4]], |x| x[0].normalize_rows(false, [Some(&x[1]), None], 0.01));
    check(&[&[2, 3, 4]], |x| rotary(&x[0], 3, 50.0));
    check(&[&[5]], |x| x[0].gelu() + x[0].gelu_tanh() * 2 + x[0].silu() * 3);
    check(&[&[2, 3]], |x| x[0].cross_entropy_of_rows(&Tensor::from([2, 0]).to(x[0].device())));
    check(&[&[2, 5]], |x| x[0].dropout_by_key(0.4, &Tensor::from([7]).to(x[0].device())));
}
