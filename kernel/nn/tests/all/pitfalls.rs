//! Mistakes that other tensor libraries have shipped, each on a small input.

use stridewise_nn::{Linear, Module, mse_loss};
use stridewise_tensor::{attempt, *};

fn on_each_device(test: impl Fn(&dyn Fn(Tensor) -> Tensor)) {
    for device in [Device::reference()].into_iter().chain(Device::every_cpu()) {
        test(&|x| x.to(&device));
    }
}

#[test]
fn contiguity_is_not_judged_by_the_last_stride() {
    let x = Tensor::arange(64).as_strided([2, 4, 8], [8, 16, 1], 0);
    assert_eq!((x.is_contiguous(), x.get([1, 2, 3])), (false, 43.0));
}

#[test]
fn an_axis_of_length_one_may_have_any_stride() {
    on_each_device(|on| {
        let x = on(Tensor::ones([2048])).as_strided([1, 2048], [16384, 1], 0);
        assert!(x.is_contiguous());
        assert_eq!(x.matmul(&x.t()).item(), 2048.0);
    });
}

#[test]
fn a_write_follows_the_destinations_strides() {
    on_each_device(|on| {
        let storage = on(Tensor::zeros([2, 3]));
        storage.t().add_(on(Tensor::from([[1, 2], [3, 4], [5, 6]])));
        assert_eq!(storage.to_vec::<i64>(), [1, 3, 5, 2, 4, 6]);
    });
}

#[test]
fn reshape_respects_a_transpose() {
    let x = Tensor::arange(9).view([3, 3]).t();
    assert_eq!(x.reshape([-1]).to_vec::<i64>(), [0, 3, 6, 1, 4, 7, 2, 5, 8]);
    assert!(attempt(|| x.view(vec![-1])).is_err());
}

#[test]
fn a_copy_starts_at_offset_zero() {
    let copy = Tensor::arange(6).view([2, 3]).narrow(1, 1, 2).contiguous();
    assert_eq!((copy.storage_offset(), copy.storage()), (0, Tensor::from([1, 2, 4, 5])));
}

#[test]
fn a_copy_of_an_odd_count_keeps_its_tail() {
    on_each_device(|on| {
        let copy = on(Tensor::arange(37 * 67).float()).view([37, 67]).t().contiguous();
        assert_eq!(
            copy.to_vec::<i64>(),
            Vec::from_iter((0..37 * 67).map(|at| at % 37 * 67 + at / 37))
        );
    });
}

#[test]
fn a_loss_does_not_broadcast() {
    let refusal = attempt(|| mse_loss(&Tensor::from([[1.0], [2.0]]), &Tensor::from([1.0, 2.0])));
    assert!(refusal.unwrap_err().to_string().contains("would broadcast to [2, 2]"));
}

#[test]
fn backward_goes_in_order_and_a_second_adds_as_much_again() {
    let a = Tensor::from(1.0).requires_grad();
    let b = &a + &a;
    let c = &b + &b;
    for total in [4.0, 8.0] {
        c.backward();
        assert_eq!(a.grad().item(), total);
    }
}

#[test]
fn ties_share_the_gradient() {
    let x = Tensor::from([3.0, 3.0]).requires_grad();
    x.max_over(0).backward();
    assert_eq!(x.grad(), Tensor::from([0.5, 0.5]));
}

#[test]
fn softmax_has_the_gradient_of_its_composition() {
    on_each_device(|on| {
        let gradient = |softmax: fn(&Tensor) -> Tensor| {
            let x = on(Generator::new(1).randn([3, 5])).requires_grad();
            softmax(&x).try_backward(&on(Generator::new(2).randn([3, 5]))).unwrap();
            x.grad()
        };
        assert!(
            gradient(|x| x.softmax(1))
                .allclose(&gradient(|x| x.exp() / x.exp().sum_over(keepdim(1))), 1e-5)
        );
    });
}

#[test]
fn graphs_are_freed_without_backward() {
    let (layer, x) = (Linear::new(8, 8), Tensor::ones([8, 8]));
    // There is room for a few passes, so keeping even one tensor of each would soon fail.
    let losses = MemoryLimit::new(8192).enforce(|| {
        let pass = |_| mse_loss(&layer.forward(&x).exp().relu_().mul_(&x).tanh(), &x);
        (0..10_000).map(pass).filter(Tensor::is_tracked).count()
    });
    assert_eq!(losses, 10_000);
}

#[test]
fn choosing_keeps_the_sign_of_a_zero() {
    on_each_device(|on| {
        let mask = on(Tensor::from([true, false]));
        let infinities = |yes: f64, no: f64| mask.if_else(yes, no).pow(-1).to_vec::<f32>();
        assert_eq!(infinities(-0.0, 0.0), [f32::NEG_INFINITY, f32::INFINITY]);
        assert_eq!(infinities(0.0, -0.0), [f32::INFINITY, f32::NEG_INFINITY]);
    });
}

#[test]
fn a_long_sum_does_not_stall() {
    on_each_device(|on| {
        // A running total in f32 is off by 4% here.
        let tenths = on(Tensor::full([1], 0.1)).expand([4_000_000]);
        assert!((tenths.mean().item() - 0.1).abs() < 1e-5);
    });
}

#[test]
fn an_f64_that_nobody_asked_for_is_explained() {
    let refusal = attempt(|| Tensor::new(vec![1.0], [1]).matmul(&Tensor::from([1.0]))).unwrap_err();
    assert!(refusal.to_string().contains("Tensor::new(vec![1.0], ..)"), "{refusal}");
}
