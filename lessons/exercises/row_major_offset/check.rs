use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let shape = [case.between(1..=6), case.between(1..=6)];
    let (row, column) = (case.below(shape[0]), case.below(shape[1]));
    let want = indices(&shape).take_while(|index| *index != [row, column]).count();
    same(call!(case, row_major_offset(row, column, shape)), want)
}
