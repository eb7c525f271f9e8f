use judge::*;

use super::answer;

use answer::Mode;

/// A mode, with its shape and its strides as CuTe prints them.
fn grow(case: &mut Case, depth: usize) -> (Mode, String, String) {
    if depth == 0 || case.below(4) == 0 {
        let (length, stride) = (case.between(2..=3), case.pick(&[1, 10, 100, 7]));
        return (Mode::Leaf(length, stride), length.to_string(), stride.to_string());
    }
    let [a, b] = [0; 2].map(|_| grow(case, depth - 1));
    (Mode::Group(vec![a.0, b.0]), format!("({},{})", a.1, b.1), format!("({},{})", a.2, b.2))
}

pub fn check(case: &mut Case) -> Verdict {
    let (mode, shape, strides) = grow(case, 2);
    let whole = layout::Layout::parse(&format!("({shape}):({strides})"))?;
    let position = case.below(whole.count() as usize);
    same(call!(case, offset(&mode, position)), whole.offset_of(&[position]) as usize)
}
