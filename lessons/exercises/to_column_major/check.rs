use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = case.shape(2..=2);
    let matrix = case.tensor(&shape);
    let rows: Vec<Vec<f32>> = matrix.rows().iter().map(|row| row.to_vec()).collect();
    close(call!(case, to_column_major(&rows)), matrix.t().to_vec::<f32>())
}
