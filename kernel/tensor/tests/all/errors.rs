//! How an error travels, and what it holds besides its words.

use std::panic::catch_unwind;

use stridewise_layout::deferring;
use stridewise_tensor::{Device, Error, ErrorKind, MemoryLimit, Tensor, attempt, run_op};

fn error_of<T>(work: impl FnOnce() -> T) -> Error {
    attempt(work).map(drop).unwrap_err()
}

#[test]
fn an_error_has_a_kind_an_op_and_shapes() {
    let x = Tensor::ones([2, 3]);
    let product = error_of(|| x.matmul(&Tensor::ones([4, 5])));
    assert_eq!((product.op(), product.shapes()), (Some("matmul"), &[vec![2, 3], vec![4, 5]][..]));
    let kinds = [
        (product, ErrorKind::Shape),
        (error_of(|| &x + Tensor::ones([2])), ErrorKind::Shape),
        (error_of(|| x.sum_over(2)), ErrorKind::Index),
        (error_of(|| x.index_select(0, &Tensor::from([2]))), ErrorKind::Index),
        (error_of(|| x.long().mean()), ErrorKind::DType),
        (error_of(|| &x + x.to(&Device::reference())), ErrorKind::Device),
        (error_of(|| x.t().view([6])), ErrorKind::NeedsCopy),
        (error_of(|| x.slice(0).expand([2, 3]).assign(&x)), ErrorKind::Overlap),
        (error_of(|| x.sum().backward()), ErrorKind::Gradient),
        (error_of(|| MemoryLimit::new(8).enforce(|| x.exp())), ErrorKind::Limit),
    ];
    for (error, kind) in kinds {
        assert_eq!(error.kind(), kind, "{error}");
    }
}

#[test]
fn a_race_holds_the_element_that_collides() {
    let x = Tensor::zeros([2, 2]);
    let error = error_of(|| x.add_(x.t()));
    let collision = error.collision().unwrap();
    assert_eq!(error.kind(), ErrorKind::Race);
    assert_ne!(collision.written, collision.other);
    assert_eq!(x.layout().offset_of(&collision.written), collision.offset);
    assert_eq!(x.t().layout().offset_of(&collision.other), collision.offset);
}

#[test]
fn an_attempt_ends_at_the_first_failure_and_leaves_no_trace() {
    let (x, mut has_gone_on) = (Tensor::ones([2]), false);
    let error = error_of(|| {
        assert!(attempt(|| x.view([5])).is_err());
        x.view([3]);
        has_gone_on = true;
    });
    assert!(error.headline().starts_with("view([3])") && !has_gone_on);
    assert_eq!(x.sum().item(), 2.0);
    assert!(catch_unwind(|| attempt(|| panic!("no op's"))).is_err());
    assert!(catch_unwind(|| Tensor::ones([2]).view([3])).is_err());
}

/// This is how errors travel in WebAssembly, which cannot unwind.
#[test]
fn without_unwinding_the_first_error_is_kept_and_nothing_more_is_written() {
    let (x, leaf) = (Tensor::ones([2, 2]), Tensor::ones([2, 2]).requires_grad());
    let outcome = deferring(|| {
        let loss = leaf.sum();
        let failed = x.view([3]);
        x.add_(1).assign(failed.matmul(&x).softmax(5).t());
        loss.backward();
        Ok(failed.to_vec::<f32>())
    });
    assert!(outcome.unwrap_err().headline().starts_with("view([3])"));
    assert_eq!(x, Tensor::ones([2, 2]));
    assert!(leaf.try_grad().is_err());
}

#[test]
fn a_composed_op_takes_the_blame_for_its_parts() {
    let x = Tensor::ones([2]);
    let error = error_of(|| run_op("outer", &[&x], || Ok((x.exp() + Tensor::ones([3])).sum())));
    assert_eq!((error.op(), error.kind()), (Some("outer"), ErrorKind::Shape));
}
