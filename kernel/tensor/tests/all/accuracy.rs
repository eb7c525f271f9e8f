//! Speed must not cost accuracy. The oracle is the standard library, in `f64`.

use stridewise_tensor::{Axes, Device, MapOp, Tensor};

/// Floats of every sign and size, many from where the curves bend, and the special ones.
fn floats() -> Vec<f32> {
    let everywhere = (0..=u32::MAX).step_by(20_011).map(f32::from_bits);
    let near = (-110_000..110_000).map(|step| step as f32 / 1000.0);
    let around_one = (-5000..5000).map(|step| 1.0 + step as f32 * f32::EPSILON);
    let special = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN_POSITIVE, 1e-45];
    everywhere.chain(near).chain(around_one).chain(special).collect()
}

#[test]
fn curves_are_within_four_units_in_the_last_place() {
    type Oracle = fn(f64) -> f64;
    let curves: [(MapOp, Oracle); 5] = [
        (MapOp::Erf, libm::erf),
        (MapOp::Exp, f64::exp),
        (MapOp::Log, f64::ln),
        (MapOp::Tanh, f64::tanh),
        // Like PyTorch's, it gives 0 once e⁻ˣ overflows.
        (MapOp::Sigmoid, |x| 1.0 / (1.0 + f64::from((-x).exp() as f32))),
    ];
    let inputs = floats();
    for device in Device::every_cpu() {
        let x = Tensor::new(inputs.clone(), inputs.len()).to(&device);
        for (op, oracle) in curves {
            for (&input, actual) in inputs.iter().zip(x.map(op).to_vec::<f32>()) {
                let expected = oracle(input.into()) as f32;
                let is_close = match expected {
                    _ if expected.is_nan() => actual.is_nan(),
                    _ if expected.is_infinite() => actual == expected,
                    _ => actual.to_bits().abs_diff(expected.to_bits()) <= 4,
                };
                assert!(
                    is_close,
                    "{op:?}({input:e}) on {device:?} is {actual:e}, not {expected:e}"
                );
            }
        }
    }
}

/// Added one by one, five million tenths come out several percent off.
#[test]
fn long_sums_stay_accurate_along_any_axis() {
    let count = 5_000_000;
    let tenths = Tensor::full([count, 2], 0.1);
    let sums = [
        tenths.sum_over(0),
        tenths.view([2, count]).sum_over(1),
        tenths.slice((.., 0)).sum_over(Axes::ALL),
        tenths.view([count / 5, 2, 5]).sum_over([0, 2]),
        Tensor::from(0.1).expand([count]).sum(),
        tenths.view([2, count]).matmul(&Tensor::ones([count])),
    ];
    for (number, sum) in sums.iter().enumerate() {
        let expected = Tensor::full(sum.shape(), f64::from(0.1_f32) * count as f64);
        assert!(sum.allclose(&expected, 2e-5), "sum {number} is {sum}");
    }
}
