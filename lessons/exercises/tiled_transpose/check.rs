use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [rows, columns] =
        if case.one_in(3) { [40, 48] } else { [0; 2].map(|_| case.between(1..=11)) };
    let (x, out) = (case.dense("x", &[rows, columns]), case.dense("out", &[columns, rows]));
    call!(case, transpose(&x, &out));
    case.holds(&out, &x.tensor.t())?;
    case.budget("cache misses", case.misses(), (rows * columns * 2 / 5 + 8) as u64, || {
        let mut order = Vec::from_iter(indices(&[rows, columns]));
        order.sort_by_key(|index| (index[0] / 8, index[1] / 8));
        order
            .iter()
            .for_each(|it| out.write(it[1] * rows + it[0], x.read(it[0] * columns + it[1])));
    })
}
