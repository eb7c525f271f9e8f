//! The backend suite in the stepper, where any finding fails a test. Under the second device's
//! limits, operands are cut into pieces and rows of workgroups are folded. The first has subgroups
//! and cooperative matrices, and the second has neither.

#[path = "../../../tensor/tests/suite/mod.rs"]
mod suite;

use stridewise_tensor::{DType, Device, Generator, Tensor};
use stridewise_wgsl::{Limits, Stepper};

fn devices() -> Vec<Device> {
    let mut small = Limits::default();
    (small.window_words, small.alignment_words, small.workgroups) = (600, 8, 7);
    let mut rich = Limits::default();
    (rich.subgroup_size, rich.matrix_side) = (32, 16);
    vec![Stepper::device_within(rich), Stepper::device_within(small)]
}

fn subject() -> suite::Subject {
    thread_local!(static DEVICES: Vec<Device> = devices());
    suite::Subject { devices: DEVICES.with(Vec::clone), widest: DType::F32, slack: 1e-5, cases: 60 }
}

#[test]
fn teams_agree_in_subgroups_of_every_size() {
    let x = Generator::new(1).randn([5, 300]);
    let results = |x: &Tensor| {
        [
            x.sum(),
            x.max_over(0),
            x.sum_over(1),
            x.softmax(1),
            x.softmax(0),
            x.slice((.., ..3)).softmax(1),
        ]
    };
    for size in [4, 8, 64, 128] {
        let mut limits = Limits::default();
        limits.subgroup_size = size;
        for (found, expected) in
            results(&x.to(&Stepper::device_within(limits))).iter().zip(results(&x))
        {
            assert!(found.allclose(&expected, 1e-4), "{size}");
        }
    }
}
