use support::Array;

/// Copies the matrix `x`, which may have any layout, into `out`, which has the same shape and is
/// row-major from slot 0 on. Use `x.layout`, `x.read(offset)` and `out.write(offset, value)`.
pub fn make_contiguous(x: &Array, out: &Array) {
    // begin answer
    let (rows, columns, strides) = (x.shape()[0], x.shape()[1], &x.layout.strides);
    for i in 0..rows {
        for j in 0..columns {
            let from = x.layout.start + i as isize * strides[0] + j as isize * strides[1];
            out.write(i * columns + j, x.read(from));
        }
    }
    // end answer
}
