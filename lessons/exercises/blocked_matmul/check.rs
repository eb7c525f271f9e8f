use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [rows, depth, columns] =
        if case.one_in(4) { [32; 3] } else { [0; 3].map(|_| case.between(1..=11)) };
    let (a, b) = (case.dense("a", &[rows, depth]), case.dense("b", &[depth, columns]));
    let out = case.dense("out", &[rows, columns]);
    call!(case, matmul(&a, &b, &out));
    case.holds(&out, &(&out.tensor + a.tensor.matmul(&b.tensor)))?;
    case.budget("cache misses", case.misses(), 2400, || {
        let digit =
            |turn: usize, high: usize, low: usize| (turn >> high & 3) * 8 + (turn >> low & 7);
        for [i, j, k] in
            (0..1 << 15).map(|turn| [digit(turn, 13, 6), digit(turn, 11, 3), digit(turn, 9, 0)])
        {
            out.write(i * 32 + j, a.read(i * 32 + k) * b.read(k * 32 + j));
        }
    })
}
