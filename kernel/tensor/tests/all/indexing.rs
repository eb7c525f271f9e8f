//! Masks and lists of positions, against plain loops.

use stridewise_tensor::{Device, ErrorKind, Tensor, attempt, gradcheck};

#[test]
fn a_mask_picks_in_index_order_whatever_the_strides() {
    for device in [Device::cpu(), Device::reference()] {
        let x = Tensor::arange(12).view([3, 4]).t().to(&device);
        let expected = Vec::from_iter(x.to_vec::<i64>().into_iter().filter(|value| value % 5 < 2));
        assert_eq!(x.index(&(&x % 5).less(2)).to_vec::<i64>(), expected);
    }
}

#[test]
fn lists_of_positions_go_in_step_and_move_to_the_front_when_apart() {
    let x = Tensor::arange(24).view([2, 3, 4]);
    let (first, last) = ([1, 0, 1], [-1, 2, 0]);
    let picked = x.index((&Tensor::from(first), .., &Tensor::from(last)));
    assert_eq!(picked.shape(), [3, 3]);
    for (pick, middle) in (0..3).flat_map(|pick| (0..3).map(move |middle| (pick, middle))) {
        assert_eq!(picked.get([pick as i64, middle]), x.get([first[pick], middle, last[pick]]));
    }
}

#[test]
fn gradients_pass_through_reads_and_writes() {
    let (x, rows) = (Tensor::randn([3, 2]).double(), Tensor::from([2, 0, 2]));
    gradcheck(|x| x[0].index(&rows), std::slice::from_ref(&x)).unwrap();
    let write = |x: &[Tensor]| x[0].copy().index_put_(&Tensor::from([2, 0]), &x[1]).clone();
    gradcheck(write, &[x, Tensor::randn([2, 2]).double()]).unwrap();
}

#[test]
fn two_values_for_one_element_are_refused_and_nothing_is_written() {
    let x = Tensor::zeros([3]);
    let outcome = attempt(|| x.index_put_(&Tensor::from([1, 1]), Tensor::from([5.0, 6.0])));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Race);
    assert_eq!(x, Tensor::zeros([3]));
}
