// How a tensor lies in its buffer. Axes past its rank have length 1.
struct Strided {
    shape: vec4<u32>,
    strides: vec4<i32>,
    start: i32,
    rank: u32,
    count: u32,
}

// The offset of the element that comes at `position` in row-major order.
fn offset_of(view: Strided, position: u32) -> i32 {
    var rest = position;
    var offset = view.start;
    for (var axis = i32(view.rank) - 1; axis >= 0; axis--) {
        offset += i32(rest % view.shape[axis]) * view.strides[axis];
        rest /= view.shape[axis];
    }
    return offset;
}
