use judge::*;

use super::answer;

fn rows(matrix: Tensor) -> Vec<Vec<f32>> {
    matrix.rows().iter().map(|row| row.to_vec()).collect()
}

pub fn check(case: &mut Case) -> Verdict {
    let [count, channels, width, spare] = [0; 4].map(|_| case.between(1..=3));
    let (signal, weight) =
        (case.tensor(&[channels, width + spare - 1]), case.tensor(&[count, channels, width]));
    let want = signal.unsqueeze(0).conv1d(&weight, None, &Sliding::new()).squeeze(0);
    let (x, filters) = (rows(signal), Vec::from_iter(weight.pack(2).iter().map(rows)));
    let got = call!(case, conv1d(&x, &filters));
    let lengths = Vec::from_iter(got.iter().map(Vec::len));
    require(
        lengths == vec![spare; count],
        format!("Its rows have the lengths {lengths:?}, but should have {:?}.", vec![spare; count]),
    )
    .map_err(|it| it.like("lengths"))?;
    close(Tensor::new(got.concat(), [count, spare]), want)
}
