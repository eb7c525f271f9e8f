// The axis that an index points into. This dispatch sees `part` of its positions, from `first` on.
struct Axis {
    length: u32,
    first: u32,
    part: u32,
    stride: i32,
}

struct IndexError {
    is_raised: atomic<u32>,
    length: u32,
    position: Long,
}

// A shader cannot return an error. The first thread to meet a bad position leaves a note instead.
fn is_inside(position: Long) -> bool {
    if position.y == 0 && position.x < axis.length { return true; }
    if atomicExchange(&index_error.is_raised, 1) == 0 {
        index_error.length = axis.length;
        index_error.position = position;
    }
    return false;
}
