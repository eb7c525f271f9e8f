//! A write is refused exactly when some order of the loop would change its result, and a refused
//! one changes nothing.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stridewise_layout::indices;
use stridewise_tensor::{attempt, *};

const SLOTS: usize = 40;

fn views(shape: [usize; 2]) -> impl Strategy<Value = Strided> {
    ([-3_i64..7, -3..7], 12_i64..16)
        .prop_map(move |(strides, start)| Strided::new(&shape, &strides, start).unwrap())
}

fn storage() -> Tensor {
    Tensor::arange(SLOTS).float() + 1
}

fn has_overlap(layout: &Strided) -> bool {
    std::collections::BTreeSet::from_iter(layout.offsets()).len() as u64 != layout.count()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_elementwise_write(to in views([2, 3]), from in prop_oneof![views([2, 3]), views([1, 3])], form in 0..3) {
        let (all, before) = (storage(), storage().to_vec::<f32>());
        let [out, x] = [&to, &from].map(|layout| all.as_layout(layout.clone()));
        let outcome = match form {
            0 => attempt(|| out.assign(&x)),
            1 => out.try_zip_assign(ZipOp::Mul, &x),
            _ => attempt(|| x.zip_into(ZipOp::Add, Tensor::ones([2, 3]), &out)),
        };
        let from = from.broadcast_to(&[2, 3]).unwrap();
        let races = |i: &[usize]| indices(&[2, 3]).any(|j| i != &j[..] && to.offset_of(i) == from.offset_of(&j));
        let is_sound = !has_overlap(&to) && !indices(&[2, 3]).any(|i| races(&i));
        prop_assert_eq!(outcome.is_ok(), is_sound);

        let mut expected = before.clone();
        for (to, from) in to.offsets().zip(from.offsets()).filter(|_| is_sound) {
            let (old, read) = (before[to as usize], before[from as usize]);
            expected[to as usize] = [read, old * read, read + 1.0][form as usize];
        }
        prop_assert_eq!(all.to_vec::<f32>(), expected);
    }

    #[test]
    fn a_write_that_reads_many_elements(to in views([2, 2]), from in views([2, 3]), form in 0..3) {
        let all = storage();
        let [out, x] = [&to, &from].map(|layout| all.as_layout(layout.clone()));
        let (factor, filters) = (Tensor::arange(6).float().view([3, 2]), Tensor::ones([2, 2, 2]));
        let (result, outcome) = match form {
            0 => (x.matmul(&factor), attempt(|| x.matmul_into(&factor, &out))),
            1 => (x.conv1d(&filters, None, &Sliding::new()), attempt(|| x.conv_into(&filters, None, &Sliding::new(), &out))),
            _ => (x.unfold(1, 2, 1).sum_over(2), attempt(|| x.unfold(1, 2, 1).reduce_into(ReduceOp::Sum, 2, &out))),
        };
        let is_sound = !has_overlap(&to) && to.offsets().all(|slot| from.offsets().all(|read| read != slot));
        prop_assert_eq!(outcome.is_ok(), is_sound);
        let is_as_expected = if is_sound { out == result } else { all == storage() };
        prop_assert!(is_as_expected);
    }
}

#[test]
fn an_output_of_the_callers_needs_no_other_memory() {
    let (a, out, totals) = (
        Tensor::arange(4).float().view([2, 2]),
        Tensor::ones([3, 2]).slice(1..),
        Tensor::ones([2]),
    );
    // There is room for a scalar, and for nothing else.
    MemoryLimit::new(16).enforce(|| {
        let _taken = Tensor::from_fn([3], |_| 0_f32);
        a.matmul_into(&a, &out);
        out.add_(a.t()).mul_(2);
        out.reduce_into(ReduceOp::Sum, 0, &totals);
        a.map_into(MapOp::Neg, &out);
    });
    assert_eq!((totals, out), (Tensor::from([18, 38]), -a));
}

#[test]
fn windows_that_overlap_can_be_filled() {
    let x = Tensor::zeros([6]);
    x.slice(1..5).unfold(0, 3, 1).fill_(2);
    assert_eq!(x, Tensor::from([0, 2, 2, 2, 2, 0]));
}
