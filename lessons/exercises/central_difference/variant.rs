pub fn central_difference(
    f: &dyn Fn(&[f64]) -> f64,
    point: &[f64],
    which: usize,
    nudge: f64,
) -> f64 {
    let at = |shift: f64| {
        let mut moved = point.to_vec();
        moved[which] += shift;
        f(&moved)
    };
    (at(nudge) - at(-nudge)) / nudge / 2.0
}
