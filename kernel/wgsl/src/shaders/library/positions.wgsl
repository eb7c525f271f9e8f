// The axis that an index points into. This dispatch sees `part` of its positions, from `first` on.
struct Axis {
    length: u32,
    first: u32,
    part: u32,
    stride: i32,
}

struct Complaint {
    is_raised: atomic<u32>,
    length: u32,
    position: Long,
}

// A shader cannot return an error. The first thread to meet a bad position leaves a note instead.
fn is_inside(position: Long) -> bool {
    if position.y == 0 && position.x < axis.length { return true; }
    if atomicExchange(&complaint.is_raised, 1) == 0 {
        complaint.length = axis.length;
        complaint.position = position;
    }
    return false;
}
