use judge::*;

use super::answer;

fn of_size<const HEIGHT: usize, const WIDTH: usize>(case: &mut Case) -> Verdict {
    let (rows, columns) = (case.between(1..=6), case.between(1..=7));
    let which = [case.below(rows.div_ceil(HEIGHT)), case.below(columns.div_ceil(WIDTH))];
    let matrix = case.values(rows * columns);
    let padded = Tensor::new(matrix.clone(), [rows, columns]).pad([0, WIDTH, 0, HEIGHT], 0);
    case.note("[HEIGHT, WIDTH]", &format!("[{HEIGHT}, {WIDTH}]"));
    let got: [[f32; WIDTH]; HEIGHT] = call!(case, tile(&matrix, columns, which));
    close(Tensor::new(got.concat(), [HEIGHT, WIDTH]), padded.blocks([HEIGHT, WIDTH]).get(which))
}

pub fn check(case: &mut Case) -> Verdict {
    if case.one_in(2) { of_size::<3, 1>(case) } else { of_size::<2, 3>(case) }
}
