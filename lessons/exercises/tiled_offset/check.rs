use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (shape, tile) = ([0; 2].map(|_| case.between(1..=9)), [0; 2].map(|_| case.between(1..=4)));
    let (index, columns) = (shape.map(|length| case.below(length)), shape[1]);
    let text = format!("f32{shape:?}{{1,0:T({},{})}}", tile[0], tile[1]);
    same(
        call!(case, tiled_offset(index, columns, tile)),
        layout::Layout::parse(&text)?.offset_of(&index) as usize,
    )
}
