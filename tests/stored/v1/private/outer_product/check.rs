use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (rows, columns) = (case.between(1..=4), case.between(1..=4));
    let (column, row) = (case.tensor(&[rows, 1]), case.tensor(&[1, columns]));
    let (left, right) = (column.to_vec::<f32>(), row.to_vec::<f32>());
    close(call!(case, outer_product(&left, &right)), column.matmul(&row).view([-1]))
}
