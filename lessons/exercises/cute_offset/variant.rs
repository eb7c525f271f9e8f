#[derive(Debug)]
pub enum Mode {
    Leaf(usize, usize),
    Group(Vec<Mode>),
}

pub fn size(mode: &Mode) -> usize {
    match mode {
        Mode::Leaf(length, _) => *length,
        Mode::Group(parts) => parts.iter().map(size).product(),
    }
}

pub fn offset(mode: &Mode, position: usize) -> usize {
    let mut pending = vec![mode];
    let (mut rest, mut total) = (position, 0);
    while let Some(next) = pending.pop() {
        match next {
            Mode::Leaf(length, stride) => {
                (rest, total) = (rest / length, total + rest % length * stride)
            }
            Mode::Group(parts) => pending.extend(parts.iter().rev()),
        }
    }
    total
}
