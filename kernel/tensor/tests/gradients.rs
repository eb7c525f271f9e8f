//! Every gradient against finite differences, and the traps that autograd engines fall into.

use stridewise_tensor::backend::ZipOp;
use stridewise_tensor::{DType, Device, Generator, Step, Tensor, gradcheck, keepdim, no_grad};

/// Checks `function` on both backends, with its inputs as they are and as awkward views.
#[track_caller]
fn check(shapes: &[&[usize]], function: impl Fn(&[Tensor]) -> Tensor) {
    let mut random = Generator::new(2);
    for device in [Device::reference(), Device::cpu()] {
        let mut draw = |shape: &[usize]| random.randn(shape).to(&device);
        let plain: Vec<_> = shapes.iter().map(|shape| draw(shape)).collect();
        gradcheck(&function, &plain).unwrap();

        let reversed = |shape: &[usize]| shape.iter().rev().copied().chain([2]).collect::<Vec<_>>();
        let stored: Vec<_> = shapes.iter().map(|shape| draw(&reversed(shape))).collect();
        let awkward = |x: &Tensor| x.permute((0..x.rank()).rev().collect::<Vec<_>>()).slice(1);
        gradcheck(|x| function(&x.iter().map(awkward).collect::<Vec<_>>()), &stored).unwrap();
    }
}

#[test]
fn maps() {
    for function in [Tensor::relu, Tensor::exp, Tensor::tanh, Tensor::sigmoid, Tensor::copy] {
        check(&[&[2, 3]], |x| function(&x[0]));
    }
    check(&[&[2, 3]], |x| -&x[0]);
    check(&[&[2, 3]], |x| (&x[0] * &x[0] + 0.5).log());
    check(&[&[2, 3]], |x| (&x[0] * &x[0] + 0.5).sqrt());
}

#[test]
fn zips_with_broadcasting() {
    let pairs: [[&[usize]; 2]; 4] =
        [[&[2, 3], &[2, 3]], [&[2, 1, 3], &[4, 1]], [&[], &[3]], [&[3], &[]]];
    for shapes in pairs {
        for op in [ZipOp::Add, ZipOp::Sub, ZipOp::Mul, ZipOp::Div, ZipOp::Maximum, ZipOp::Gate] {
            check(&shapes, |x| x[0].try_zip(op, &x[1]).unwrap());
        }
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
    check(shape, |x| x[0].unfold(-1, 3, 1).unfold(1, 1, 2));
    check(shape, |x| x[0].windows([2, 2]).iter().fold(x[0].sum(), |total, window| total * window));
    check(shape, |x| x[0].transpose(0, 1).reshape([-1, 6]));
    check(shape, |x| x[0].to(&Device::reference()).to(&Device::cpu()));
}

#[test]
fn reductions() {
    let shape: &[&[usize]] = &[&[2, 3, 4]];
    for function in [Tensor::sum, Tensor::mean, Tensor::max] {
        check(shape, |x| function(&x[0]));
    }
    check(shape, |x| x[0].sum_over([0, 2]));
    check(shape, |x| x[0].mean_over(keepdim(1)));
    check(shape, |x| x[0].max_over(-1));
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
fn a_gradient_takes_its_leafs_type() {
    let narrow = Tensor::from([1.0, 2.0]).requires_grad();
    (narrow.cast(DType::F64) * Tensor::new(vec![3.0_f64, 5.0], [2])).sum().backward();
    assert_eq!((narrow.grad().dtype(), narrow.grad()), (DType::F32, Tensor::from([3.0, 5.0])));
}

#[test]
fn a_second_backward_adds_exactly_as_much_again() {
    let a = Tensor::from(1.0).requires_grad();
    let b = &a + &a;
    let c = &b + &b;
    c.backward();
    c.backward();
    assert_eq!(a.grad().item(), 8.0);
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
fn a_long_chain_needs_no_deep_stack() {
    let start = Tensor::from(0.0).requires_grad();
    let end = (0..200_000).fold(start.clone(), |total, _| total + 1.0);
    end.backward();
    assert_eq!((end.item(), start.grad().item()), (200_000.0, 1.0));
}

#[test]
fn recording_resumes_after_a_panic_inside_no_grad() {
    assert!(std::panic::catch_unwind(|| no_grad(|| Tensor::zeros([2]).view([3]))).is_err());
    assert!((Tensor::zeros([2]).requires_grad() * 2.0).is_tracked());
}
