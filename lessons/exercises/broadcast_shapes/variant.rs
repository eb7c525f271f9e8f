pub fn broadcast_shapes(left: &[usize], right: &[usize]) -> Option<Vec<usize>> {
    let (long, short) = if left.len() > right.len() { (left, right) } else { (right, left) };
    let mut shape = long.to_vec();
    for (length, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        match (*length, other) {
            (1, _) => *length = other,
            (a, b) if a == b || b == 1 => {}
            _ => return None,
        }
    }
    Some(shape)
}
