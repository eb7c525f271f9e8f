use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let scale = case.pick(&[1, 1, 1, 1000]);
    let shape = Vec::from_iter(case.shape(0..=4).into_iter().map(|length| length * scale));
    let index = case.index(&shape);
    same(call!(case, ravel(&index, &shape)), Strided::row_major(&shape)?.offset_of(&index) as usize)
}
