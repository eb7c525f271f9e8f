//! Slices of storage, ops with a backward of their own, and checkpoints.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use stridewise_tensor::{Tensor, allocations, attempt, checkpoint, gradcheck, no_grad};

#[test]
fn a_slice_is_the_storage_itself() {
    let x = Tensor::arange(6).view([2, 3]);
    let before = allocations();
    x.slice(1).with_slice_mut(|row: &mut [i64]| row.reverse());
    assert_eq!(allocations(), before);
    assert_eq!(x, Tensor::from([[0, 1, 2], [5, 4, 3]]));
}

#[test]
fn a_borrow_that_cannot_work_is_an_error_and_no_deadlock() {
    let x = Tensor::ones([2, 2]);
    let says = |work: &dyn Fn(), words: &str| {
        let message = attempt(work).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    };
    says(&|| x.with_slice(|_: &[i64]| ()), "no slice of i64");
    says(&|| x.t().with_slice(|_: &[f32]| ()), "contiguous()");
    says(&|| x.with_slice(|_: &[f32]| _ = x.add_(1)), "borrowed as a slice");
    says(&|| x.with_slice_mut(|_: &mut [f32]| _ = x.sum()), "borrowed as a slice");
    says(&|| x.requires_grad().with_slice_mut(|_: &mut [f32]| ()), "no_grad");
    assert_eq!(x.add_(1).sum().item(), 8.0);
}

#[test]
fn a_write_through_a_slice_stops_a_backward_that_needs_the_old_values() {
    let x = Tensor::ones([2]).requires_grad();
    let y = (&x * &x).sum();
    no_grad(|| x.with_slice_mut(|all: &mut [f32]| all[0] = 5.0));
    assert!(attempt(|| y.backward()).is_err());
}

#[test]
fn one_backward_serves_all_inputs() {
    let calls = Arc::new(AtomicUsize::new(0));
    let hypot = |x: &[Tensor]| {
        let calls = calls.clone();
        let forward = |[a, b]: [&Tensor; 2]| {
            let length = (a * a + b * b).sqrt();
            (length.clone(), [a.clone(), b.clone(), length])
        };
        Tensor::custom_function("hypot", [&x[0], &x[1]], forward, move |g, [a, b, length]| {
            calls.fetch_add(1, Ordering::Relaxed);
            [a, b].map(|side| Some(g * side / length))
        })
    };
    let inputs = [Tensor::from([3.0, -1.0]), Tensor::from([4.0])];
    hypot(&inputs.each_ref().map(Tensor::requires_grad)).sum().backward();
    assert_eq!(calls.load(Ordering::Relaxed), 1);
    gradcheck(hypot, &inputs).unwrap();
}

#[test]
fn a_checkpoint_has_the_gradients_of_its_function() {
    let nested = |x: &[Tensor]| {
        let inner = |[a, b]: [&Tensor; 2]| checkpoint(|[a]| a.tanh(), [&(a * b)]).sin() * a;
        checkpoint(inner, [&x[0], &x[1]]) + &x[1]
    };
    gradcheck(nested, &[Tensor::from([0.3, -1.0]).double(), Tensor::from([0.7]).double()]).unwrap();
}

#[test]
fn a_checkpoint_draws_the_same_numbers_again_and_notices_a_changed_weight() {
    let (x, weight) = (Tensor::ones([50]).requires_grad(), Tensor::from(1.0).requires_grad());
    let captured = weight.clone();
    let y = checkpoint(move |[x]| x * &captured * Tensor::rand([50]), [&x]);
    y.sum().backward();
    let first = x.grad();
    assert!((weight.grad().item() - first.sum().item()).abs() < 1e-4);
    x.zero_grad();
    y.sum().backward();
    assert_eq!(x.grad(), first);
    no_grad(|| weight.add_(1));
    assert!(attempt(|| y.sum().backward()).is_err());
}
