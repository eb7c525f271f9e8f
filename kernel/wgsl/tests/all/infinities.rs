//! A GPU may assume that no operand is infinite or NaN. On this device, such an operand is an error.

use stridewise_tensor::{MapOp, Sliding, Tensor, ZipOp};
use stridewise_wgsl::Stepper;

const SPECIAL: [f32; 11] =
    [f32::NEG_INFINITY, -3.0, -1.0, -0.5, -0.0, 0.0, 0.5, 1.0, 21.0, f32::INFINITY, f32::NAN];

fn assert_follows_the_cpu(
    name: &str,
    inputs: [&Tensor; 2],
    op: impl Fn(&Tensor, &Tensor) -> Tensor,
) {
    let there = inputs.map(|x| x.to(&DEVICE.with(Clone::clone)));
    let (found, expected) = (op(&there[0], &there[1]), op(inputs[0], inputs[1]));
    for (found, expected) in found.to_vec::<f32>().into_iter().zip(expected.to_vec::<f32>()) {
        let is_close =
            expected.is_finite() && (found - expected).abs() <= 1e-5 * (1.0 + expected.abs());
        assert!(
            is_close || found == expected || (found.is_nan() && expected.is_nan()),
            "{name}: {found}, {expected}"
        );
    }
}

thread_local!(static DEVICE: stridewise_tensor::Device = Stepper::strict_device());

#[test]
fn elementwise_ops_tell_them_by_their_bits() {
    let x = Tensor::from(SPECIAL);
    for &op in MapOp::ALL {
        assert_follows_the_cpu(op.name(), [&x, &x], |x, _| x.map(op));
    }
    for &op in ZipOp::ALL {
        assert_follows_the_cpu(op.name(), [&x, &x.unsqueeze(1)], |a, b| a.zip(op, b));
    }
    assert_follows_the_cpu("cast", [&x, &x], |x, _| x.long());
}

#[test]
fn so_do_masks_softmax_and_maxima() {
    let scores = Tensor::arange(36).float().sin().view([6, 6]);
    let mask = Tensor::ones([6, 6]).triu(1).bool();
    let ops: [fn(&Tensor) -> Tensor; 7] = [
        |x| x.softmax(1),
        |x| x.log_softmax(0),
        |x| x.max_over(1),
        |x| x.min_over(0),
        |x| x.logsumexp(1),
        |x| x.argmax(1),
        |x| x.unsqueeze(0).max_pool2d(2, &Sliding::new().padding(1)),
    ];
    for (number, op) in ops.iter().enumerate() {
        assert_follows_the_cpu(&number.to_string(), [&scores, &mask], |scores, mask| {
            op(&(scores.masked_fill(mask, f32::NEG_INFINITY) + 1))
        });
    }
}
