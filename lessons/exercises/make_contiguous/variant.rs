use support::Array;

pub fn make_contiguous(x: &Array, out: &Array) {
    let mut next = 0;
    let mut row = x.layout.start;
    for _ in 0..x.shape()[0] {
        let mut slot = row;
        for _ in 0..x.shape()[1] {
            out.write(next, x.read(slot));
            next += 1;
            slot += x.layout.strides[1];
        }
        row += x.layout.strides[0];
    }
}
