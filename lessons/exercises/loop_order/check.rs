use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [rows, depth, columns] =
        if case.one_in(3) { [3, 40, 16] } else { [0; 3].map(|_| case.between(1..=3)) };
    let (a, b) = (case.dense("a", &[rows, depth]), case.dense("b", &[depth, columns]));
    let out = case.dense("out", &[rows, columns]);
    call!(case, matmul(&a, &b, &out));
    case.holds(&out, &a.tensor.matmul(&b.tensor))?;
    case.budget("cache misses", case.misses(), (rows * depth * columns / 5 + 8) as u64, || {
        for index in indices(&[rows, depth, columns]) {
            let (i, k, j) = (index[0], index[1], index[2]);
            out.write(i * columns + j, a.read(i * depth + k) * b.read(k * columns + j));
        }
    })
}
